package notebook

import (
	"fmt"
	"slices"
	"strings"

	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/feature/notebook/replay"
	"deckhand/internal/markdown"
	"deckhand/store"
)

// maxWorkersShown keeps a job of a thousand items from burying the analysis.
const maxWorkersShown = 20

// addJobs adds the work of the sub-agents that the notebook does not have yet, in
// the jobs that some events have to do with. Those that ran at once come one after another.
func (b *builder) addJobs(upTo int, events []store.Event) error {
	ids := jobs.IDs(events)
	if len(ids) == 0 {
		return nil
	}
	all, err := b.Jobs.Jobs(b.Events[:upTo], ids...)
	for _, job := range all {
		shown := 0
		for _, node := range job.Nodes {
			for _, name := range node.Logs() {
				if b.told[name] {
					continue
				}
				b.told[name] = true
				if shown++; shown > maxWorkersShown {
					continue
				}
				events, err := b.Jobs.Log(name)
				if err != nil {
					return err
				}
				if job.Workers {
					b.addWorker(node, events)
				} else {
					b.addDelegate(job, node, events)
				}
			}
		}
		if shown > maxWorkersShown {
			b.text(notebookMoreWorkers.In(b.Language, shown-maxWorkersShown))
		}
	}
	return err
}

// addDelegate gives its steps variables of their own, as they had.
func (b *builder) addDelegate(job *jobs.Job, node *jobs.Node, events []store.Event) {
	b.text(notebookHandedTo.In(b.Language, b.Views.SubAgent(job.Agent).Noun), prose(node.Goal))
	usedPython := slices.ContainsFunc(events, func(e store.Event) bool { return e.Result != nil && e.Result.Kernel != "" })
	leadKernel, leadBox := b.kernel, b.box
	if usedPython {
		b.code(replay.Call("begin_agent"), "")
	}
	b.kernel = ""
	made := b.callsByUpdate(events)
	for i, event := range events {
		switch {
		case event.Message != nil && event.Message.Answers != "":
			b.addMessage(event.Message)
		case event.End != nil && event.End.Text != "":
			b.text(notebookReported.In(b.Language, b.Views.SubAgent(job.Agent).Noun), prose(event.End.Text))
		default:
			b.addWork(events[i:], made)
		}
	}
	if usedPython {
		b.code(replay.Call("end_agent"), "")
	}
	// A sandbox that was restarted meanwhile took the lead's variables too, which its next step will show.
	if b.kernel = leadKernel; leadKernel != "" {
		b.box = leadBox
	}
}

// addWorker lists steps that cannot be rerun, since they read the web in a sandbox that is gone.
func (b *builder) addWorker(node *jobs.Node, events []store.Event) {
	var calls []string
	for _, call := range history.ToolCalls(events) {
		calls = append(calls, fmt.Sprintf("%s %.2000s", call.Name, call.Arguments))
	}
	b.text(notebookResearched.In(b.Language, plain(node.ID)), prose(node.Goal), markdown.Fenced("text", strings.Join(calls, "\n")))
}
