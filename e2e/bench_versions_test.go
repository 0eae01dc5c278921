package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"deckhand/agent"
	"deckhand/agent/workspace"
	"deckhand/e2e/internal/standin"
	"deckhand/feature"
	"deckhand/feature/versions"
	"deckhand/sandbox"
	"deckhand/store"
)

const thousandFiles = `mkdir -p parts; for n in $(seq 1000); do printf '%4000s' $n > parts/$n.csv; done`

// BenchmarkKeepingVersions is for a task that changes one of 1,000 files.
func BenchmarkKeepingVersions(b *testing.B) {
	b.Run("keep", timeKeeping)
	b.Run("answer", timeAnswersBesideVersions)
}

// timeKeeping times all the work for one version, which is the most that the next task could wait. The baseline only reads the folder.
func timeKeeping(b *testing.B) {
	m, st := newManager(b, time.Hour, 1, nil), must(store.Open(b.TempDir()))
	defer func() { _ = st.Close() }()
	kept := &versions.Plugin{Size: 200 << 20}
	defer must(kept.Start(feature.Host{Store: st, Agent: &agent.Agent{Sandboxes: workspace.Managed(m)}})).Close()
	var c *store.Conversation
	must(0, st.Update(func(tx *store.Tx) (err error) {
		c, err = tx.Conversations().Start(store.Seat{Person: "terminal:bench-versions", Thread: store.Thread{Private: true}}, "bench")
		return err
	}))
	var first, ours, baseline timings
	use(m, "bench-versions", func(box *sandbox.Box) {
		run := func(script string) string {
			return must(box.Commands.Shell(b.Context(), workspace.Folder(c), script, patience)).Output
		}
		task := func(script string, into *timings) {
			run(script)
			must(0, st.Update(func(tx *store.Tx) error {
				_, err := tx.Logs().Append(c, store.Event{Result: &store.Result{Box: box.ID}}, store.Event{End: &store.End{Outcome: store.Answered}})
				return err
			}))
			began := time.Now()
			must(0, kept.Keeper.Settle(b.Context(), c))
			*into = append(*into, time.Since(began))
		}
		task(thousandFiles, &first)
		for n := range 30 {
			task(fmt.Sprintf("echo %d > parts/1.csv", n), &ours)
			baseline.time(b, "1000", func() string { return run("sha256sum parts/* | wc -l") })
		}
	})
	latest := must(store.Read(st, func(tx *store.Tx) ([]versions.Latest, error) {
		return kept.Archive.LatestOf(tx, []store.Conversation{*c}), nil
	}))
	if len(latest) != 1000 || textOfFile(latest[0].Path) != "29\n" {
		b.Fatalf("%d files are kept, or not the latest", len(latest))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.milliseconds(), "ms/version")
	b.ReportMetric(first.milliseconds(), "ms/first-version")
	b.ReportMetric(baseline.milliseconds(), "ms/sha256sum")
	b.ReportMetric(ours.milliseconds()/baseline.milliseconds(), "times-sha256sum")
}

// timeAnswersBesideVersions times a running gateway from the model's last reply until the chat has the answer, beside a folder with one file.
func timeAnswersBesideVersions(b *testing.B) {
	replied := make(chan time.Time, 1)
	s := serverFor(b, standin.NewTelegram(b), func(request standin.Request) standin.Reply {
		last := request.Messages[len(request.Messages)-1]
		if last.Role != "tool" {
			return shell(last.Text[strings.LastIndex(last.Text, "\n")+1:])(request)
		}
		time.Sleep(3 * time.Second) // so that the pacing of posts has no part in it
		replied <- time.Now()
		return standin.Say("Result: " + last.Text)
	}).start()
	task := func(in *thread, script, mark string) time.Duration {
		in.send(script + "; echo " + mark)
		in.see("Result: " + mark)
		return time.Since(<-replied)
	}
	many, one := s.dm("many"), s.dm("one")
	task(many, thousandFiles, "ready")
	task(one, "mkdir parts", "ready")
	var ours, baseline timings
	for n := range 9 {
		script, mark := fmt.Sprintf("echo %d > parts/1.csv", n), fmt.Sprint("round", n)
		ours, baseline = append(ours, task(many, script, mark)), append(baseline, task(one, script, mark))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.milliseconds(), "ms/answer")
	b.ReportMetric(baseline.milliseconds(), "ms/answer-with-one-file")
	b.ReportMetric(ours.milliseconds()/baseline.milliseconds(), "times-one-file")
}
