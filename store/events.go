package store

import (
	"encoding/json"
	"time"
)

// Event is one entry of a conversation's log. Exactly one of its pointers is set.
type Event struct {
	// Seq counts from 1 within a log. It and At are filled in by [Logs.Append].
	Seq uint64    `json:"seq"`
	At  time.Time `json:"at"`
	// Outlined is set if this is only what an [Outline] has kept of the event, which may be nothing.
	Outlined bool `json:"-"`

	Message     *Message     `json:"message,omitempty"`
	Profile     *Profile     `json:"profile,omitempty"`
	Notice      *Notice      `json:"notice,omitempty"`
	Reply       *Reply       `json:"reply,omitempty"`
	Result      *Result      `json:"result,omitempty"`
	Replacement *Replacement `json:"replacement,omitempty"`
	End         *End         `json:"end,omitempty"`
}

// Message is something the person said.
type Message struct {
	Text    string `json:"text,omitempty"`
	Uploads []File `json:"uploads,omitempty"`
	// ID is the platform's. Quoted is what others said that it refers to, or what came before it in a shared thread.
	ID     string `json:"id,omitempty"`
	Quoted string `json:"quoted,omitempty"`
	// Answers is the pending call that this message closes, if any. Decision is set if that asked for approval.
	Answers  string   `json:"answers,omitempty"`
	Decision Decision `json:"decision,omitempty"`
	// Amends is set if it tells what the person has done to their earlier message with the same ID.
	Amends Amendment `json:"amends,omitempty"`
	// PressedBy is as in [Inbound].
	PressedBy Person `json:"pressed_by,omitempty"`
	// Secrets holds the placeholders that stand in it for passwords and tokens.
	Secrets []string `json:"secrets,omitempty"`
	// Relayed, in a sub-agent's log, is the Seq of this message in the conversation's.
	Relayed uint64 `json:"relayed,omitempty"`
	// A worker's first message has Inputs, which are put in its sandbox under their names, and may have a Payload for its tools.
	Inputs  []File   `json:"inputs,omitempty"`
	Payload *Payload `json:"payload,omitempty"`
}

// Amendment is what a person has done to a message that a task had taken.
type Amendment string

// The text that goes with Edited is the new one, and with Deleted the old.
const (
	Edited  Amendment = "edited"
	Deleted Amendment = "deleted"
)

// Profile is what the reader made of an upload. It is logged before the model sees the message.
type Profile struct {
	Name string `json:"name"`
	// Text is for the model, and Warning, if any, for the person.
	Text    string `json:"text"`
	Warning string `json:"warning,omitempty"`
	// Notes are the ids of the reader's notes in Text, which loading the file need not print again.
	Notes []string `json:"notes,omitempty"`
	// Copied is set if the upload is in the workspace.
	Copied bool `json:"copied,omitempty"`
	// Images is a picture as a model that sees is shown it: in several pieces, if it is long.
	Images []File `json:"images,omitempty"`
}

// Notice is something the program tells the model.
type Notice struct {
	Kind NoticeKind `json:"kind"`
	Text string     `json:"text"`
	// Post, if set, is sent to the person, and after it the files in Sent.
	Post string `json:"post,omitempty"`
	Sent []File `json:"sent,omitempty"`
	// Grants are those that the person gave this task before it began.
	Grants []Grant `json:"grants,omitempty"`
	// Afresh begins a task in which the model is shown nothing earlier.
	Afresh bool `json:"afresh,omitempty"`
	// DealtWith names the files in the folder that an earlier conversation has sent or passed over.
	DealtWith []File `json:"dealt_with,omitempty"`
	// ClearsPython has the lead's Python start afresh when it is next used, since what its variables hold is out of date.
	ClearsPython bool `json:"clears_python,omitempty"`
	// Saved and Payload are as in a [Result].
	Saved   []File   `json:"saved,omitempty"`
	Payload *Payload `json:"payload,omitempty"`
}

// NoticeKind says why a notice was written.
type NoticeKind string

// The kinds of notice.
const (
	NoticeDate      NoticeKind = "date"
	NoticeResumed   NoticeKind = "resumed"
	NoticeStateLost NoticeKind = "state_lost"
	NoticeUpload    NoticeKind = "upload_failed"
	NoticeMissing   NoticeKind = "missing_file"
	NoticeEmpty     NoticeKind = "empty_reply"
	NoticeCutOff    NoticeKind = "cut_off"
	NoticeLastStep  NoticeKind = "last_step"
	NoticeLong      NoticeKind = "long_answer"
	NoticeStopped   NoticeKind = "stopped"
	NoticeRepeating NoticeKind = "repeating"
	NoticeInterim   NoticeKind = "interim"
	NoticeSituation NoticeKind = "situation"
	NoticeWords     NoticeKind = "words_beside_call"
	NoticeCallText  NoticeKind = "call_as_text"
	// NoticeTokens names the variables that hold the task's tokens, and NoticeSecretsLost follows a restart.
	NoticeTokens      NoticeKind = "tokens"
	NoticeSecretsLost NoticeKind = "secrets_lost"
)

// Reply is the outcome of one model call.
type Reply struct {
	Text  string `json:"text,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// CutOff is set when the model ran into its output limit.
	CutOff bool   `json:"cut_off,omitempty"`
	Opaque Opaque `json:"opaque,omitempty"`
	// Estimate is our own count of the request's tokens, to set beside the server's.
	Estimate int `json:"estimate,omitempty"`
	// Source names the endpoint and model that Opaque, and that of the calls, came from.
	Source string `json:"source,omitempty"`
	Usage  Usage  `json:"usage,omitzero"`
}

// Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is what the model wrote, which need not be valid JSON.
	Arguments string `json:"arguments"`
	Opaque    Opaque `json:"opaque,omitempty"`
}

// Opaque holds fields that a provider wants back unchanged in later requests.
type Opaque map[string]json.RawMessage

// Replacement swaps the events From to To, inclusive, for other text in the model's
// view alone. It covers one result or message, which keeps its place, unless it is marked otherwise.
type Replacement struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
	Text string `json:"text"`
	// Summary is set if it stands for the log from its start.
	Summary bool `json:"summary,omitempty"`
	// Rewound is set if it covers a whole task, and puts nothing in its place.
	Rewound bool `json:"rewound,omitempty"`
	// Folded is set if it covers finished tasks, of which it leaves what was said. Their steps are in Saved.
	Folded bool `json:"folded,omitempty"`
	// Outdated is set if it is a result's Brief, or a line that says where an old result is.
	Outdated bool `json:"outdated,omitempty"`
	// Withheld is set if the provider refused what it replaces, and the person is to be told.
	// Refused is for a message of an earlier task, whose end has told them.
	Withheld bool `json:"withheld,omitempty"`
	Refused  bool `json:"refused,omitempty"`
	// Saved holds the whole of what it shortens, as in a [Result].
	Saved []File `json:"saved,omitempty"`
}
