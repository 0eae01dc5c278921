package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
)

// BenchmarkWideJob times 250 items, from the lead's order to its next model call,
// beside the same model calls shared among as many workers with nothing else taking time.
func BenchmarkWideJob(b *testing.B) {
	const items, parallel, codeEvery = 250, 16, 10
	for _, delay := range []time.Duration{time.Second, 3 * time.Second} {
		b.Run(fmt.Sprint("model=", delay), func(b *testing.B) {
			r := newRegister(b, nil)
			r.codeEvery = codeEvery
			r.before = func(int, standin.Request) (standin.Reply, bool) {
				time.Sleep(delay)
				return standin.Reply{}, false
			}
			moments := make(chan time.Time, 2)
			timed := func(m move) move {
				return func(request standin.Request) standin.Reply { moments <- time.Now(); return m(request) }
			}
			i := newInstall(b, r.script(plays{"go": {timed(survey(firms(1, items))), timed(onNews)}}))
			i.set(append(r.env(), "DECKHAND_RESEARCH_ASK_ABOVE=1000")...)
			p := i.command("run", "--user", "ada", "go").start()
			began := <-moments
			var took time.Duration
			select {
			case ended := <-moments:
				took = ended.Sub(began)
			case <-p.exited:
			}
			wantIn(b, p.wait().wantExit(0).stdout.String(), "250 in all: 250 ok")

			busyUntil := make([]time.Duration, parallel)
			for firm := 1; firm <= items; firm++ {
				busyUntil[slices.Index(busyUntil, slices.Min(busyUntil))] += delay * time.Duration(len(workerRequests(i.model, firm)))
			}
			b.ReportMetric(took.Seconds(), "s")
			b.ReportMetric(slices.Max(busyUntil).Seconds(), "ideal-s")
			b.ReportMetric(took.Seconds()/slices.Max(busyUntil).Seconds(), "x-ideal")
		})
	}
}
