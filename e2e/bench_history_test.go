package e2e

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

// Tokens are counted here as a request's bytes over four.
func tokensOf(requests ...standin.Request) (tokens float64) {
	for _, request := range requests {
		tokens += float64(len(request.Raw)) / 4
	}
	return tokens
}

// orNotes writes the summary when a request asks for one.
func orNotes(script move) move {
	return func(request standin.Request) standin.Reply {
		if len(request.ToolNames) == 0 {
			return standin.Say(strings.Repeat("The person asked for the sales of a region, and got them. ", 50))
		}
		return script(request)
	}
}

// BenchmarkFortyTasks has one chat of tasks that each take three steps of 2.7 kB, with no pause, and then says thanks.
// Its baselines are thanks in a fresh chat, and each task in a fresh chat.
func BenchmarkFortyTasks(b *testing.B) {
	const tasks, asked = 40, "Go through the regional report again, and tell me what stands out"
	step := shell("yes 'north region, widgets sold in the spring' | head -c 2700")
	p := plays{asked: {step, step, step, says(strings.Repeat("The north stands out, since it sold the most widgets. ", 5))}, "thanks": {says("You are welcome.")}}
	for _, window := range []int{128_000, 1_000_000} {
		b.Run(fmt.Sprint("window=", window), func(b *testing.B) {
			i := newInstall(b, orNotes(p.script))
			i.set(fmt.Sprint("DECKHAND_CONTEXT_TOKENS=", window))
			chat := i.pipe(slices.Concat([]string{"thanks", "new"}, slices.Repeat([]string{asked}, tasks), []string{"thanks"})...)
			requests := i.model.Requests()
			if got := strings.Count(chat.stdout.String(), "The north stands out"); got != tasks*5 || len(requests) < tasks*4+2 {
				b.Fatalf("%d answers from %d requests", got/5, len(requests))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(tokensOf(requests[len(requests)-1]), "tokens/thanks")
			b.ReportMetric(tokensOf(requests[0]), "tokens/thanks-fresh")
			b.ReportMetric(tokensOf(slices.MaxFunc(requests, func(a, b standin.Request) int { return len(a.Raw) - len(b.Raw) })), "tokens/largest")
			b.ReportMetric(tokensOf(requests[1:len(requests)-1]...), "tokens/all")
			b.ReportMetric(tasks*tokensOf(requests[1:5]...), "tokens/all-fresh")
		})
	}
}

// BenchmarkFiftyRuns sets a schedule's 50th run beside its 2nd.
func BenchmarkFiftyRuns(b *testing.B) {
	s := serverFor(b, standin.NewTelegram(b), orNotes(plays{
		"plan it": {calls("schedule", args{"task": "report", "when": "every 1 seconds"}), says("Planned.")},
		"report":  {shell("yes 'north region, widgets' | head -c 2700"), says("The north sold the most.")},
	}.script))
	s.set("DECKHAND_SCHEDULE_INTERVAL=1s")
	ada := s.start().dm("ada")
	ada.send("plan it")
	ada.choose("Approve")
	var inRuns []standin.Request
	for run := 1; run <= 50; run++ {
		eventually(b, fmt.Sprint("run ", run), func() bool {
			inRuns = slices.DeleteFunc(s.model.Requests(), func(r standin.Request) bool { return !bytes.Contains(r.Raw, []byte("Schedule 1 is due")) })
			return len(inRuns) >= 2*run
		})
	}
	second, fiftieth := tokensOf(inRuns[2:4]...), tokensOf(inRuns[98:100]...)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(second, "tokens/2nd")
	b.ReportMetric(fiftieth, "tokens/50th")
	b.ReportMetric(fiftieth/second, "times")
}

// BenchmarkSixtyPictures has the model look at a picture of 1.2 MB sixty times, in one task and in twelve. The baseline is the pictures' own size as sent.
func BenchmarkSixtyPictures(b *testing.B) {
	const pictures = 60
	noise, encoded := image.NewGray(image.Rect(0, 0, 1200, 1000)), &bytes.Buffer{}
	must(rand.Read(noise.Pix))
	must(0, png.Encode(encoded, noise))
	look := calls("read_file", args{"path": "noise.png"})
	for _, tasks := range []int{1, 12} {
		b.Run(fmt.Sprint("tasks=", tasks), func(b *testing.B) {
			s := serverFor(b, standin.NewTelegram(b), orNotes(plays{"keep it": {says("Kept.")}, "look": append(slices.Repeat([]move{look}, pictures/tasks), says("Seen."))}.script))
			s.set("DECKHAND_CONTEXT_TOKENS=1000000", "DECKHAND_MAX_STEPS=100", "DECKHAND_DAILY_TOKENS=1000000000")
			ada := s.start().dm("ada")
			ada.send("keep it", standin.File{Name: "noise.png", Data: encoded.Bytes()})
			ada.see("Kept.")
			for n := 1; n <= tasks; n++ {
				ada.send("look")
				ada.seeTimes("Seen.", n)
			}
			var largest, shown int
			for _, request := range s.model.Requests() {
				largest, shown = max(largest, len(request.Raw)), shown+min(1, request.Last().Images)
			}
			if shown < pictures {
				b.Fatalf("the model was shown %d new pictures", shown)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(largest)/megabyte, "MB/largest-request")
			b.ReportMetric(float64(pictures*encoded.Len()*4/3)/megabyte, "MB/all-pictures")
		})
	}
}

func (t *thread) seeTimes(text string, times int) {
	t.Wait(text, func(posts []standin.Post) bool {
		return len(slices.DeleteFunc(slices.Clone(posts), func(post standin.Post) bool { return !strings.Contains(post.Text, text) })) >= times
	})
}

// exactCPU is what a process's threads have used, to the nanosecond.
func exactCPU(p *process) (used time.Duration) {
	for _, report := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.command.Process.Pid))) {
		if fields, err := os.ReadFile(report); err == nil {
			used += time.Duration(must(strconv.Atoi(strings.Fields(string(fields))[0])))
		}
	}
	return used
}

// chatOfAge starts a gateway with one chat of so many turns, of which every third ran code.
func chatOfAge(b *testing.B, turns int) *thread {
	s := serverFor(b, standin.NewTelegram(b), orNotes(plays{
		"hello": {says("Hello.")}, "thanks": {says("You are welcome.")}, "count": {shell("echo $((6000 + 789))"), says("There are 6,789 rows.")},
		"settle": {shell("true"), says("Settled.")},
	}.script))
	ada := s.start().dm("ada")
	ada.send("hello")
	ada.see("Hello.")
	s.process.signal(syscall.SIGTERM).wantExit(0)
	var events []store.Event
	for n := range turns {
		events = append(events, store.Event{Notice: &store.Notice{Kind: store.NoticeDate, Text: "It is now Monday."}}, store.Event{Message: &store.Message{ID: "0", Text: "What did the north sell?"}})
		answer := fmt.Sprintf("It sold %d widgets.", n)
		if n%3 == 0 {
			events = append(events, store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "a", Name: "python", Arguments: `{"code": "north = sales[sales.region == 'north']\nprint(north)"}`}}}},
				store.Event{Result: &store.Result{CallID: "a", Status: store.StatusOK, Text: strings.Repeat(answer+"\n", 20)}})
		}
		events = append(events, store.Event{Reply: &store.Reply{Text: answer}}, store.Event{End: &store.End{Outcome: store.Answered, Text: answer}})
	}
	st := must(store.Open(filepath.Join(s.dir, "data")))
	must(0, st.Update(func(tx *store.Tx) error {
		thread := tx.Conversations().Threads("telegram")[0]
		thread.Private = true
		_, err := tx.Logs().Append(&tx.Conversations().InChat(thread)[0], events...)
		return err
	}))
	must(0, st.Close())
	// Talk that never passed through a gateway has yet to be summarised and written to the transcript, as it would have been along the way.
	s.start()
	ada.send("settle")
	ada.see("Settled.")
	s.process.signal(syscall.SIGTERM).wantExit(0)
	s.start()
	return ada
}

// BenchmarkOldChat is the gateway's processor time for a message at 3,000 turns, beside that at 30: for one
// that is answered in words, and one whose answer has a figure from code. They are the first after a start.
func BenchmarkOldChat(b *testing.B) {
	const messages = 20
	young, old := chatOfAge(b, 30), chatOfAge(b, 3000)
	b.ReportMetric(0, "ns/op")
	for _, kind := range []struct{ name, asked, answer string }{{"words", "thanks", "You are welcome."}, {"code", "count", "6,789 rows"}} {
		used := map[*thread]time.Duration{young: -exactCPU(young.process), old: -exactCPU(old.process)}
		for n := 1; n <= messages; n++ {
			for _, chat := range []*thread{young, old} {
				chat.send(kind.asked)
				if chat.seeTimes(kind.answer, n); n == messages {
					used[chat] += exactCPU(chat.process)
				}
			}
		}
		b.ReportMetric(1000*used[young].Seconds()/messages, "ms/"+kind.name+"-at-30")
		b.ReportMetric(1000*used[old].Seconds()/messages, "ms/"+kind.name+"-at-3000")
		b.ReportMetric(used[old].Seconds()/used[young].Seconds(), "times/"+kind.name)
	}
}
