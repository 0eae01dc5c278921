package bot

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"deckhand/bot/internal/say"
	"deckhand/store"
)

// line is a step, and when it was asked for.
type line struct {
	Step
	at time.Time
}

// stepsOf gives a line to each of the lead's tool calls, and its delegates'. They are in order of time, so that each keeps its number.
func stepsOf(events []store.Event, delegates map[string][]store.Event) (steps []Step) {
	lines := linesOf(events, say.StepOwn)
	for _, name := range slices.Sorted(maps.Keys(delegates)) {
		if log := delegates[name]; len(events) > 0 && !log[0].At.Before(events[0].At) {
			lines = append(lines, linesOf(log, say.StepDelegated)...)
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.at.Compare(b.at) })
	for i, line := range lines {
		line.Number = i + 1
		steps = append(steps, line.Step)
	}
	return steps
}

func linesOf(events []store.Event, form say.Phrase) (lines []line) {
	byCall := map[string]int{}
	mark := func(call string, state StepState) {
		if i, ok := byCall[call]; ok {
			lines[i].State = state
		}
	}
	for _, event := range events {
		switch {
		case event.Reply != nil:
			for _, call := range event.Reply.Calls {
				byCall[call.ID] = len(lines)
				lines = append(lines, line{Step{Text: oneLine(form.With(describe(call))), State: StepRunning}, event.At})
			}
		case event.Message != nil:
			mark(event.Message.Answers, StepDone)
		case event.Result != nil && event.Result.Status == store.StatusOK:
			mark(event.Result.CallID, StepDone)
		case event.Result != nil && event.Result.Status != store.StatusPending:
			mark(event.Result.CallID, StepFailed)
		case event.End != nil: // that of a delegate that was stopped while it waited for the person
			for call, i := range byCall {
				if lines[i].State == StepRunning {
					mark(call, StepFailed)
				}
			}
		}
	}
	return lines
}

var (
	plots   = regexp.MustCompile(`\b(plt|sns)\.|\.plot\b|\.savefig\(`)
	comment = regexp.MustCompile(`^\s*# *(\pL.*)`)
)

// describe prefers the model's own words for a call.
func describe(call store.Call) string {
	var a struct{ Title, Code, Command, Path, Action, Agent, Goal, Query, URL string }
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
	case call.Name == "search" && a.Query != "":
		return say.StepSearch.With(a.Query)
	case call.Name == "fetch" && a.URL != "":
		return say.StepRead.With(shortAddress(a.URL))
	case call.Name == "research" && a.Action == "read":
		return say.StepResults.With()
	case call.Name == "delegate":
		return cmp.Or(say.StepDelegate[strings.ToLower(a.Agent)], say.StepOwn).With(a.Goal)
	}
	plain := map[string]say.Phrase{"ask": say.StepAsk, "browser": say.StepBrowse, "plan": say.StepPlan, "research": say.StepResearch, "report": say.StepReport}
	if phrase, ok := plain[call.Name]; ok {
		return phrase.With()
	}
	onFile := map[string]say.Phrase{"read_file": say.StepRead, "write_file": say.StepWrite, "edit_file": say.StepEdit, "send_file": say.StepSend}
	if phrase, ok := onFile[call.Name]; ok && a.Path != "" {
		return phrase.With(name)
	}
	return say.StepOther.With(call.Name)
}

// shortAddress leaves out what may be secret in a URL, and what says nothing.
func shortAddress(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return say.StepPage.With()
	}
	return strings.TrimSuffix(strings.TrimPrefix(u.Host, "www.")+u.Path, "/")
}
