package history

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"deckhand/store"
)

const (
	foldedNotice  = "The tool calls that you made here, and their results, are now in %s."
	chartsNotice  = "The charts that were shown are in %s."
	foldedPicture = "The picture is no longer shown. Use read_file to see it again."
)

// Fold takes the steps of some finished tasks out of the model's view. The file has them whole.
func Fold(tasks []store.Event, whole store.File) store.Event {
	return store.Event{Replacement: &store.Replacement{From: tasks[0].Seq, To: tasks[len(tasks)-1].Seq, Folded: true, Saved: []store.File{whole}}}
}

// Folded returns the Seq up to which a view's steps have been folded away or summarised.
func Folded(view []store.Event) (through uint64) {
	for _, event := range view {
		if swap := event.Replacement; swap != nil && (swap.Folded || swap.Summary) {
			through = max(through, swap.To)
		}
	}
	return through
}

// ChartsLine names the last few pictures that some steps showed and did not save, since no answer has their paths.
func ChartsLine(steps []store.Event) string {
	const most = 5
	var paths []string
	for _, event := range steps {
		if event.Result == nil {
			continue
		}
		for _, figure := range event.Result.Figures {
			// Such a picture is in a hidden folder of the conversation's own.
			if name := fmt.Sprintf("%.100q", path.Join(path.Base(path.Dir(figure.Shown)), path.Base(figure.Shown))); figure.Shown != "" && len(figure.Saved) == 0 && !slices.Contains(paths, name) {
				paths = append(paths, name)
			}
		}
	}
	if len(paths) == 0 {
		return ""
	}
	return fmt.Sprintf(chartsNotice, WithoutImpostors(strings.Join(paths[max(0, len(paths)-most):], ", ")))
}

// fold leaves of some tasks what was said in the chat, the profiles and the notices, and in each task a line that names the file.
func fold(tasks []store.Event, file string) {
	var hasLine bool
	for i, event := range tasks {
		left := store.Event{Seq: event.Seq, At: event.At}
		switch reply, result, message, notice := event.Reply, event.Result, event.Message, event.Notice; {
		case reply != nil && len(reply.Calls) == 0:
			left.Reply = &store.Reply{Text: reply.Text} // without its reasoning, which was of a history that is gone
		case reply != nil:
			if !hasLine {
				length := slices.IndexFunc(tasks[i:], func(e store.Event) bool { return e.End != nil })
				left.Notice, hasLine = &store.Notice{Text: Lines(fmt.Sprintf(foldedNotice, file), ChartsLine(tasks[i:][:max(0, length)]))}, true
			}
		case result != nil:
			if result.Question != nil {
				left.Result = &store.Result{Status: store.StatusPending, Question: result.Question}
			}
		case message != nil && message.Answers != "":
			if !message.Decision.Approves() { // a yes held only for its own task
				left.Message = new(*message)
				left.Message.Answers = AsidePrefix
			}
		case notice != nil && (notice.Kind == store.NoticeWords || notice.Kind == store.NoticeRepeating): // which are about a call
			if notice.Post != "" {
				left.Reply = &store.Reply{Text: notice.Post}
			}
		case event.Profile != nil && len(event.Profile.Images) > 0:
			left.Profile = &store.Profile{Name: event.Profile.Name, Text: Lines(event.Profile.Text, foldedPicture), Notes: event.Profile.Notes}
		default:
			left, hasLine = event, hasLine && event.End == nil
		}
		tasks[i] = left
	}
}
