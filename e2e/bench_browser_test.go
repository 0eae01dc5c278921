package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

const browserUse, tokenizer = "browser-use==0.13.14", "rs-bpe==0.1.0"

// browserPeer is browser-use, on a Chromium of its own in the same sandbox.
type browserPeer struct {
	b        *testing.B
	requests *json.Encoder
	answers  *json.Decoder
	log      transcript
}

type peerAnswer struct {
	State    string
	Took     time.Duration
	Pictured bool
	Tokens   int
}

// startBrowserPeer installs it under .tools, once, and copies that into the workspace.
func startBrowserPeer(b *testing.B, p *pilot) *browserPeer {
	version := strings.TrimSpace(p.inSandbox(`python -c 'import sys; print(*sys.version_info[:2], sep=".")'`))
	dir := filepath.Join("../.tools", strings.ReplaceAll(browserUse, "==", "-")+"-"+version)
	if _, err := os.Stat(dir + "/peer"); err != nil {
		const install = `python3 -m venv --clear "$0" && "$0/bin/pip" install -q --no-compile --only-binary :all: --target "$0/partial" "$@" && mv "$0/partial" "$0/peer"`
		if output, err := exec.Command("sh", "-c", install, dir, "--python-version", version, browserUse, tokenizer).CombinedOutput(); err != nil {
			b.Fatalf("installing %s: %v\n%s", browserUse, err, output)
		}
	}
	ctx, api, box := b.Context(), p.engine.api, p.containers()[0].ID
	pack := exec.Command("tar", "-c", "-C", dir, "peer")
	packed := must(pack.StdoutPipe())
	must(0, pack.Start())
	must(0, api.CopyToContainer(ctx, box, "/workspace", packed, container.CopyToContainerOptions{}))
	must(0, pack.Wait())

	const start = `chromium-headless-shell --no-sandbox --disable-gpu --disable-dev-shm-usage --disable-background-networking --window-size=1280,900 \
	--remote-debugging-port=9222 --proxy-server=127.0.0.1:3128 --proxy-bypass-list='<-loopback>' about:blank &>/dev/null </dev/null &
until curl -s localhost:9222 >/dev/null; do sleep .1; done; exec python -c "$0" http://127.0.0.1:9222`
	// It gets the low priority of all that the gateway starts in a sandbox, our Chromium included.
	id := must(api.ContainerExecCreate(ctx, box, container.ExecOptions{
		Cmd: []string{"nice", "-n", "19", "bash", "-c", start, string(must(os.ReadFile("testdata/peer.py")))}, AttachStdin: true, AttachStdout: true, AttachStderr: true,
		Env: []string{"PYTHONPATH=/workspace/peer", "ANONYMIZED_TELEMETRY=false", "BROWSER_USE_VERSION_CHECK=false", "BROWSER_USE_SETUP_LOGGING=false"},
	})).ID
	stream := must(api.ContainerExecAttach(ctx, id, container.ExecAttachOptions{}))
	b.Cleanup(stream.Close)
	output, input := io.Pipe()
	peer := &browserPeer{b: b, requests: json.NewEncoder(stream.Conn), answers: json.NewDecoder(bufio.NewReader(output))}
	go func() {
		_, err := stdcopy.StdCopy(input, &peer.log, stream.Reader)
		input.CloseWithError(err)
	}()
	return peer
}

func (p *browserPeer) ask(request args) (answer peerAnswer) {
	must(0, p.requests.Encode(request))
	if err := p.answers.Decode(&answer); err != nil {
		p.b.Fatalf("browser-use: %v\n%s", err, p.log.String())
	}
	return answer
}

// plantedInView describes every interactive element that large.html puts in view.
func plantedInView() []string {
	goods := []string{"Rope", "Shackle", "Fender", "Lantern", "Cleat", "Anchor", "Chart"}
	planted := []string{`search "Search the stock"`, `select "Sort by"`, `button "Open the basket"`, `button "Offer button"`}
	for _, kind := range goods {
		planted = append(planted, `link "All `+kind+`s"`)
	}
	for n := range 26 {
		for _, form := range []string{`checkbox "Pick %d"`, `link "` + goods[n%7] + ` %d"`, `button "Add %d"`, `clickable "Watch %d"`} {
			planted = append(planted, fmt.Sprintf(form, n))
		}
	}
	return planted
}

// lookTimes stops the gateway and reads from its log how long each call without actions took, from
// the model's reply to the result. Such calls come in pairs: a first look, and another.
func lookTimes(p *pilot) (looks [2]timings) {
	p.process.signal(syscall.SIGKILL)
	st := must(store.Open(filepath.Join(p.dir, "data")))
	defer st.Close()
	must(0, st.View(func(tx *store.Tx) error {
		conversation := must(tx.CurrentConversation(must(tx.Tasks())[0].Seat))
		lead := must(tx.Events(conversation))
		order := lead[slices.IndexFunc(lead, func(e store.Event) bool { return e.Result != nil })]
		log := must(tx.SubEvents(conversation, fmt.Sprint("1.1.", order.Seq)))
		for i, event := range log {
			if event.Reply != nil && !strings.Contains(event.Reply.Calls[0].Arguments, `"do"`) {
				look := len(looks[0]) - len(looks[1])
				looks[look] = append(looks[look], log[i+1].At.Sub(event.At))
			}
		}
		return nil
	}))
	return looks
}

// BenchmarkPageState times a call of the browser tool against browser-use's call for the state. Each looks at a page
// that has just loaded, and then looks again. "step" is our call with the rest of the loop, up to the model's next request.
func BenchmarkPageState(b *testing.B) {
	b.Run("text", func(b *testing.B) { comparePageStates(b, false, standin.TextOnly()) })
	b.Run("screenshot", func(b *testing.B) { comparePageStates(b, true) })
}

func comparePageStates(b *testing.B, pictured bool, options ...standin.ModelOption) {
	// With one core, the peer's Python would compete with its Chromium, as our gateway does not.
	p := startPilot(b, []string{"DECKHAND_CPUS=2"}, options...)
	loads := 0
	awaitLoad := func() {
		loads++
		eventually(b, "the page to load", func() bool { return len(p.done()) >= loads })
	}
	p.open("large.html")
	awaitLoad()
	if elements := must(strconv.Atoi(p.done()[0])); elements < 5000 {
		b.Fatalf("the page has only %d elements", elements)
	}
	peer := startBrowserPeer(b, p)

	var steps, theirs [2]timings
	var answer peerAnswer
	for round := range 7 {
		peer.ask(args{"open": fmt.Sprint(p.near, "/large.html?", round)})
		awaitLoad()
		for look := range theirs {
			if answer = peer.ask(args{"screenshot": pictured}); answer.Pictured != pictured || !strings.Contains(answer.State, "Watch 25") {
				b.Fatalf("browser-use did not see the page: %.2000s\n%s", answer.State, peer.log.String())
			}
			theirs[look] = append(theirs[look], answer.Took)
		}

		// The page reloads between two steps, so that the next one has learnt nothing of it.
		p.do(args{"do": "script", "text": "setTimeout(() => location.reload(), 2000)"})
		if len(p.done()) > loads {
			b.Fatal("the page reloaded too soon; the machine is too busy to measure on")
		}
		awaitLoad()
		for look := range steps {
			steps[look].time(b, "Watch 25", func() string { return p.do() })
			for _, description := range plantedInView() {
				p.number(description)
			}
			if (screenshotIn(p.request) != nil) != pictured {
				b.Fatalf("a screenshot came: %t", !pictured)
			}
		}
	}
	ourTokens, theirTokens := float64(peer.ask(args{"count": p.state}).Tokens), float64(peer.ask(args{"count": answer.State}).Tokens)
	ours := lookTimes(p)
	b.ReportMetric(0, "ns/op")
	for look, name := range []string{"first", "again"} {
		b.ReportMetric(ours[look].milliseconds(), "ms/"+name)
		b.ReportMetric(steps[look].milliseconds(), "ms/step-"+name)
		b.ReportMetric(theirs[look].milliseconds(), "ms/browser-use-"+name)
		b.ReportMetric(theirs[look].milliseconds()/ours[look].milliseconds(), "times-faster-"+name)
	}
	b.ReportMetric(ourTokens, "tokens")
	b.ReportMetric(theirTokens, "browser-use-tokens")
	b.ReportMetric(100*ourTokens/theirTokens, "%-of-tokens")
}
