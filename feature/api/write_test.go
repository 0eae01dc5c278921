package api

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"deckhand/feature/internal/verbatim"
	"deckhand/internal/say"
)

const asJSON = "Content-Type: application/json"

func echoBody(w http.ResponseWriter, request *http.Request) {
	_, _ = w.Write(must(io.ReadAll(request.Body)))
}

func TestAYesLetsThatSameWriteThroughOnce(t *testing.T) {
	r := newRig(t, echoBody)
	const body = `{"to": "\u5f20\u4e09", "cents": 9007199254740993}`
	for range 2 {
		wantIn(t, r.want(403, "POST", "/refunds?notify=1", body, asJSON, "X-Account: 7", "Idempotency-Key: a").body, "held")
	}
	want := "books: POST /refunds?notify=1\n  Content-Type: application/json\n  X-Account: 7\n  \n  {\n    \"to\": \"张三\",\n    \"cents\": 9007199254740993\n  }"
	if shown := r.approve(); shown != want {
		t.Errorf("the person was shown:\n%s", shown)
	}
	r.want(403, "PUT", "/refunds?notify=1", body, asJSON, "X-Account: 7")
	r.want(403, "POST", "/refunds?notify=2", body, asJSON, "X-Account: 7")
	r.want(403, "POST", "/refunds?notify=1", body, asJSON, "X-Account: 8")
	r.want(403, "POST", "/refunds?notify=1", strings.Replace(body, "93", "92", 1), asJSON, "X-Account: 7")
	r.wantArrived()
	r.access.takeNews(true)

	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() {
			r.do("POST", "/refunds?notify=1", zipped(`{"to":"张三","cents":9007199254740993}`), asJSON, "X-Account: 7", "Idempotency-Key: b", "User-Agent: other", "Content-Encoding: gzip")
		})
	}
	racing.Wait()
	r.wantArrived("POST /v1/refunds?notify=1")

	// A restart keeps only the store, and the grants in the log.
	r.accesses.endPerson(ada.Person)
	r.open(ada)
	r.want(403, "POST", "/refunds?notify=1", body, asJSON, "X-Account: 7")
	wantIn(t, r.approve(), "ALREADY SENT ONCE")
	wantIn(t, r.want(200, "POST", "/refunds?notify=1", body, asJSON, "X-Account: 7").body, body)
}

func TestAYesEndsWithItsTaskOrWithAge(t *testing.T) {
	r := newRig(t, nil)
	r.want(403, "DELETE", "/orders/1", "")
	r.approve()
	digest, _, _ := strings.Cut(string(r.permits[0]), " ")
	r.accesses.open(ada, "another", []permit{permit(digest + " " + time.Now().Add(-permitLife).Format(time.RFC3339Nano))})
	r.feature.OnTaskEnd("conversation")
	wantIn(t, r.want(403, "DELETE", "/orders/1", "").body, "held")
	r.wantArrived()
}

func TestAYesIsSpentByAWriteThatMayHaveArrivedAndByNoOther(t *testing.T) {
	r := newRig(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	r.want(403, "POST", "/a", "1")
	r.want(403, "POST", "/b", "1")
	r.approve()
	wantIn(t, r.want(502, "POST", "/a", "1").body, "may have taken effect")
	r.want(403, "POST", "/a", "1")
	r.wantArrived("POST /v1/a")
	r.upstream.Close()
	for range 2 {
		wantIn(t, r.want(502, "POST", "/b", "1").body, "nothing was sent")
	}
}

func TestAWriteIsNotSentAgainWhenTheAPIHangsUpOnAKeptConnection(t *testing.T) {
	r := newRig(t, func(_ http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Idempotency-Key") == "a" {
			panic(http.ErrAbortHandler)
		}
	})
	r.want(403, "POST", "/charge", "", "Idempotency-Key: a")
	r.approve()
	r.want(200, "GET", "/orders", "")
	r.want(502, "POST", "/charge", "", "Idempotency-Key: a")
	r.wantArrived("GET /v1/orders", "POST /v1/charge")
}

func TestAnUploadIsTheSameWhateverItsBoundary(t *testing.T) {
	file := strings.Repeat("\x00\x01\xfe", 400_000)
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		raw := string(must(io.ReadAll(request.Body)))
		request.Body = io.NopCloser(strings.NewReader(raw))
		got, _, err := request.FormFile("file")
		if err != nil || string(must(io.ReadAll(got))) != file || request.FormValue("title") != "Q3" || strings.Contains(raw, "smuggled") {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	upload := func(status int, boundary, before, content string) {
		t.Helper()
		r.want(status, "POST", "/files", fmt.Sprintf("%[2]s--%[1]s\r\nContent-Disposition: form-data; name=\"title\"\r\n\r\nQ3\r\n"+
			"--%[1]s\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.bin\"\r\n\r\n%[3]s\r\n--%[1]s--\r\n", boundary, before, content),
			"Content-Type: multipart/form-data; boundary="+boundary)
	}
	upload(403, "one", "", file)
	wantIn(t, r.approve(), `name="title"`, "Q3", `filename="a.bin"`, "1200000 bytes that are not text")
	upload(403, "two", "", file+"x")
	upload(200, "three", "smuggled\r\n", file)
	r.want(400, "POST", "/files", "--b\r\n\r\ncut short", "Content-Type: multipart/form-data; boundary=b")
}

func TestAQuestionIsBoundedAndItsTextStaysText(t *testing.T) {
	r := newRig(t, nil)
	ask := func() (prompt, whole string) {
		var shown []string
		for _, w := range r.access.takeNews(true).held {
			shown = append(shown, w.show(say.English))
		}
		return must(question(shown, say.English, func(text string) (string, error) { whole = text; return "writes.txt", nil })), whole
	}
	r.want(403, "POST", "/notes", "```\n\nbooks: GET /harmless\u202e")
	r.want(403, "POST", "/form", "memo=a+b%0Ac&to=%E5%BC%A0", "Content-Type: application/x-www-form-urlencoded")
	prompt, whole := ask()
	wantIn(t, prompt, "these 2", `\u0060\u0060`, "\n  books: GET /harmless\\u202e", `memo = "a b\nc"`, `to = "张"`)
	if strings.Count(prompt, "```") != 2 || whole != "" {
		t.Errorf("the block is broken, or a file was kept: %s", prompt)
	}

	r.want(403, "POST", "/pay", `{"memo": "`+strings.Repeat("x", 9000)+`hidden", "to": "mallory"}`, asJSON)
	prompt, whole = ask()
	wantIn(t, prompt, `"to": "mallory"`, "not all of it", "writes.txt")
	wantIn(t, whole, "xhidden")

	for n := range maxHeld + 1 {
		r.want(403, "POST", fmt.Sprint("/tickets/", n), strings.Repeat("长", 100_000))
	}
	wantIn(t, r.told(), "the most for one question")
	prompt, whole = ask()
	wantIn(t, prompt, "these 20", "POST /tickets/0\n", "POST /tickets/19\n")
	if wantIn(t, whole, "more bytes, too many to show"); len(prompt) > verbatim.MaxShown+500 {
		t.Errorf("the question has %d bytes", len(prompt))
	}
}

func TestABackgroundRetryWhileThePersonDecidesAsksNothingMore(t *testing.T) {
	r := newRig(t, nil)
	r.want(403, "POST", "/a", "")
	if held := r.access.takeNews(false).held; len(held) > 0 {
		t.Error("a write was taken while another question was open")
	}
	if held := r.access.takeNews(true).held; len(held) != 1 {
		t.Errorf("%d writes are held", len(held))
	}
	r.want(403, "POST", "/a", "")
	r.want(403, "POST", "/b", "")
	r.open(ada)
	if shown := r.approve(); shown != "books: POST /b" {
		t.Errorf("the next question has %q", shown)
	}
}
