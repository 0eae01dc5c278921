package bot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"deckhand/agent"
	"deckhand/bot/internal/say"
	"deckhand/store"
)

// maxNotes leaves room on a card for steps.
const maxNotes = 18

// team is a task's jobs, and the logs of its delegates by name.
type team struct {
	jobs []*agent.Job
	logs map[string][]store.Event
}

func teamOf(roster *agent.Roster, task store.Task, log []store.Event) (t team, err error) {
	if i := slices.IndexFunc(log[task.First-1:], func(e store.Event) bool { return e.End != nil }); i >= 0 {
		log = log[:int(task.First)+i]
	}
	if t.jobs, err = roster.Jobs(log, agent.JobIDs(log[task.First-1:])...); err == nil {
		t.logs, err = roster.DelegateLogs(t.jobs)
	}
	return t, err
}

// notes gives the latest outlook of each delegate that is at work.
func (t team) notes() (notes []string) {
	for _, job := range t.jobs {
		if job.Open && !job.IsWorker() && job.Nodes[0].Started {
			notes = append(notes, outlookOf(t.logs[job.Nodes[0].Log])...)
		}
	}
	return notes
}

func outlookOf(log []store.Event) (lines []string) {
	for _, event := range slices.Backward(log) {
		if event.Result == nil || event.Result.Outlook == nil {
			continue
		}
		add := func(label say.Phrase, text string) {
			if strings.TrimSpace(text) != "" {
				lines = append(lines, oneLine(label.With(text)))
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

// cardOf computes a task's card from its conversation's log.
func cardOf(task store.Task, log []store.Event, team team, queued bool, now time.Time) Card {
	events := log[task.First-1:]
	card := Card{
		Title: say.CardWorking.With(),
		Stop:  &store.Button{Label: say.StopButton.With(), Value: press{task.Conversation, task.First, stopOption}.String()},
	}
	switch i := slices.IndexFunc(events, func(e store.Event) bool { return e.End != nil }); {
	case i >= 0:
		titles := map[store.Outcome]say.Phrase{store.Answered: say.CardDone, store.Stopped: say.CardStopped}
		card.Title, card.Stop = cmp.Or(titles[events[i].End.Outcome], say.CardFailed).With(), nil
		events, now = events[:i], events[i].At
	case queued:
		card.Title = say.CardQueued.With()
	case agent.Pending(events) != nil:
		card.Title = say.CardWaiting.With()
	}

	card.Steps, card.Notes = stepsOf(events, team.logs), team.notes()
	card.Notes = card.Notes[:min(len(card.Notes), maxNotes)]
	card.Summary = say.CardSummary.With(say.Steps.Count(len(card.Steps)), elapsed(now.Sub(task.Started)))
	if earlier := len(card.Steps) + len(card.Notes) - MaxCardSteps; earlier > 0 {
		card.Steps, card.Earlier = card.Steps[earlier:], say.CardEarlier.With(say.Steps.Count(earlier))
	}
	return card
}

func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > MaxStepRunes {
		line = append(line[:MaxStepRunes-1], '…')
	}
	return string(line)
}

func elapsed(d time.Duration) string {
	seconds := int(max(d, time.Second).Round(time.Second).Seconds())
	switch {
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh %02dm", seconds/3600, seconds%3600/60)
}
