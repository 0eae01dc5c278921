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

	"deckhand/feature"
	"deckhand/store"
)

func TestALongViewLosesTextBeforeElements(t *testing.T) {
	var v view
	for n := 1; n <= 100; n++ {
		v.elements = append(v.elements, &element{viewPart: viewPart{Text: strings.Repeat("字", 200) + "\n"}}, &element{viewPart: viewPart{ID: n, Kind: "link", Name: "More"}, number: n})
	}
	w := formatter{redact: func(text string) string { return text }}
	for limit, want := range map[int]string{9000: `[100] link "More"`, 1000: "is left out"} {
		if text := w.view(&v, limit); len(text) > limit || !strings.Contains(text, want) || strings.ToValidUTF8(text, "") != text {
			t.Errorf("within %d bytes, without %q:\n%s", limit, want, text)
		}
	}
}

func TestFetchIsNotShownTheSandboxsOwnServers(t *testing.T) {
	for _, address := range []string{"http://localhost:8000/", "http://127.0.0.1/", "http://[::1]:80/", "https://wiki.localhost/"} {
		if _, _, err := new(Browser).Render(t.Context(), nil, address); !errors.Is(err, errOwnHost) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAStepsDownloadsShareOneLimit(t *testing.T) {
	s := &resultWriter{result: store.Result{Saved: []store.File{{Size: maxKept / 2}, {Size: maxKept/2 - 7}}}}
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

func TestAFailuresNextStepIsOnlyForTheModel(t *testing.T) {
	out := &resultWriter{format: &formatter{redact: func(text string) string { return text }}}
	out.fail("click 7", noSuchElement(7))
	out.fail("navigate", errors.New("shop.example needs a yes. Search for the page"))
	out.write(pageState{}, nil)
	if want := "click 7 failed: there is no element 7 on this page now.\nnavigate failed: shop.example needs a yes."; out.result.Text != want {
		t.Errorf("a person reads %q", out.result.Text)
	}
	if want := "After click 7: use a number from this view.\nAfter navigate: Search for the page.\n" + planReminder; out.result.Advice != want {
		t.Errorf("the advice is %q", out.result.Advice)
	}
}

func TestTheSchemaNamesTheActions(t *testing.T) {
	schema := string(newFeature(t).SubAgentTools[0].Parameters)
	if !strings.Contains(schema, `"enum":["accept"`) || strings.Contains(schema, "additionalProperties") || strings.Contains(schema, `"null"`) {
		t.Error(schema)
	}
	for _, name := range actionNames() {
		if !strings.Contains(description+takeOverHelp, name) {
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

func newFeature(t *testing.T) feature.Feature {
	f, err := new(Browser).Start(feature.Host{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestWhatCountsAsACaptcha(t *testing.T) {
	for control, want := range map[string]bool{
		"checkbox I'm not a robot": true, "checkbox 确认您是真人": true, "textbox Type the characters you see": true,
		"textbox Email": false, " This site is protected by reCAPTCHA": false, "frame reCAPTCHA": false, "link Why sites verify you are human": false,
	} {
		if kind, name, _ := strings.Cut(control, " "); isCaptcha(&element{viewPart: viewPart{Kind: kind, Name: name}}) != want {
			t.Errorf("%s: want %t", control, want)
		}
	}
}
