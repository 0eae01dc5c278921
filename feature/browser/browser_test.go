package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/target"

	"deckhand/store"
)

func TestWhichControlsNeedApproval(t *testing.T) {
	for want, controls := range map[bool][]string{
		true: {
			"button Pay $20 now", "button Place your order", "button Confirm and pay", "button 🗑 Delete", "link Delete account", "button Send",
			"button Post", "button Submit", "menuitem Move to trash", "button 立即支付", "button 提交订单", "clickable 删除", "button 發送", "button Jetzt kaufen",
		},
		false: {
			"button Add to cart", "button Search", "button Sign in", "link Payment methods", "link Order history", "link Purchase history",
			"link Why the city will not pay for its bridges", "link Latest post", "link Deleted items", "button PayPal help",
			"checkbox Send me offers", "link 支付方式", "link 已发送", "button 登录",
		},
	} {
		for _, control := range controls {
			if kind, name, _ := strings.Cut(control, " "); needsApproval(kind, name, false) != want {
				t.Errorf("%s: want %t", control, want)
			}
		}
	}
	if needsApproval("button", "Submit", true) || !needsApproval("button", "Delete my account", true) {
		t.Error("a routine form excuses Submit, and nothing else")
	}
}

func TestAYesCoversOneDeedOnce(t *testing.T) {
	asked := store.Event{Result: &store.Result{CallID: "a", Status: store.StatusPending, Text: "token"}}
	answer := func(text string) store.Event { return store.Event{Message: &store.Message{Text: text, Answers: "a"}} }
	result := func(status store.Status, text string) store.Event {
		return store.Event{Result: &store.Result{CallID: "a", Status: status, Text: text}} // some providers use an id again
	}
	for name, c := range map[string]struct {
		log  []store.Event
		want bool
	}{
		"yes":              {[]store.Event{asked, answer("好的。")}, true},
		"after a look":     {[]store.Event{asked, answer("Yes"), result(store.StatusOK, "a page")}, true},
		"with a condition": {[]store.Event{asked, answer("Yes, but only under $10")}, false},
		"used":             {[]store.Event{asked, answer("Yes"), result(store.StatusOK, usedApproval)}, false},
		"perhaps used":     {[]store.Event{asked, answer("Yes"), result(store.StatusInterrupted, "")}, false},
		"second thoughts":  {[]store.Event{asked, answer("Yes"), {Message: &store.Message{Text: "wait"}}}, false},
		"another question": {[]store.Event{asked, answer("No"), result(store.StatusPending, ""), answer("Yes")}, false},
	} {
		if saidYes(c.log, "token", strings.Clone) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
	redact := strings.NewReplacer("no", "{{password-abcdef}}").Replace
	if saidYes([]store.Event{asked, answer("Yes"), result(store.StatusOK, redact(usedApproval))}, "token", redact) {
		t.Error("a short password let a yes be used again")
	}
}

func TestALongViewLosesTextBeforeElements(t *testing.T) {
	var v view
	for n := 1; n <= 100; n++ {
		v.elements = append(v.elements, &element{part: part{Text: strings.Repeat("字", 200) + "\n"}}, &element{part: part{ID: n, Kind: "link", Name: "More"}, number: n})
	}
	w := writer{redact: func(text string) string { return text }}
	for limit, want := range map[int]string{9000: `[100] link "More"`, 1000: "Scroll down"} {
		if text := w.view(&v, limit); len(text) > limit || !strings.Contains(text, want) || strings.ToValidUTF8(text, "") != text {
			t.Errorf("within %d bytes, without %q:\n%s", limit, want, text)
		}
	}
}

func TestFetchIsNotShownTheSandboxsOwnServers(t *testing.T) {
	for _, address := range []string{"http://localhost:8000/", "http://127.0.0.1/", "http://[::1]:80/", "https://wiki.localhost/"} {
		if _, _, err := New().Render(t.Context(), nil, address); !errors.Is(err, errOwnHost) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAStepsDownloadsShareOneLimit(t *testing.T) {
	s := &step{result: store.Result{Saved: []store.File{{Size: maxKept / 2}, {Size: maxKept/2 - 7}}}}
	if room := s.roomToKeep(); room != 7 {
		t.Errorf("room for %d bytes", room)
	}
}

func TestADownloadsNameIsSafeAndKeepsItsNumber(t *testing.T) {
	long := strings.Repeat("茶", 40)
	for given, want := range map[string]string{"../.a;b.csv": "_a_b.csv", long + "米.csv": long + ".csv"} {
		if got := fileName(given); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
	if got := safeName(long + "-2.csv"); got != long+"-2.csv" {
		t.Errorf("the second download of a name is looked for at %q", got)
	}
}

func TestTheSchemaNamesTheActions(t *testing.T) {
	schema := string(New().Tools()[0].Parameters)
	if !strings.Contains(schema, `"enum":["accept"`) || strings.Contains(schema, "additionalProperties") || strings.Contains(schema, `"null"`) {
		t.Error(schema)
	}
	for name := range verbs {
		if !strings.Contains(description, name) {
			t.Errorf("%s is not described", name)
		}
	}
}

func TestAPeerThatIsNotChromiumOnlyEndsItsConnection(t *testing.T) {
	var events bytes.Buffer
	events.WriteString(`{"method":"Target.attachedToTarget","params":{"sessionId":"pop-up","targetInfo":{"targetId":"p","openerId":"t"}}}` + "\x00")
	for _, method := range strings.Fields(`Target.attachedToTarget Target.detachedFromTarget Browser.downloadWillBegin Browser.downloadProgress
		Page.frameNavigated Page.javascriptDialogOpening Network.requestWillBeSent Network.responseReceived Runtime.consoleAPICalled
		Runtime.exceptionThrown Runtime.executionContextCreated Log.entryAdded Input.dragIntercepted Inspector.targetCrashed`) {
		for _, params := range []string{`{}`, `null`, `7`, `{"args":[null,{"preview":{"properties":[null]}}]}`} {
			for _, session := range []string{"", "pop-up"} {
				fmt.Fprintf(&events, "{\"method\":%q,\"sessionId\":%q,\"params\":%s}\x00", method, session, params)
			}
		}
	}
	for name, ending := range map[string]string{"malformed": "{{{\x00", "endless": strings.Repeat(" ", maxMessage+1<<20)} {
		near, far := net.Pipe()
		c := &chromium{conn: newConn(near), tabs: map[target.SessionID]*tab{}}
		c.tabs["first"] = &tab{id: "t", window: c.newWindow()}
		go c.serve(c.onEvent)
		go func() { _, _ = io.Copy(io.Discard, far) }()
		go func() { _, _ = io.WriteString(far, events.String()+ending) }()
		if err := do(context.Background(), c, target.CloseTarget, target.CloseTargetParams{}); !errors.Is(err, errGone) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
