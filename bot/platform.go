package bot

import (
	"context"
	"fmt"
	"io"
	"time"

	"deckhand/bot/markup"
	"deckhand/store"
)

// Platform is one chat app. Its methods are called from many goroutines, must
// honour their context, and never put a token in an error.
//
// An error is retried with back-off unless it is a [*Refusal]; a [*Throttled]
// sets the wait.
type Platform interface {
	Traits() Traits
	// Render turns Markdown into parts that each fit one message.
	Render(markdown string) []markup.Part
	// Post sends one part, as plain text if its formatting is refused.
	Post(ctx context.Context, to store.Thread, part markup.Part, buttons []store.Button) error
	// Show posts a progress card, or edits it when id is set, and returns its id.
	Show(ctx context.Context, to store.Thread, id string, card Card) (string, error)
	// Upload sends the file at a local path under the given name.
	Upload(ctx context.Context, to store.Thread, name, path string) error
	// Download opens an attachment. The caller bounds what it reads.
	Download(ctx context.Context, file store.Attachment) (io.ReadCloser, error)
}

// Listener is a platform whose messages come over the network.
type Listener interface {
	Platform
	// Listen feeds the inbox until ctx ends, reconnecting by itself. It returns
	// early only for a fault that retrying cannot mend, such as a bad token.
	Listen(ctx context.Context, inbox Inbox) error
}

// Typist is a platform that can show, for a few seconds, that a reply is coming.
type Typist interface {
	Typing(ctx context.Context, to store.Thread) error
}

// Labeller is a platform that can hide a label in a message and find it again,
// so that a text or a card whose fate is unknown is not posted twice.
type Labeller interface {
	// Labelled returns the platform, with the label on whatever it posts.
	Labelled(label string) Platform
	// Find returns the id of the message with a label, or nothing. It was not posted before since.
	Find(ctx context.Context, in store.Thread, label string, since time.Time) (id string, err error)
}

// Caller is a platform on which the bot can write first.
type Caller interface {
	Direct(to store.Person) store.Thread
}

// Call is a kind of call to a platform, or a set of kinds.
type Call uint8

// The kinds of call.
const (
	CallPost Call = 1 << iota
	CallEdit
	CallUpload
	CallTyping
	CallRead
)

// Rate is one of a platform's limits: Burst calls at once, then one each Every.
type Rate struct {
	Calls Call
	Scope Scope
	Burst int
	Every time.Duration
}

// Scope says which calls share a [Rate].
type Scope int

// A call that is throttled always holds up its own chat.
const (
	EachChat Scope = iota
	AllChats
	// Method is like AllChats, and a call that is throttled holds up its like in every chat.
	Method
)

// Traits are the fixed facts about a platform.
type Traits struct {
	// Name is the prefix of its people and the Platform of its threads.
	Name string
	// EditInterval is the least time between two edits of a card. Zero means
	// that edits are free, so none is skipped.
	EditInterval time.Duration
	Rates        []Rate
	// MaxUpload is the size of the largest file that it takes from the bot.
	MaxUpload int64
	// MaxAnswer, if set, is the length in characters past which an answer goes as a summary and a file.
	MaxAnswer int
}

// Inbox is how a platform hands over what it hears. Its methods return once the
// matter is on disk; after an error the platform must not be acknowledged.
type Inbox interface {
	// Receive takes a message that is addressed to the bot. Repeats are ignored.
	Receive(ctx context.Context, message Incoming) error
	// Press takes a press of a button.
	Press(ctx context.Context, by store.Person, value string) (Pressed, error)
	// Follows reports whether the person already has a conversation in the thread.
	Follows(seat store.Seat) bool
	// Report records the connection's health: nil while messages can arrive.
	Report(platform string, problem error)
	// Paced makes a call of the adapter's own when its turn comes, and again whenever it is throttled.
	Paced(ctx context.Context, to store.Thread, call Call, request func() error) error
	// Heard is for a platform that keeps no messages for an absent bot. It returns the
	// latest time given to SetHeard, if any, and the threads in which the bot is spoken to.
	Heard(platform string) (until time.Time, threads []store.Thread, err error)
	// SetHeard records that no message from before a time is missing.
	SetHeard(platform string, until time.Time) error
}

// Incoming is a message from a person.
type Incoming struct {
	store.Seat
	// ID is unique within the chat, and the same for every copy of the message.
	ID string
	// Text is as the person wrote it, with the platform's escapes undone and the
	// bot's own name removed. A command keeps its slash.
	Text  string
	Files []store.Attachment
	// Member is set when the platform vouches for the person as a full member
	// of the team that installed the bot.
	Member bool
	// Album is set for one of several files, or pieces of a long text, that were sent together and arrive as a message each.
	Album bool
}

// Pressed is the outcome of a button press.
type Pressed struct {
	// Notice, if any, is for the presser's eyes only.
	Notice string
	// Choice, if any, is the accepted option, to be shown in place of the buttons.
	Choice string
}

// Card is a task's progress. All its text is plain, and may come from a model.
type Card struct {
	// Title is the state in a word or two, and Summary the steps and time so far.
	Title, Summary string
	// Progress is the part of Summary that counts research, if there is any.
	Progress string
	// Steps holds the latest lines, at most [MaxCardSteps]; Earlier, if set, says
	// how many came before them.
	Steps   []Step
	Earlier string
	// Notes say where the work stands. Each takes the place of a step.
	Notes []string
	// Stop is nil once the task has finished, when the steps should collapse.
	Stop *store.Button
}

// A card never outgrows these, so that it fits one message everywhere.
const (
	MaxCardSteps = 30
	MaxStepRunes = 90
)

// Step is one line of a card.
type Step struct {
	// Number counts from 1 within the task.
	Number int
	Text   string
	State  StepState
}

// StepState is how far a step has come. Its value is the mark to show for it.
type StepState string

// The states of a step.
const (
	StepRunning StepState = "▸"
	StepDone    StepState = "✓"
	StepFailed  StepState = "✗"
)

// Refusal is a platform's final no. Retrying would not help.
type Refusal struct {
	// Reason is safe to show to the person, and says what to do if anything can be done.
	Reason string
	// Unreachable is set when nothing gets to the thread: the bot is blocked, or the channel is gone.
	Unreachable bool
}

func (r *Refusal) Error() string { return r.Reason }

// Throttled asks for a pause before the next try.
type Throttled struct {
	Wait time.Duration
}

func (t *Throttled) Error() string { return fmt.Sprintf("rate limited for %s", t.Wait) }
