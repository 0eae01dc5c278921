package progress

import (
	"deckhand/agent"
	"deckhand/agent/jobs"
	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

// maxNotes leaves room on a card for steps.
const maxNotes, maxNodeLines = 20, 8

// subAgents is a task's jobs, and the logs of its delegates by name.
type subAgents struct {
	jobs []*jobs.Job
	logs map[string][]store.Event
}

func readSubAgents(reader *jobs.Reader, task store.Task, log []store.Event) (s subAgents, err error) {
	log, _ = store.ThroughTask(log, task.First)
	if s.jobs, err = reader.Jobs(log, jobs.IDs(log[task.First-1:])...); err == nil {
		s.logs, err = reader.DelegateLogs(s.jobs)
	}
	return s, err
}

// notes says what each job that is at work is busy with: a delegate's own notes, or a graph's nodes.
func (s subAgents) notes(views *agent.Views) (notes []say.Text) {
	for _, job := range s.jobs {
		if !job.Open || len(views.Job(job).Columns) > 0 {
			continue
		}
		var lines []say.Text
		for _, node := range job.Nodes {
			switch {
			case !node.Started:
			case !job.Workers:
				lines = views.Notes(job.Agent, s.logs[node.Log])
			case len(job.Nodes) > 1:
				lines = append(lines, nodeLine.With(chat.StepRunning, node.ID, node.Goal))
			}
		}
		notes = append(notes, lines[:min(len(lines), maxNodeLines)]...)
	}
	return notes
}

// progress counts the nodes of all the workers' jobs, unless there is only one.
func (s subAgents) progress(w Wording, language say.Language) string {
	var done, total int
	for _, job := range s.jobs {
		if job.Workers {
			d, n := job.Progress()
			done, total = done+d, total+n
		}
	}
	if total < 2 {
		return ""
	}
	return w.Tally(done, total, language)
}
