package progress

import (
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// maxNotes leaves room on a card for steps.
const maxNotes, maxPlanLines, maxNodeLines = 20, 10, 8

// team is a task's jobs, and the logs of its delegates by name.
type team struct {
	jobs []*agent.Job
	logs map[string][]store.Event
}

func teamOf(roster *agent.Roster, task store.Task, log []store.Event) (t team, err error) {
	log, _ = store.ThroughTask(log, task.First)
	if t.jobs, err = roster.Jobs(log, agent.JobIDs(log[task.First-1:])...); err == nil {
		t.logs, err = roster.DelegateLogs(t.jobs)
	}
	return t, err
}

// notes says what each job that is at work is busy with: a delegate's latest outlook, or a graph's nodes.
func (t team) notes(language say.Language) (notes []string) {
	for _, job := range t.jobs {
		var lines []string
		for _, node := range job.Nodes {
			switch {
			case !job.Open || !node.Started || len(job.Columns) > 0:
			case !job.IsWorker():
				lines = outlookOf(t.logs[node.Log], language)
			case len(job.Nodes) > 1:
				lines = append(lines, trim.Line(say.NodeLine.In(language, chat.StepRunning, node.ID, node.Goal)))
			}
		}
		notes = append(notes, lines[:min(len(lines), maxNodeLines)]...)
	}
	return notes
}

// progress counts the nodes of all research jobs but the smallest.
func (t team) progress(language say.Language) string {
	var done, total int
	for _, job := range t.jobs {
		if job.IsWorker() {
			d, n := job.Progress()
			done, total = done+d, total+n
		}
	}
	if total < 2 {
		return ""
	}
	return say.JobProgress.In(language, done, total)
}

// checklist drops finished items from the top of a plan that is too long to show.
func checklist(plan []store.PlanItem, language say.Language) (lines []string) {
	for len(plan) > maxPlanLines && plan[0].Status == store.PlanDone {
		plan = plan[1:]
	}
	for i, item := range plan {
		if i == maxPlanLines {
			return append(lines, say.PlanMore.In(language, len(plan)-i))
		}
		lines = append(lines, trim.Line(say.PlanItem[item.Status].In(language, item.Text)))
	}
	return lines
}

func outlookOf(log []store.Event, language say.Language) (lines []string) {
	for _, event := range slices.Backward(log) {
		if event.Result == nil || event.Result.Outlook == nil {
			continue
		}
		add := func(label say.Phrase, text string) {
			if strings.TrimSpace(text) != "" {
				lines = append(lines, trim.Line(label.In(language, text)))
			}
		}
		outlook := event.Result.Outlook
		add(say.NoteState, outlook.State)
		add(say.NoteProgress, outlook.Progress)
		add(say.NoteObstacles, outlook.Obstacles)
		add(say.NoteNext, outlook.Next)
		break
	}
	return lines
}
