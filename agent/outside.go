package agent

import (
	"slices"

	"deckhand/agent/history"
	"deckhand/store"
)

// HasReadOutsideText reports whether the model, when it made the current call, may have been shown words that are neither the
// person's nor the program's: a page, a file, code's output or someone else's message. It goes by the agent's whole log,
// since earlier tasks stay in the model's context, and a summary may repeat them.
func (e *ToolEnv) HasReadOutsideText() bool {
	if has := e.hasOutsideText(e.Events()); has || store.Outlined(e.Events()) == 0 {
		return has
	}
	whole, err := e.WholeLog()
	return err != nil || e.hasOutsideText(whole)
}

func (e *ToolEnv) hasOutsideText(log []store.Event) bool {
	_, unseen := history.LastStep(log)
	seen := log[:len(log)-len(unseen)]
	return slices.ContainsFunc(seen, bringsOutsideText) || slices.ContainsFunc(history.Calls(seen), func(call *history.Call) bool {
		// Any tool counts unless it is known to find nothing out.
		return len(call.Updates) > 0 && !onlyForPerson([]store.Call{call.Call}, e.loop.kind.Tools)
	})
}

func bringsOutsideText(event store.Event) bool {
	switch message := event.Message; {
	case message != nil:
		// One that the person did not write, and that answers nothing, was worded in another conversation: a schedule's task, or a retelling.
		return len(message.Uploads) > 0 || message.Quoted != "" || !history.IsOwnWords(event) && message.Answers == ""
	case event.Notice != nil:
		return event.Notice.Kind == store.NoticeUpload // which has the file's name
	}
	return event.Result != nil && event.Result.Box != ""
}
