package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"deckhand/e2e/internal/standin"
)

// watched is a server as its operator sees it.
type watched struct {
	*server
	public, private string
}

func (s *server) startWatched() *watched {
	s.set("DECKHAND_LOG_FORMAT=json", "DECKHAND_LISTEN=127.0.0.1:0", "DECKHAND_METRICS_LISTEN=127.0.0.1:0", "DECKHAND_PREVIEW_DOMAIN=previews.test")
	s.process = s.command("serve").start()
	s.waitForLog(`"msg":"listening"`)
	w := &watched{server: s}
	w.public, w.private = w.logged("serving pages")[0]["address"].(string), w.logged("serving metrics")[0]["address"].(string)
	return w
}

// logged returns the lines with a message, and fails on any line that is not JSON.
func (w *watched) logged(message string) (found []map[string]any) {
	w.tb.Helper()
	for line := range strings.Lines(w.process.stderr.String()) {
		var fields map[string]any
		if err := json.Unmarshal([]byte(line), &fields); err != nil && strings.HasSuffix(line, "\n") {
			w.tb.Fatalf("%v: %s", err, line)
		}
		if fields["msg"] == message {
			found = append(found, fields)
		}
	}
	if len(found) == 0 {
		w.tb.Fatalf("the log never says %q", message)
	}
	return found
}

// get returns the status, a space and the body.
func (w *watched) get(address, host, path string) string {
	request := must(http.NewRequest(http.MethodGet, "http://"+address+path, nil))
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		w.tb.Fatal(err)
	}
	defer response.Body.Close()
	return fmt.Sprintf("%d %s", response.StatusCode, must(io.ReadAll(response.Body)))
}

func (w *watched) waitForPage(address, path string, parts ...string) (page string) {
	w.tb.Helper()
	defer func() { wantIn(w.tb, page, parts...) }() // to say which is missing, on giving up
	eventually(w.tb, path+" to change", func() bool {
		page = w.get(address, "", path)
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(page, part) })
	})
	return page
}

func (w *watched) waitForHealth(parts ...string) {
	w.tb.Helper()
	w.waitForPage(w.public, "/healthz", parts...)
}

func (w *watched) waitForMetrics(lines ...string) string {
	w.tb.Helper()
	for n, line := range lines {
		lines[n] = "\ndeckhand_" + line + "\n"
	}
	return w.waitForPage(w.private, "/metrics", lines...)
}

func TestHealthFailsWithEachPartAndRecovers(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), hello)
	var muted atomic.Bool
	s.muteEngineWhen(&muted)
	w := s.startWatched()
	const well = "200 telegram ok\nengine ok\ndisk ok\n"
	w.waitForHealth(well)
	wantIn(t, w.get(w.private, "", "/healthz"), well)
	wantIn(t, w.get(w.public, "app.previews.test", "/healthz"), "404 ")
	wantIn(t, w.get(w.public, "", "/metrics"), "404 ")

	s.chat.Fail("getUpdates", 9, standin.APIError("Conflict: terminated by other getUpdates request"))
	s.chat.Drop()
	w.waitForHealth("503 telegram failing", "another program is polling")
	w.waitForMetrics(`healthy{part="telegram"} 0`, `healthy{part="disk"} 1`)
	muted.Store(true)
	w.waitForHealth("503 ", "engine failing")
	wantIn(t, w.get(w.public, "", "/livez"), "200 alive")
	muted.Store(false)
	s.dm("ada").send("hi") // which ends the first poll that works
	w.waitForHealth(well)
}

func TestHealthFailsWhileTheDiskIsFull(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewSlack(t), hello)
	disk := s.onSmallDisk()
	w := s.startWatched()
	disk.fill(0)
	w.waitForHealth("503 slack ok", "disk failing")
	disk.free()
	w.waitForHealth("200 slack ok")
}

func TestMetricsAndTheLogFollowEachTask(t *testing.T) {
	t.Parallel()
	var tries atomic.Int32
	s := newServer(t, standin.NewTelegram(t), plays{
		"work": {
			func(standin.Request) standin.Reply {
				if tries.Add(1) == 1 {
					return standin.HTTPError(http.StatusBadGateway, "", "no route for "+standin.ModelKey)
				}
				return standin.Call("made_up_by_the_model", args{})
			},
			shell("sleep 999"),
		},
		"queue": {calls("delegate", toCoder("chore")), says("finished")},
		"chore": {shell("true"), says("done")},
	})
	s.set("DECKHAND_MAX_SANDBOXES=1", "DECKHAND_PRICES=1/1/1")
	w := s.startWatched()
	ada, bob := s.dm("ada"), s.dm("bob")
	ada.send("work")
	s.waitForProcess("sleep 999")
	bob.send("queue")
	w.waitForMetrics(`sandboxes{state="in_use"} 1`, "sandbox_capacity 1", "sandbox_queue_length 1", `open_tasks{state="working"} 2`)
	ada.send("stop")
	bob.see("finished")

	model := w.logged("retrying a model call")[0]["model"]
	page := w.waitForMetrics(`tasks_total{outcome="answered"} 1`, `tasks_total{outcome="stopped"} 1`, `task_duration_seconds_count{outcome="answered"} 1`,
		fmt.Sprintf(`model_calls_total{model=%q,result="ok"} 6`, model), fmt.Sprintf(`model_calls_total{model=%q,result="model_down"} 1`, model),
		`tool_calls_total{status="failed",tool="unknown"} 1`, `tool_calls_total{status="ok",tool="shell"} 1`, `tool_calls_total{status="cancelled",tool="shell"} 1`,
		`sandboxes{state="idle"} 1`, "sandbox_queue_length 0", "inbox_length 0", "outbox_length 0", "outbox_oldest_seconds 0")
	wantIn(t, page, "\ngo_goroutines ", "\ndeckhand_store_size_bytes ", "\ndeckhand_disk_free_bytes ", "\ndeckhand_cost_total{")
	wantNotIn(t, page, "telegram:", "made_up", fmt.Sprintf("cost_total{model=%q} 0\n", model))

	s.chat.Fail(standin.Posting, 99, standin.ServerError(http.StatusBadGateway))
	bob.send("/flush")
	wantNotIn(t, w.waitForMetrics("outbox_length 1"), "outbox_oldest_seconds 0\n")

	s.process.signal(syscall.SIGKILL) // an orderly end would wait for that post
	started := w.logged("task started")
	if len(started) != 2 || started[0]["task"] == started[1]["task"] {
		t.Fatalf("got %v, want two tasks with ids of their own", started)
	}
	var tokens float64
	for _, ended := range w.logged("task ended") {
		tokens += ended["tokens"].(float64)
	}
	for line := range strings.Lines(page) {
		var count float64
		if strings.HasPrefix(line, "deckhand_tokens_total") && must(fmt.Sscan(line[strings.LastIndex(line, " "):], &count)) == 1 {
			tokens -= count
		}
	}
	if tokens != 0 {
		t.Errorf("the log and the metrics differ by %v tokens", tokens)
	}
	for _, message := range []string{"task started", "retrying a model call", "a tool call failed", "task ended"} {
		if !slices.ContainsFunc(w.logged(message), func(line map[string]any) bool {
			return line["person"] == ada.user.Person && line["task"] == started[0]["task"]
		}) {
			t.Errorf("none of %v names the first task and its person", w.logged(message))
		}
	}
	if line := w.logged("sub-agent ended")[0]; line["agent"] != "coder" || line["person"] != bob.user.Person || line["task"] != started[1]["task"] {
		t.Errorf("got %v, want the coder, the second task and its person", line)
	}
	_, invitation, _ := strings.Cut(s.process.stdout.String(), "in a private chat: ")
	adminCode, _, _ := strings.Cut(invitation, "\n")
	wantNotIn(t, s.process.stderr.String(), append(s.chat.Secrets(), standin.ModelKey, adminCode)...)
}
