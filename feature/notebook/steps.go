package notebook

import (
	"cmp"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/internal/say"
	"deckhand/store"
)

// step is a tool call, what came of it, and how its tool shows it.
type step struct {
	agent.Step
	agent.Cell
	call store.Call
}

// newStep takes the events from a call's result on.
func (b *builder) newStep(call store.Call, events []store.Event) step {
	s := step{Step: agent.Step{Result: events[0].Result, Language: b.language}, call: call}
	if next := slices.IndexFunc(events, func(event store.Event) bool { return event.Reply != nil }); next >= 0 {
		s.Pause = events[next].At.Sub(events[0].At)
	}
	s.Cell = b.views.Cell(call, s.Step)
	return s
}

func (s step) output() string { return strings.TrimRight(s.Text, "\n") }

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
	if title := agent.Title(s.call); title != "" {
		b.text("### " + plain(title))
	}
	switch {
	case s.ShowsOutput:
		b.rerun(s, s.Code, s.output())
	case s.Code != "":
		b.rerun(s, s.Code, "")
	case !s.Note.IsZero():
		b.text(s.Note.In(b.language, plain(s.Subject)))
	case !s.Silent:
		b.text(notebookUsed.In(b.language, plain(s.call.Name)), fenced("text", cmp.Or(s.Brief, s.output())))
	}
}

func (b *builder) rerun(s step, code, output string) {
	b.code(code, output)
	b.noteFigures(s.Figures)
	b.usedShell = b.usedShell || s.StartsPrograms
}

func (b *builder) addQuestion(question *store.Question) {
	b.text(notebookAsked.In(b.language), prose(question.Text))
	if len(question.Options) > 0 {
		b.text(notebookOptions.In(b.language, plainList(question.Options)))
	}
}

var unfinishedHeadings = map[store.Status]say.Phrase{store.StatusFailed: notebookStepFailed, store.StatusCancelled: notebookStepCancelled}

// addUnfinished shows a step as text, and then reruns as much of it as is known to have taken effect.
func (b *builder) addUnfinished(s step) {
	var shown string
	if s.Source.Language != "" {
		shown = fenced(s.Source.Language, s.Source.Text)
	}
	title := plain(cmp.Or(agent.Title(s.call), strings.TrimSpace(s.call.Name+" "+s.Subject)))
	heading := cmp.Or(unfinishedHeadings[s.Status], notebookStepCut).In(b.language, title)
	b.text(heading, shown, notebookEndedWith.In(b.language), fenced("text", s.output()))
	if s.Code != "" && s.Box != "" { // or else it never reached a sandbox
		b.rerun(s, commentPartThatRan.In(b.language)+"\n"+s.Code, "")
	}
}
