package notebook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// These read the notes that the tools add to an output.
var (
	exitStatus    = regexp.MustCompile(`(?m)^Exit status (\d+)\.$`)
	processState  = regexp.MustCompile(`(?m)^Process (\d+) (is running|has ended|was killed)\.$`)
	notesForModel = regexp.MustCompile(`(?m)^(?:\[Figure (?:saved|shown).*\]|\(no output\)|The cell failed\. .*)$\n?`)
)

// step is a tool call and what came of it.
type step struct {
	*store.Result
	tool      string
	arguments map[string]any
	// pause is the time from its result to the model's next reply, in which a background program went on.
	pause time.Duration
}

// newStep takes the events from a call's result on.
func newStep(call store.Call, events []store.Event) step {
	s := step{Result: events[0].Result, tool: call.Name}
	_ = json.Unmarshal([]byte(call.Arguments), &s.arguments) // if they are not JSON, the result says so
	if next := slices.IndexFunc(events, func(event store.Event) bool { return event.Reply != nil }); next >= 0 {
		s.pause = events[next].At.Sub(events[0].At)
	}
	return s
}

// argument returns any value as text, since the tools take a number or a boolean in quotes too.
func (s step) argument(name string) string {
	if s.arguments[name] == nil {
		return ""
	}
	return fmt.Sprint(s.arguments[name])
}

func (s step) output() string {
	return strings.TrimRight(notesForModel.ReplaceAllString(s.Text, ""), "\n")
}

// note returns the groups of the last note of a kind, since a program may have printed one like it.
func (s step) note(kind *regexp.Regexp) []string {
	if all := kind.FindAllStringSubmatch(s.Text, -1); all != nil {
		return all[len(all)-1][1:]
	}
	return nil
}

// addStep adds a call's cells.
func (b *builder) addStep(s step) {
	b.noteRestart(s)
	if s.Question != nil {
		b.addQuestion(s.Question)
		return
	}
	if s.Status != store.StatusOK {
		b.addUnfinished(s)
		return
	}
	if title := s.argument("title"); title != "" {
		b.text("### " + plain(title))
	}
	name := s.argument("path")
	switch s.tool {
	case "python":
		b.code(s.argument("code"), s.output())
		b.noteFigures(s.Figures)
	case "shell", "process":
		b.code(b.programCode(s), s.output())
	case "write_file":
		b.code(replayCall("write_file", literal(name), literal(s.argument("content"))), "")
	case "edit_file":
		b.code(replayCall("edit_file", literal(name), "old="+literal(s.argument("old")), "new="+literal(s.argument("new"))), "")
	case "read_file":
		b.text(say.NotebookRead.In(b.language, plain(name)))
	case "fetch":
		b.text(say.NotebookFetched.In(b.language, plain(s.argument("url"))))
	case "send_file": // it changes nothing, and what it sent is listed next
	default:
		b.text(say.NotebookUsed.In(b.language, plain(s.tool)), fenced("text", cmp.Or(s.Brief, s.output())))
	}
}

func (b *builder) addQuestion(question *store.Question) {
	b.text(say.NotebookAsked.In(b.language), prose(question.Text))
	if len(question.Options) > 0 {
		b.text(say.NotebookOptions.In(b.language, plainList(question.Options)))
	}
}

var unfinishedHeadings = map[store.Status]say.Phrase{store.StatusFailed: say.NotebookStepFailed, store.StatusCancelled: say.NotebookStepCancelled}

// addUnfinished shows a step as text, and then reruns as much of it as is known to have taken effect.
func (b *builder) addUnfinished(s step) {
	var shown, again string
	switch s.tool {
	case "python":
		shown, again = fenced("python", s.argument("code")), partThatRan(s.argument("code"), s.Text)
	case "shell":
		shown = fenced("sh", s.argument("command"))
	}
	if (s.tool == "shell" || s.tool == "process") && s.Status == store.StatusFailed && s.note(exitStatus) != nil {
		again = b.programCode(s)
	}
	if s.Box == "" { // it never reached a sandbox
		again = ""
	}
	title := plain(cmp.Or(s.argument("title"), strings.TrimSpace(s.tool+" "+s.argument("path"))))
	heading := cmp.Or(unfinishedHeadings[s.Status], say.NotebookStepCut).In(b.language, title)
	b.text(heading, shown, say.NotebookEndedWith.In(b.language), fenced("text", s.output()))
	if again != "" {
		b.code(say.CommentPartThatRan.In(b.language)+"\n"+again, "")
		b.noteFigures(s.Figures)
	}
}

// programCode reruns a shell or process step.
func (b *builder) programCode(s step) string {
	const maxPause = 10 * time.Second
	b.usedShell = true
	state := s.note(processState)
	if s.tool == "shell" && (s.argument("background") != "true" || state == nil) {
		arguments := []string{literal(s.argument("command"))}
		if s.Status == store.StatusFailed {
			arguments = append(arguments, "status="+s.note(exitStatus)[0])
		}
		return replayCall("shell", arguments...)
	}
	if state == nil {
		return say.CommentProcess.In(b.language, trim.OneLine(s.argument("action")))
	}

	var calls []string
	id := state[0]
	if s.tool == "shell" {
		calls = append(calls, replayCall("background", id, literal(s.argument("command"))))
	} else if s.argument("action") == "write" {
		calls = append(calls, replayCall("type_into", id, literal(s.argument("input"))))
	}
	switch state[1] {
	case "was killed":
		calls = append(calls, replayCall("kill", id))
	case "has ended":
		calls = append(calls, replayCall("wait", id))
	default:
		calls = append(calls, replayCall("wait", id, fmt.Sprintf("seconds=%.0f", min(s.pause+2*time.Second, maxPause).Seconds())))
	}
	return strings.Join(calls, "\n")
}
