package bot

import (
	"context"
	"errors"

	"deckhand/agent/history"
	"deckhand/bot/command"
	"deckhand/bot/intake"
	"deckhand/bot/progress"
	"deckhand/internal/say"
	"deckhand/store"
)

// Extension is what a feature gives the bot. Any field may be left out. A hook that is given
// a transaction commits with what it hears of, so it does no I/O and may be run more than once.
type Extension struct {
	Commands []command.Command
	// OnStart is called once, before any task or command runs.
	OnStart func(*Host)
	// WorkFor is asked before a message in a shared chat begins a task. If it names a piece of work, the task runs in the person's conversation there.
	WorkFor func(tx *store.Tx, in store.Inbound) string
	// Brings returns the files that the feature itself puts in a conversation's folder. A file in the chat with the same name and size is not downloaded.
	Brings func(tx *store.Tx, to *store.Conversation) []store.File
	// OnMessage is called when a message enters a conversation's log. Asked is the request for approval that it answers, if any.
	OnMessage func(tx *store.Tx, in *store.Conversation, message *store.Message, asked *store.Approval) error
	// OnRating is called when a person puts a thumb on an answer of theirs, or takes one off.
	OnRating func(tx *store.Tx, rating intake.Rating) error
	// OnDeny is called when an admin shuts a person out.
	OnDeny func(tx *store.Tx, person store.Person) error
	// OnForget is called when a person is erased. Records whose keys begin with their id are removed by the store, and need no hook.
	OnForget func(tx *store.Tx, person store.Person) error
	// OnTaskEnd is called when a conversation's task has ended, however it did, and before the person hears of that.
	OnTaskEnd func(conversation string)
	// Keeps spares an idle conversation from pruning, and has its successor go on in the same folder.
	Keeps store.Keeper
	// OnPrune is called after each pruning, to remove what has gone out of use with it.
	OnPrune func(ctx context.Context) error
	// OnReplace is called when a conversation is given up for its age or for damage. The successor's id is empty if it has none.
	OnReplace func(tx *store.Tx, old *store.Conversation, successor string) error
	// Tasks is for a feature that begins tasks by itself. It is called once, as the bot starts.
	Tasks func(*Host) TaskSource

	// Erased names what the feature keeps of a person, for the list that forget shows before it erases them.
	Erased say.Phrase
	// AtForget and AtDeny are Markdown that says what becomes of things that the person has shared with others.
	// The first follows the question that forget asks, and the second the answer to deny.
	AtForget, AtDeny say.Phrase
	// Progress is the card's line for a job of workers. Its values are how many nodes are done, and how many there are.
	Progress say.Phrase
	// Parked is the Markdown for such a job that has halted. Its values are how many nodes are left, and the reason.
	Parked say.Phrase
	// Outcomes explains those that only this feature causes.
	Outcomes map[store.Outcome]progress.Explanation
}

// TaskSource begins tasks that no message asked for. It keeps no queue of them: it wakes a seat's
// loop, which asks for the task once it has nothing else to do. So no task overtakes a message.
type TaskSource interface {
	// Kind is that of the payloads which it gives to [Host.OpenTask].
	Kind() string
	// Run calls [Host.Wake] for each seat at which something falls due, until ctx ends.
	Run(ctx context.Context)
	// OpenDue is called by an idle seat's loop, and may call [Host.OpenTask]. It reports whether the loop should look again.
	OpenDue(seat store.Seat) (more bool, err error)
	// Preempts is called by a seat's loop whose task waits for an answer. If it returns a notice for the model, that task ends as [store.Unanswered].
	Preempts(waiting store.Task) *store.Notice
	// Announcement is Markdown that is posted before one of its tasks begins. If nothing gets to the thread, the task ends as [store.Unreachable].
	// That of a quiet task heads its first post instead.
	Announcement(task store.Task) string
	// FirstEvents stand in the log where a person's message would.
	FirstEvents(task store.Task, in *store.Conversation) []store.Event
	// Ended is called in the transaction that closes one of its tasks.
	Ended(tx *store.Tx, task store.Task, in *store.Conversation, end *store.End) error
}

type extensions []Extension

// onMessages is given a log, and the events that are being added to it.
func (all extensions) onMessages(tx *store.Tx, in *store.Conversation, log, added []store.Event) (err error) {
	for _, event := range added {
		if event.Message == nil {
			continue
		}
		var asked *store.Approval
		if event.Message.Decision != "" {
			asked = history.OpenQuestion(log).Result.Question.Approval
		}
		for _, e := range all {
			if e.OnMessage != nil {
				err = errors.Join(err, e.OnMessage(tx, in, event.Message, asked))
			}
		}
	}
	return err
}

func (all extensions) onRating(tx *store.Tx, rating intake.Rating) (err error) {
	for _, e := range all {
		if e.OnRating != nil {
			err = errors.Join(err, e.OnRating(tx, rating))
		}
	}
	return err
}

func (all extensions) workFor(tx *store.Tx, in store.Inbound) (work string) {
	for _, e := range all {
		if e.WorkFor != nil && work == "" && !in.Thread.Private && in.Again == nil {
			work = e.WorkFor(tx, in)
		}
	}
	return work
}

func (all extensions) brings(tx *store.Tx, to *store.Conversation) (files []store.File) {
	for _, e := range all {
		if e.Brings != nil {
			files = append(files, e.Brings(tx, to)...)
		}
	}
	return files
}

func (all extensions) onDeny(tx *store.Tx, person store.Person) (err error) {
	for _, e := range all {
		if e.OnDeny != nil {
			err = errors.Join(err, e.OnDeny(tx, person))
		}
	}
	return err
}

func (all extensions) onForget(tx *store.Tx, person store.Person) (err error) {
	for _, e := range all {
		if e.OnForget != nil {
			err = errors.Join(err, e.OnForget(tx, person))
		}
	}
	return err
}

func (all extensions) onTaskEnd(conversation string) {
	for _, e := range all {
		if e.OnTaskEnd != nil {
			e.OnTaskEnd(conversation)
		}
	}
}

func (all extensions) onReplace(tx *store.Tx, old *store.Conversation, successor string) (err error) {
	for _, e := range all {
		if e.OnReplace != nil {
			err = errors.Join(err, e.OnReplace(tx, old, successor))
		}
	}
	return err
}

// remarks returns a paragraph for each extension that has the phrase which pick chooses, to follow another text.
func (all extensions) remarks(pick func(Extension) say.Phrase) (text say.Text) {
	for _, e := range all {
		if phrase := pick(e); !phrase.IsZero() {
			text = say.Wordless("%s\n\n%s").With(text, phrase)
		}
	}
	return text
}

// erased lists all that forget erases.
func (all extensions) erased() say.Text {
	list, last := erasedFirst.With(), erasedConversations
	for _, e := range all {
		if !e.Erased.IsZero() {
			list, last = listComma.With(list, last), e.Erased
		}
	}
	return listAnd.With(list, last)
}
