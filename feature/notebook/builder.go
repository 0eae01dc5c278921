package notebook

import (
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
	"deckhand/internal/say"
	"deckhand/store"
)

// maxPictures bounds the bytes of the charts in a notebook, which must itself fit every chat.
const maxPictures = 15 << 20

var pictureTypes = map[string]string{".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg"}

// builder makes the cells that tell a conversation. It holds what all of a
// conversation's logs share: one folder, one sandbox and one kernel at a time.
type builder struct {
	language say.Language
	views    *agent.Views
	cells    []cell
	uploads  []input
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
func (b *builder) addLog(log Log) (err error) {
	made := b.callsByUpdate(log.Events)
	for i, event := range log.Events {
		switch {
		case event.Message != nil:
			b.addMessage(log, event.Message)
		case event.End != nil:
			err = errors.Join(err, b.addJobs(log, i, log.Events[:i]))
			b.addEnd(log, event.End, log.Events[:i])
		default:
			if result := event.Result; result != nil && result.Order != nil && result.Order.Action == store.JobClose {
				err = errors.Join(err, b.addJobs(log, i, log.Events[i:i+1]))
			}
			b.addWork(log, i, made)
		}
	}
	if len(history.Unfinished(log.Events)) > 0 {
		b.text(notebookStillRunning.In(b.language))
	}
	return err
}

// callsByUpdate finds the call to which each result belongs.
func (b *builder) callsByUpdate(events []store.Event) map[*store.Event]store.Call {
	made := map[*store.Event]store.Call{}
	for _, call := range history.ToolCalls(events) {
		// One that had to be approved stands twice: as the question, and where it took effect.
		for i, update := range call.Updates {
			if result := update.Result; result != nil && (i == 0 || call.Updates[0].Result.Question != nil && b.isShownAfterApproval(call.Call, result)) {
				made[update] = call.Call
			}
		}
	}
	return made
}

// isShownAfterApproval reports whether a call's result reached a sandbox, or has a cell of its tool's own making.
func (b *builder) isShownAfterApproval(call store.Call, result *store.Result) bool {
	return result.Box != "" || result.Status == store.StatusOK && b.views.Cell(call, agent.Step{Result: result, Language: b.language}) != agent.Cell{}
}

// addWork adds any agent's reply or result.
func (b *builder) addWork(log Log, i int, made map[*store.Event]store.Call) {
	reply, result := log.Events[i].Reply, log.Events[i].Result
	if reply != nil && len(reply.Calls) > 0 && strings.TrimSpace(reply.Text) != "" {
		b.text(prose(reply.Text))
	}
	if result == nil {
		return
	}
	if call, isStep := made[&log.Events[i]]; isStep && result.Order == nil {
		b.addStep(b.newStep(call, log.Events[i:]))
	}
	b.addSaved(log, result.Saved)
	b.addDelivered(log, result.Sent)
}

// addSaved replays what came from the web as it was then, so that a rerun needs no network and gets the same figures.
func (b *builder) addSaved(log Log, files []store.File) {
	var calls []string
	for _, file := range slices.DeleteFunc(slices.Clone(files), func(file store.File) bool { return file.Replaces }) {
		stored := file
		stored.Name = path.Join("saved", fmt.Sprintf("%.8s", file.Blob), path.Base(file.Name))
		if saved := (input{stored, log.Path(file)}); !slices.ContainsFunc(b.uploads, func(had input) bool { return had.Name == saved.Name }) {
			b.uploads = append(b.uploads, saved)
		}
		calls = append(calls, replay.Call("upload", replay.Literal(file.Name), "kept_as="+replay.Literal(stored.Name)))
	}
	if len(calls) > 0 {
		b.code(strings.Join(calls, "\n"), "")
	}
}

func (b *builder) finish() {
	if b.usedShell {
		b.code(replay.Call("stop_programs")+"  "+commentLeftRunning.In(b.language), "")
	}
}

func (b *builder) text(paragraphs ...string) {
	paragraphs = slices.DeleteFunc(paragraphs, func(paragraph string) bool { return paragraph == "" })
	b.cells = append(b.cells, cell{source: strings.Join(paragraphs, "\n\n")})
}

func (b *builder) code(source, output string) {
	b.cells = append(b.cells, cell{isCode: true, source: source, output: output})
}

func (b *builder) addMessage(log Log, message *store.Message) {
	heading := notebookYou
	if message.Answers != "" {
		heading = notebookYouAnswered
	}
	b.text(heading.In(b.language), prose(message.Text))
	// An upload arrives here and not at the start, since a step before it may have used its name.
	var calls []string
	for _, upload := range message.Uploads {
		b.uploads = append(b.uploads, input{upload, log.Path(upload)})
		calls = append(calls, replay.Call("upload", replay.Literal(upload.Name)))
	}
	if len(calls) > 0 {
		b.code(strings.Join(calls, "\n"), "")
	}
}

func (b *builder) addEnd(log Log, end *store.End, earlier []store.Event) {
	if answer := wholeAnswer(end, earlier); answer != "" {
		b.text("## Deckhand", prose(answer))
	}
	if end.Outcome != store.Answered {
		b.text(notebookUnfinished.In(b.language, jobs.WhyUnfinished(end.Outcome)))
	}
	b.addDelivered(log, end.Files)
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
func (b *builder) addDelivered(log Log, files []store.File) {
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
		at, drawn := b.drawn[file.Source]
		chart := picture{pictureTypes[strings.ToLower(path.Ext(file.Name))], log.Path(file)}
		if !drawn || chart.mediaType == "" || b.pictureBytes+file.Size > maxPictures || slices.Contains(b.cells[at].pictures, chart) {
			continue
		}
		if _, err := os.Stat(chart.path); err == nil {
			b.cells[at].pictures, b.pictureBytes = append(b.cells[at].pictures, chart), b.pictureBytes+file.Size
		}
	}
	if len(names) > 0 {
		b.text(notebookSent.In(b.language, plainList(names)))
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
		b.code(commentNewSandbox.In(b.language)+"\n"+replay.Call("stop_programs")+"\n"+replay.Call("restart_python"), "")
		b.kernel = ""
	case s.InKernel && b.kernel != "" && s.Kernel != "" && s.Kernel != b.kernel:
		b.code(commentNewPython.In(b.language)+"\n"+replay.Call("restart_python"), "")
	}
	if s.Box != "" {
		b.box = s.Box
	}
	if s.InKernel && s.Kernel != "" {
		b.kernel = s.Kernel
	}
}
