package bot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"deckhand/agent"
	"deckhand/bot/internal/say"
	"deckhand/store"
)

// cardOf computes a task's card from its conversation's log.
func cardOf(task store.Task, log []store.Event, queued bool, now time.Time) Card {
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

	card.Steps = stepsOf(events)
	card.Summary = say.CardSummary.With(say.Steps.Count(len(card.Steps)), elapsed(now.Sub(task.Started)))
	if earlier := len(card.Steps) - MaxCardSteps; earlier > 0 {
		card.Steps, card.Earlier = card.Steps[earlier:], say.CardEarlier.With(say.Steps.Count(earlier))
	}
	return card
}

// stepsOf gives each tool call a line.
func stepsOf(events []store.Event) (steps []Step) {
	lineOf := map[string]int{}
	for _, event := range events {
		switch {
		case event.Reply != nil:
			for _, call := range event.Reply.Calls {
				lineOf[call.ID] = len(steps)
				steps = append(steps, Step{Number: len(steps) + 1, Text: oneLine(describe(call)), State: StepRunning})
			}
		case event.Message != nil && event.Message.Answers != "":
			steps[lineOf[event.Message.Answers]].State = StepDone
		case event.Result != nil && event.Result.Status != store.StatusPending:
			if i, ok := lineOf[event.Result.CallID]; ok && event.Result.Status == store.StatusOK {
				steps[i].State = StepDone
			} else if ok {
				steps[i].State = StepFailed
			}
		}
	}
	return steps
}

var (
	plots   = regexp.MustCompile(`\b(plt|sns)\.|\.plot\b|\.savefig\(`)
	comment = regexp.MustCompile(`^\s*# *(\pL.*)`)
)

// describe prefers the model's own words for a call.
func describe(call store.Call) string {
	var a struct{ Title, Code, Command, Path, Action string }
	_ = json.Unmarshal([]byte(call.Arguments), &a) // an argument of the wrong type is just left empty
	name := path.Base(a.Path)
	switch opening := comment.FindStringSubmatch(a.Code); {
	case strings.TrimSpace(a.Title) != "":
		return a.Title
	case opening != nil:
		return opening[1]
	case call.Name == "python" && plots.MatchString(a.Code):
		return say.StepPythonPlot.With()
	case call.Name == "python":
		return say.StepPython.With()
	case call.Name == "shell" && a.Command != "":
		return say.StepShell.With(a.Command)
	case call.Name == "process" && a.Action == "kill":
		return say.StepKill.With()
	case call.Name == "process":
		return say.StepProcess.With()
	case call.Name == "ask":
		return say.StepAsk.With()
	}
	onFile := map[string]say.Phrase{"read_file": say.StepRead, "write_file": say.StepWrite, "edit_file": say.StepEdit, "send_file": say.StepSend}
	if phrase, ok := onFile[call.Name]; ok && a.Path != "" {
		return phrase.With(name)
	}
	return say.StepOther.With(call.Name)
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
