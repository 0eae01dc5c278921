package progress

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

	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// line is a step, and when it was asked for.
type line struct {
	chat.Step
	at   time.Time
	call store.Call
	form say.Phrase
}

// stepsOf gives a line to each of the lead's tool calls, and its delegates'. They are in order of time, so that each keeps its number.
func stepsOf(events []store.Event, delegates map[string][]store.Event, language say.Language) (steps []chat.Step) {
	lines := linesOf(events, say.Verbatim)
	for _, name := range slices.Sorted(maps.Keys(delegates)) {
		if log := delegates[name]; len(events) > 0 && !log[0].At.Before(events[0].At) {
			lines = append(lines, linesOf(log, say.StepDelegated)...)
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.at.Compare(b.at) })
	for i, line := range lines {
		if line.Number = i + 1; len(lines)-i <= chat.MaxCardSteps { // no card shows the rest, and words are what takes the time
			line.Text = trim.Line(line.form.In(language, describe(line.call, language)))
		}
		steps = append(steps, line.Step)
	}
	return steps
}

func linesOf(events []store.Event, form say.Phrase) (lines []line) {
	byCall := map[string]int{}
	mark := func(call string, state chat.StepState) {
		if i, ok := byCall[call]; ok {
			lines[i].State = state
		}
	}
	for _, event := range events {
		switch {
		case event.Reply != nil:
			for _, call := range event.Reply.Calls {
				byCall[call.ID] = len(lines)
				lines = append(lines, line{chat.Step{State: chat.StepRunning}, event.At, call, form})
			}
		case event.Message != nil:
			mark(event.Message.Answers, chat.StepDone)
		case event.Result != nil && event.Result.Status == store.StatusOK:
			mark(event.Result.CallID, chat.StepDone)
		case event.Result != nil && event.Result.Status == store.StatusRunning:
			mark(event.Result.CallID, chat.StepRunning)
		case event.Result != nil && event.Result.Status != store.StatusPending:
			mark(event.Result.CallID, chat.StepFailed)
		case event.End != nil: // that of a delegate that was stopped while it waited for the person
			for call, i := range byCall {
				if lines[i].State == chat.StepRunning {
					mark(call, chat.StepFailed)
				}
			}
		}
	}
	return lines
}

var (
	plots   = regexp.MustCompile(`\b(plt|sns)\.|\.plot\b|\.savefig\(`)
	comment = regexp.MustCompile(`^\s*# *(\pL.*)`)

	// These hold the words for a tool's calls, by its name.
	plainSteps = map[string]say.Phrase{
		"ask": say.StepAsk, "browser": say.StepBrowse, "plan": say.StepPlan, "research": say.StepResearch, "report": say.StepReport,
		"remember": say.StepRemember, "schedule": say.StepSchedule, "publish": say.StepPublish, "submit": say.StepSubmit,
	}
	fileSteps = map[string]say.Phrase{"read_file": say.StepRead, "write_file": say.StepWrite, "edit_file": say.StepEdit, "send_file": say.StepSend}
)

// describe prefers the model's own words for a call, unless it reaches into the team's systems.
func describe(call store.Call, language say.Language) string {
	var a struct{ Title, Code, Command, Path, Action, Agent, Goal, Query, URL, Server, Tool string }
	_ = json.Unmarshal([]byte(call.Arguments), &a) // an argument of the wrong type is just left empty
	switch opening := comment.FindStringSubmatch(a.Code); {
	case call.Name == "mcp" && a.Action == "call":
		return say.StepCall.In(language, a.Tool, a.Server)
	case call.Name == "mcp":
		return say.StepTools.In(language, a.Server)
	case strings.TrimSpace(a.Title) != "":
		return a.Title
	case opening != nil:
		return opening[1]
	case call.Name == "python" && plots.MatchString(a.Code):
		return say.StepPythonPlot.In(language)
	case call.Name == "python":
		return say.StepPython.In(language)
	case call.Name == "shell" && a.Command != "":
		return say.StepShell.In(language, a.Command)
	case call.Name == "process" && a.Action == "kill":
		return say.StepKill.In(language)
	case call.Name == "process":
		return say.StepProcess.In(language)
	case call.Name == "search" && a.Query != "":
		return say.StepSearch.In(language, a.Query)
	case call.Name == "fetch" && a.URL != "":
		return say.StepRead.In(language, shortAddress(a.URL, language))
	case call.Name == "research" && a.Action == "read":
		return say.StepResults.In(language)
	case call.Name == "delegate":
		return cmp.Or(say.StepDelegate[strings.ToLower(a.Agent)], say.Verbatim).In(language, a.Goal)
	}
	if phrase, ok := plainSteps[call.Name]; ok {
		return phrase.In(language)
	}
	if phrase, ok := fileSteps[call.Name]; ok && a.Path != "" {
		return phrase.In(language, path.Base(a.Path))
	}
	return say.StepOther.In(language, call.Name)
}

// shortAddress leaves out what may be secret in a URL, and what says nothing.
func shortAddress(address string, language say.Language) string {
	u, err := url.Parse(address)
	if err != nil {
		return say.StepPage.In(language)
	}
	return strings.TrimSuffix(strings.TrimPrefix(u.Host, "www.")+u.Path, "/")
}
