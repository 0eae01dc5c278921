package outbox

import (
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

// replyFile is the name under which a text goes that cannot be posted.
const replyFile = "reply.txt"

// tryResult is what came of one try at an entry of the outbox.
type tryResult struct {
	// out is the entry, with what the try has learnt about it.
	out     store.Outgoing
	failure error
	// id is the platform's for the message, if a text went as one.
	id string
	// last is set unless the entry is a text with more parts to come.
	last bool
	// leftDraft is set if a text went as a new message, and not in its draft's place.
	leftDraft bool
	// justTold is set if the notice about it has just got through, and givenUp if it is not to be tried again.
	justTold, givenUp bool
}

// record leaves in the outbox what remains to be done about the entry.
func (r tryResult) record(tx *store.Tx) error {
	out := r.out
	if !tx.Outbox().Has(out) { // its person was erased meanwhile
		return nil
	}
	if r.failure != nil && !chat.IsRefusal(r.failure) && !r.givenUp {
		if !chat.IsThrottled(r.failure) {
			out.Failures++
		}
		out.NotBefore = time.Now().Add(r.pause())
		return tx.Outbox().Put(out)
	}
	if chat.IsUnreachable(r.failure) {
		return tx.Outbox().Delete(out)
	}
	if r.failure != nil && out.File != nil { // the reason takes the file's place in the queue
		reason := followUp(out, sendRefused.In(out.Language, markup.Escape(out.File.Name), r.reason()))
		reason.Seq, reason.At = out.Seq, out.At
		return tx.Outbox().Put(reason)
	}
	for _, next := range r.followUps() {
		if err := tx.Outbox().Put(next); err != nil {
			return err
		}
	}
	if r.last {
		return tx.Outbox().Delete(out)
	}
	// A part that failed does not take the rest with it, and what was done about it covers them too.
	out.PartsSent, out.Failures, out.Strikes, out.Unsure = out.PartsSent+1, 0, 0, false
	out.Apology, out.Attached = out.Apology || chat.IsRefusal(r.failure), out.Attached || r.givenUp
	if !out.Attached {
		out.Told = time.Time{}
	}
	return tx.Outbox().Put(out)
}

// pause is how long the entry waits for its next try.
func (r tryResult) pause() time.Duration {
	failures := r.out.Failures + 1
	if r.out.Strikes > 0 { // the platform is up, whatever outage came before
		failures = r.out.Strikes
	}
	wait, _ := chat.RetryIn(r.failure, failures)
	switch {
	case r.out.Markdown != "" && r.justTold:
		return 0
	case r.out.Markdown == "" && !r.out.Told.IsZero():
		return max(wait, min(time.Since(r.out.Told)/10, time.Hour))
	}
	return wait
}

// followUps returns the entries that make up for a part of a text that did not go as it should.
func (r tryResult) followUps() (entries []store.Outgoing) {
	out := r.out
	if out.Delete != "" && chat.IsRefusal(r.failure) && out.Told.IsZero() {
		return []store.Outgoing{followUp(out, notDeleted.In(out.Language))}
	}
	if out.File != nil && len(out.Buttons) > 0 {
		return []store.Outgoing{buttonsOf(out)}
	}
	if out.Markdown == "" {
		return nil
	}
	if r.leftDraft || r.givenUp && replacesDraft(out) {
		removal := followUp(out, "")
		removal.Draft = out.Draft
		entries = append(entries, removal)
	}
	if chat.IsRefusal(r.failure) && !out.Apology && !out.Attached {
		entries = append(entries, followUp(out, textRefused.In(out.Language, r.reason())))
	}
	if r.givenUp && !out.Attached {
		entries = append(entries, asFile(out))
	}
	if chat.IsRefusal(r.failure) && !out.Attached && r.last && len(out.Buttons) > 0 {
		entries = append(entries, buttonsOf(out))
	}
	return entries
}

// buttonsOf returns a message for the buttons of a question that was refused, or has arrived as a file.
func buttonsOf(question store.Outgoing) store.Outgoing {
	out := followUp(question, answerHere.In(question.Language))
	out.Buttons, out.Question, out.Attached = question.Buttons, question.Question, true
	return out
}

// followUp returns a new entry of the same task. If the platform refuses that too, nobody is told again.
func followUp(to store.Outgoing, markdown string) store.Outgoing {
	return store.Outgoing{
		Thread: to.Thread, Conversation: to.Conversation, Person: to.Person, Task: to.Task, ReplyTo: to.ReplyTo,
		Language: to.Language, Markdown: markdown, Apology: true,
	}
}

// asFile returns a file with the whole of a text, and the options if it is a question.
func asFile(text store.Outgoing) store.Outgoing {
	out := followUp(text, "")
	out.Content, out.Question, out.Buttons = text.Markdown+"\n", text.Question, text.Buttons
	for _, button := range text.Buttons {
		out.Content += "\n- " + button.Label
	}
	out.File = &store.File{Name: replyFile, Size: int64(len(out.Content))}
	return out
}

// reason puts the failure into Markdown.
func (r tryResult) reason() string {
	if r.givenUp {
		return fileGivenUp.In(r.out.Language)
	}
	return chat.ReasonIn(r.out.Language, r.failure)
}

// These are Markdown, about a post that cannot be sent.
var (
	sendRefused = say.New("I couldn't send **%s**. %s", "我没能发出 **%s** 这个文件。%s")
	textRefused = say.New("I couldn't post part of my reply. %s Ask me to send it as a file.", "我的回复有一部分没能发出。%s 可以让我改用文件发送。")
	fileLost    = say.New("My copy of it is gone. Ask me to send it again.", "我这里的副本已经不在了，可以让我再发一次。")
)
