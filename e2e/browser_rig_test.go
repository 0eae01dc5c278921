package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"deckhand/e2e/internal/standin"
)

const shopPassword = "tar & feathers-71"

// browserSites serves testdata/browser as two sites, so that one can frame the other.
type browserSites struct {
	near, far string
	// release lets one request for /held end.
	release chan struct{}

	mu    sync.Mutex
	deeds []string
}

func newBrowserSites(t testing.TB, i *install) *browserSites {
	s, mux, session := &browserSites{release: make(chan struct{})}, http.NewServeMux(), rand.Text()
	mux.HandleFunc("/{page}", func(w http.ResponseWriter, r *http.Request) {
		page, err := os.ReadFile(filepath.Join("testdata/browser", filepath.Base(r.PathValue("page"))))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(bytes.ReplaceAll(page, []byte("{far}"), []byte(s.far)))
	})
	if pages := sharedBrowserPages(); pages != "" {
		mux.Handle("/shared/", http.StripPrefix("/shared", http.FileServer(http.Dir(pages))))
	}
	mux.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(400 * time.Millisecond)
		_, _ = io.WriteString(w, "the server's reply")
	})
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			defer conn.Close()
			if kind, message, err := conn.ReadMessage(); err == nil {
				time.Sleep(800 * time.Millisecond) // as /slow does
				_ = conn.WriteMessage(kind, message)
			}
		}
	})
	mux.HandleFunc("/held", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		select {
		case <-s.release:
		case <-r.Context().Done():
		}
	})
	mux.HandleFunc("/did", func(_ http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.deeds = append(s.deeds, r.URL.RawQuery)
	})
	mux.HandleFunc("/api/login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("email") == "ada@example.com" && r.FormValue("password") == shopPassword {
			http.SetCookie(w, &http.Cookie{Name: "session", Value: session, Path: "/", HttpOnly: true})
		}
	})
	mux.HandleFunc("/api/me", func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("session"); err != nil || cookie.Value != session {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, "Ada")
	})
	mux.HandleFunc("/cookies", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<p>Cookies: (%s)", r.Header.Get("Cookie"))
	})
	mux.HandleFunc("/report", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="report.csv"`)
		fmt.Fprintf(w, "month,rope\n%s,12\n", r.FormValue("month"))
	})
	serve := func(host string) string {
		site := &httptest.Server{Listener: must(net.Listen("tcp", host+":0")), Config: &http.Server{Handler: mux}}
		site.Start()
		t.Cleanup(site.Close)
		return site.URL
	}
	s.near, s.far = serve("127.0.0.2"), serve("127.0.0.3")
	i.set("DECKHAND_EGRESS=allowlist", "DECKHAND_EGRESS_ALLOW="+strings.ReplaceAll(s.near+","+s.far, "http://", ""), "DECKHAND_MAX_STEPS=200")
	return s
}

// done lists what pages have reported to /did.
func (s *browserSites) done() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.deeds)
}

func (s *browserSites) wantDeeds(t *testing.T, want ...string) {
	t.Helper()
	if got := s.done(); !slices.Equal(got, want) {
		t.Errorf("the site was asked for %q, want %q", got, want)
	}
}

// numbersOf reads off a page's state the numbers of the elements that are described so.
func numbersOf(state, description string) (numbers []int) {
	for _, match := range regexp.MustCompile(`\[(\d+)\] `+regexp.QuoteMeta(description)).FindAllStringSubmatch(state, -1) {
		numbers = append(numbers, must(strconv.Atoi(match[1])))
	}
	return numbers
}

var somePlan = args{"state": "On the page", "next": "Go on"}

// pilot lets a test be the browser agent's model, one step at a time.
type pilot struct {
	t testing.TB
	*thread
	*browserSites
	requests chan standin.Request
	replies  chan standin.Reply
	// request is the one that waits for a reply, and state the latest result that showed a page.
	request standin.Request
	state   string
}

func newPilot(t *testing.T, options ...standin.ModelOption) *pilot {
	t.Parallel()
	return startPilot(t, nil, options...)
}

func startPilot(t testing.TB, settings []string, options ...standin.ModelOption) *pilot {
	p := &pilot{t: t, requests: make(chan standin.Request), replies: make(chan standin.Reply)}
	lead := plays{"browse": {calls("delegate", args{"agent": "browser", "goal": "Look around"}), says("Finished.")}}
	chat := standin.NewSlack(t)
	s := &server{chat: chat, install: newInstall(t, func(request standin.Request) standin.Reply {
		if !slices.Contains(request.ToolNames, "browser") {
			return lead.script(request)
		}
		select {
		case p.requests <- request:
			select {
			case reply := <-p.replies:
				return reply
			case <-request.Context.Done():
			}
		case <-request.Context.Done():
		}
		return standin.Say("too late")
	}, options...)}
	p.browserSites = newBrowserSites(t, s.install)
	s.set(append(chat.Env(), settings...)...)
	p.thread = s.start().dm("ada")
	p.send("browse")
	p.next()
	return p
}

// next waits for the model's next request, and returns the result in it.
func (p *pilot) next() string {
	p.t.Helper()
	select {
	case p.request = <-p.requests:
	case <-time.After(patience):
		p.t.Fatalf("the model was not called; the chat shows:\n%s", p.shown())
	}
	result := p.request.LastToolText()
	if strings.Contains(result, "\nTab ") {
		p.state = result
	}
	return result
}

// begin sends a step whose result will not come until the person has answered.
func (p *pilot) begin(actions ...args) {
	p.replies <- standin.Call("browser", args{"plan": somePlan, "actions": actions})
}

func (p *pilot) do(actions ...args) string {
	p.t.Helper()
	p.begin(actions...)
	return p.next()
}

func (p *pilot) call(tool string, arguments args) string {
	p.t.Helper()
	p.replies <- standin.Call(tool, arguments)
	return p.next()
}

func (p *pilot) open(page string) string {
	p.t.Helper()
	return p.do(args{"do": "navigate", "url": p.near + "/" + page})
}

func (p *pilot) number(description string) int {
	p.t.Helper()
	numbers := numbersOf(p.state, description)
	if len(numbers) == 0 {
		p.t.Fatalf("no %s is shown in:\n%s", description, p.state)
	}
	return numbers[0]
}

// on is an action on the element that is described so.
func (p *pilot) on(do, description string, text ...string) args {
	p.t.Helper()
	return args{"do": do, "element": p.number(description), "text": strings.Join(text, "")}
}

func (p *pilot) click(button string) args {
	p.t.Helper()
	return p.on("click", `button "`+button+`"`)
}

// question waits for the nth post, counting from 1, that has the words.
func (p *pilot) question(words string, nth int) (found standin.Post) {
	p.t.Helper()
	p.Wait(words, func(posts []standin.Post) bool {
		posts = slices.DeleteFunc(slices.Clone(posts), func(post standin.Post) bool { return !strings.Contains(post.Text, words) })
		if len(posts) >= nth {
			found = posts[nth-1]
		}
		return len(posts) >= nth
	})
	return found
}

// container waits for the one person's sealed container, or for the other, and returns its id.
func (i *install) container(sealed bool) (id string) {
	i.tb.Helper()
	eventually(i.tb, "a container", func() bool {
		for _, c := range i.containers() {
			if c.State == "running" && strings.HasSuffix(c.Labels["deckhand.sandbox"], "-sealed") == sealed {
				id = c.ID
			}
		}
		return id != ""
	})
	return id
}

// inSandbox runs a command where the model's code does.
func (i *install) inSandbox(script string) string {
	return i.engine.exec(i.container(false), "bash", "-c", script)
}

// inBrowser runs a command in the sealed container.
func (i *install) inBrowser(script string) string {
	return i.engine.exec(i.container(true), "bash", "-c", script)
}

// screenshotIn returns the picture that came with a request's last result, if one did.
func screenshotIn(request standin.Request) []byte {
	match := regexp.MustCompile(`data:image/jpeg;base64,([^"]+)`).FindSubmatch(request.Last().Raw)
	if match == nil {
		return nil
	}
	return must(base64.StdEncoding.DecodeString(string(match[1])))
}
