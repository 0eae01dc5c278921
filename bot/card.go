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

	card.Steps, card.Progress = stepsOf(events, team.logs), team.progress()
	card.Notes = checklist(agent.Plan(log[:int(task.First)-1+len(events)]))
	if card.Stop != nil {
		card.Notes = append(card.Notes, team.notes()...)
	}
	card.Notes = card.Notes[:min(len(card.Notes), maxNotes)]
	card.Summary = say.CardSummary.With(say.Steps.Count(len(card.Steps)), elapsed(now.Sub(task.Started)))
	if card.Progress != "" {
		card.Summary = say.CardSummary.With(card.Progress, card.Summary)
	}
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
