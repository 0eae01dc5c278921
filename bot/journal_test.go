package bot

import (
	"strings"
	"sync"
	"testing"
	"time"

	"deckhand/store"
)

// The race detector is the judge of this one.
func TestASubAgentSendsFilesWhileTheLeadLogsItsSteps(t *testing.T) {
	onWire(t, nil, func(w *wire) {
		const files = 20
		lead := w.task("a", false)
		w.step(lead)
		var sub sync.WaitGroup
		sub.Go(func() {
			for range files {
				if _, err := lead.AppendSub("coder", store.Event{Result: &store.Result{Sent: []store.File{{Name: "a.csv"}}}}); err != nil {
					w.t.Error(err)
				}
			}
		})
		for range files {
			w.check(lead.Append(store.Event{Reply: &store.Reply{Calls: []store.Call{{Name: "shell"}}}}))
		}
		sub.Wait()
		w.answer(lead, "42")
		if got := strings.Count(strings.Join(w.after(time.Minute), "\n"), "upload a.csv"); got != files {
			w.t.Errorf("%d files of %d came", got, files)
		}
	})
}
