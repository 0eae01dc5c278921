package notebook

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/feature/notebook/replay"
	"deckhand/internal/markdown"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// maxPictures bounds the bytes of the charts in a notebook, which must itself fit every chat.
const maxPictures = 15 << 20

var pictureTypes = map[string]string{".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg"}

// builder makes the cells that tell a conversation. It holds what all of a
// conversation's logs share: one folder, one sandbox and one kernel at a time.
type builder struct {
	Log
	cells   []cell
	uploads []input
	// box and kernel are those that the steps so far have used.
	box, kernel string
	usedShell   bool
	// drawn says, for each chart's path in the sandbox, which cell last wrote it.
	drawn        map[string]int
	pictureBytes int64
	// told holds the sub-agents' logs that have been added.
	told map[string]bool
}

// addLog adds a conversation's events in the order in which they took effect, so a
// step stands where its result does. Replacements are for the model alone.
func (b *builder) addLog() (err error) {
	made := b.callsByUpdate(b.Events)
	for i, event := range b.Events {
		switch {
		case event.Message != nil:
			b.addMessage(event.Message)
		case event.End != nil:
			err = errors.Join(err, b.addJobs(i, b.Events[:i]))
			b.addEnd(event.End, b.Events[:i])
		default:
			if result := event.Result; result != nil && result.Order != nil && result.Order.Action == store.JobClose {
				err = errors.Join(err, b.addJobs(i, b.Events[i:i+1]))
			}
			b.addWork(b.Events[i:], made)
		}
	}
	if len(history.Unfinished(b.Events)) > 0 {
		b.text(notebookStillRunning.In(b.Language))
	}
	if b.usedShell {
		b.code(replay.Call("stop_programs")+"  "+commentLeftRunning.In(b.Language), "")
	}
	return err
}

// callsByUpdate finds the call to which each result belongs.
func (b *builder) callsByUpdate(events []store.Event) map[*store.Event]store.Call {
	made := map[*store.Event]store.Call{}
	for _, call := range history.ToolCalls(events) {
		// One that had to be approved stands twice: as the question, and where it took effect.
		for i, update := range call.Updates {
			result := update.Result
			if result != nil && (i == 0 || call.Updates[0].Result.Question != nil && b.isShownAfterApproval(call.Call, result)) {
				made[update] = call.Call
			}
			if result != nil && result.Ran != "" { // it took effect here, whatever the answer
				break
			}
		}
	}
	return made
}

// isShownAfterApproval reports whether a call's result reached a sandbox, or has a cell of its tool's own making.
func (b *builder) isShownAfterApproval(call store.Call, result *store.Result) bool {
	return result.Box != "" || result.Status == store.StatusOK && b.Views.Cell(call, agent.Step{Result: result, Language: b.Language}) != agent.Cell{}
}

// addWork adds the first of any agent's events, if that is a reply or a result.
func (b *builder) addWork(events []store.Event, made map[*store.Event]store.Call) {
	reply, result := events[0].Reply, events[0].Result
	if reply != nil && len(reply.Calls) > 0 && strings.TrimSpace(reply.Text) != "" {
		b.text(prose(reply.Text))
	}
	if result == nil {
		return
	}
	if call, isStep := made[&events[0]]; isStep && result.Order == nil {
		if result.Ran != "" {
			work := *result
			work.Status, work.Question = result.Ran, nil
			b.addStep(b.newStep(call, &work, events))
		}
		b.addStep(b.newStep(call, result, events))
	}
	b.addSaved(result.Saved)
	b.addDelivered(result.Sent)
}

// addSaved replays what came from the web as it was then, so that a rerun needs no network and gets the same figures.
func (b *builder) addSaved(files []store.File) {
	var calls []string
	for _, file := range slices.DeleteFunc(slices.Clone(files), func(file store.File) bool { return file.Replaces }) {
		stored := file
		stored.Name = path.Join("saved", fmt.Sprintf("%.8s", file.Blob), path.Base(file.Name))
		if saved := (input{stored, b.Path(file)}); !slices.ContainsFunc(b.uploads, func(had input) bool { return had.Name == saved.Name }) {
			b.uploads = append(b.uploads, saved)
		}
		calls = append(calls, replay.Call("upload", replay.Literal(file.Name), "kept_as="+replay.Literal(stored.Name)))
	}
	b.calls(calls...)
}

func (b *builder) text(paragraphs ...string) {
	paragraphs = slices.DeleteFunc(paragraphs, func(paragraph string) bool { return paragraph == "" })
	b.cells = append(b.cells, cell{source: strings.Join(paragraphs, "\n\n")})
}

func (b *builder) code(source, output string) {
	b.cells = append(b.cells, cell{isCode: true, source: source, output: output})
}

// calls adds a cell of the notebook's own lines of Python, unless there are none.
func (b *builder) calls(lines ...string) {
	if len(lines) > 0 {
		b.code(strings.Join(lines, "\n"), "")
	}
}

func (b *builder) addMessage(message *store.Message) {
	heading := notebookYou
	if message.Answers != "" {
		heading = notebookYouAnswered
	}
	b.text(heading.In(b.Language), prose(message.Text))
	// An upload arrives here and not at the start, since a step before it may have used its name.
	var calls []string
	for _, upload := range message.Uploads {
		b.uploads = append(b.uploads, input{upload, b.Path(upload)})
		calls = append(calls, replay.Call("upload", replay.Literal(upload.Name)))
	}
	b.calls(calls...)
}

func (b *builder) addEnd(end *store.End, earlier []store.Event) {
	if answer := wholeAnswer(end, earlier); answer != "" {
		b.text("## Deckhand", prose(answer))
	}
	if end.Outcome != store.Answered {
		b.text(notebookUnfinished.In(b.Language, jobs.WhyUnfinished(end.Outcome)))
	}
	b.addDelivered(end.Files)
}

// wholeAnswer looks behind the summary that a chat got in place of a long answer.
func wholeAnswer(end *store.End, earlier []store.Event) string {
	answer := end.Text
	for _, event := range slices.Backward(earlier) {
		if !end.Summarised || event.Message != nil || event.Result != nil {
			break
		}
		if event.Reply != nil && len(event.Reply.Text) > len(answer) {
			answer = event.Reply.Text
		}
	}
	return answer
}

// addDelivered names the files that the person was sent, and shows each chart under the cell that drew it.
func (b *builder) addDelivered(files []store.File) {
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
		at, drawn := b.drawn[file.Source]
		chart := picture{pictureTypes[strings.ToLower(path.Ext(file.Name))], b.Path(file)}
		if !drawn || chart.mediaType == "" || b.pictureBytes+file.Size > maxPictures || slices.Contains(b.cells[at].pictures, chart) {
			continue
		}
		if _, err := os.Stat(chart.path); err == nil {
			b.cells[at].pictures, b.pictureBytes = append(b.cells[at].pictures, chart), b.pictureBytes+file.Size
		}
	}
	if len(names) > 0 {
		b.text(notebookSent.In(b.Language, plainList(names)))
	}
}

// noteFigures credits a step's charts to the latest cell.
func (b *builder) noteFigures(figures []store.Figure) {
	for _, figure := range figures {
		for _, name := range append(slices.Clone(figure.Saved), figure.Shown) {
			if name != "" { // or every picture that has no source would be taken for this one
				b.drawn[name] = len(b.cells) - 1
			}
		}
	}
}

// noteRestart drops what the conversation had lost by the time of a step.
func (b *builder) noteRestart(s step) {
	switch {
	case b.box != "" && s.Box != "" && s.Box != b.box && (b.kernel != "" || b.usedShell):
		b.calls(commentNewSandbox.In(b.Language), replay.Call("stop_programs"), replay.Call("restart_python"))
		b.kernel = ""
	case s.InKernel && b.kernel != "" && s.Kernel != "" && s.Kernel != b.kernel:
		b.calls(commentNewPython.In(b.Language), replay.Call("restart_python"))
	}
	b.box = cmp.Or(s.Box, b.box)
	if s.InKernel && s.Kernel != "" {
		b.kernel = s.Kernel
	}
}

// step is a tool call, what came of it, and how its tool shows it.
type step struct {
	agent.Step
	agent.Cell
	call store.Call
}

// newStep takes the events from a call's result on.
func (b *builder) newStep(call store.Call, result *store.Result, events []store.Event) step {
	s := step{Step: agent.Step{Result: result, Language: b.Language}, call: call}
	if next := slices.IndexFunc(events, func(event store.Event) bool { return event.Reply != nil }); next >= 0 {
		s.Pause = events[next].At.Sub(events[0].At)
	}
	s.Cell = b.Views.Cell(call, s.Step)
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
	case !s.Note.IsZero() && s.Source.Text != "":
		b.text(s.Note.In(b.Language, plain(s.Subject)), markdown.Fenced(s.Source.Language, s.Source.Text), markdown.Fenced("text", history.Unquoted(s.output())))
	case !s.Note.IsZero():
		b.text(s.Note.In(b.Language, plain(s.Subject)))
	case !s.Silent:
		b.text(notebookUsed.In(b.Language, plain(s.call.Name)), markdown.Fenced("text", cmp.Or(s.Brief, s.output())))
	}
}

func (b *builder) rerun(s step, code, output string) {
	if strings.Contains(code, sandbox.ServiceDomain) {
		b.text(notebookConnection.In(b.Language))
	}
	b.code(code, output)
	b.noteFigures(s.Figures)
	b.usedShell = b.usedShell || s.StartsPrograms
}

func (b *builder) addQuestion(question *store.Question) {
	b.text(notebookAsked.In(b.Language), prose(question.Text))
	if len(question.Options) > 0 {
		b.text(notebookOptions.In(b.Language, plainList(question.Options)))
	}
}

var unfinishedHeadings = map[store.Status]say.Phrase{store.StatusFailed: notebookStepFailed, store.StatusCancelled: notebookStepCancelled}

// addUnfinished shows a step as text, and then reruns as much of it as is known to have taken effect.
func (b *builder) addUnfinished(s step) {
	var shown string
	if s.Source.Language != "" {
		shown = markdown.Fenced(s.Source.Language, s.Source.Text)
	}
	title := plain(cmp.Or(agent.Title(s.call), strings.TrimSpace(s.call.Name+" "+s.Subject)))
	heading := cmp.Or(unfinishedHeadings[s.Status], notebookStepCut).In(b.Language, title)
	b.text(heading, shown, notebookEndedWith.In(b.Language), markdown.Fenced("text", s.output()))
	if s.Code != "" && s.Box != "" { // or else it never reached a sandbox
		b.rerun(s, commentPartThatRan.In(b.Language)+"\n"+s.Code, "")
	}
}
