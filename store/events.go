package store

import (
	"encoding/json"
	"time"
)

// Event is one entry of a conversation's log. Exactly one of its pointers is set.
type Event struct {
	// Seq counts from 1 within a log. It and At are filled in by [Tx.Append].
	Seq uint64    `json:"seq"`
	At  time.Time `json:"at"`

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
	// Answers is the pending call that this message closes, if any.
	Answers string `json:"answers,omitempty"`
	// Relayed, in a sub-agent's log, is the Seq of this message in the conversation's.
	Relayed uint64 `json:"relayed,omitempty"`
	// Assignment is set on a worker's first message.
	Assignment *Assignment `json:"assignment,omitempty"`
}

// Profile is what the reader made of an upload. It is logged before the model sees the message.
type Profile struct {
	Name string `json:"name"`
	// Text is for the model, and Warning, if any, for the person.
	Text    string `json:"text"`
	Warning string `json:"warning,omitempty"`
	// Copied is set if the upload is in the workspace.
	Copied bool `json:"copied,omitempty"`
	// Image, for a picture, is what a model that sees is shown.
	Image *File `json:"image,omitempty"`
}

// Notice is something the program tells the model.
type Notice struct {
	Kind NoticeKind `json:"kind"`
	Text string     `json:"text"`
	// Post, if set, is sent to the person.
	Post string `json:"post,omitempty"`
}

// NoticeKind says why a notice was written.
type NoticeKind string

// The kinds of notice.
const (
	NoticeDate      NoticeKind = "date"
	NoticeMemory    NoticeKind = "memory"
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
	NoticePlan      NoticeKind = "plan"
	NoticeScheduled NoticeKind = "scheduled"
	NoticeVisited   NoticeKind = "visited"
	NoticeInterim   NoticeKind = "interim"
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

// Result is what a tool call gave. A pending one is followed by a [Message]
// that answers it, or by a second result that closes it.
type Result struct {
	CallID string `json:"call_id"`
	Status Status `json:"status"`
	Text   string `json:"text,omitempty"`

	// Question or Order is what a pending call waits for.
	Question *Question `json:"question,omitempty"`
	Order    *Order    `json:"order,omitempty"`
	// Findings is what a worker handed in.
	Findings *Findings `json:"findings,omitempty"`
	// Plan replaces the lead's plan.
	Plan []PlanItem `json:"plan,omitempty"`
	// Tally and Parked go with a job's outcome or a report, for the person to hear of at the task's end.
	Tally  *Tally  `json:"tally,omitempty"`
	Parked *Parked `json:"parked,omitempty"`
	// Remembered takes effect as the result is logged.
	Remembered *Remembering `json:"remembered,omitempty"`
	// Scheduled does so too, unless the result is pending: then it is what the person is asked to approve.
	Scheduled *Scheduling `json:"scheduled,omitempty"`
	// Published is like Scheduled.
	Published *Publishing `json:"published,omitempty"`
	// Spent is set if the call failed because a quota has run out.
	Spent bool `json:"spent,omitempty"`
	// Images are shown to the model, Sent to the person.
	Images []File `json:"images,omitempty"`
	Sent   []File `json:"sent,omitempty"`
	// Saved came from outside, and each Name is a path within the conversation's
	// folder. One with no Source is put there when the sandbox is next used.
	Saved []File `json:"saved,omitempty"`
	// Pages are the gateway's own copies of the web pages that the call read.
	Pages []Page `json:"pages,omitempty"`
	// Brief, if set, takes the place of Text and Images once later results have outdated them.
	Brief string `json:"brief,omitempty"`
	// Outlook is the agent's account of where it stands, for the progress card.
	Outlook *Outlook `json:"outlook,omitempty"`
	// Figures are the charts that a cell showed or saved.
	Figures []Figure `json:"figures,omitempty"`
	// Drawn holds pictures of them, for the task's page.
	Drawn []File `json:"drawn,omitempty"`
	// Box and Kernel name the container and the Python process that served the
	// call, so that a later call can tell when their state is gone.
	Box    string `json:"box,omitempty"`
	Kernel string `json:"kernel,omitempty"`
	// Uncopied holds the uploads that could not be put in the workspace, to be tried again.
	Uncopied []File `json:"uncopied,omitempty"`
	// BoxLost is set if that container did not outlive the call.
	BoxLost bool `json:"box_lost,omitempty"`
}

// Status says how a tool call ended.
type Status string

// The ways a tool call ends.
const (
	StatusOK      Status = "ok"
	StatusFailed  Status = "failed"
	StatusPending Status = "pending"
	// StatusRunning marks the start of a call that had to wait for approval.
	StatusRunning     Status = "running"
	StatusCancelled   Status = "cancelled"
	StatusInterrupted Status = "interrupted"
)

// Question is put to the person, who may pick an option or write anything.
type Question struct {
	Text    string   `json:"text"`
	Options []string `json:"options,omitempty"`
	// SecretFor, if set, is the origin of the site whose password is asked for.
	// The answer is then logged as a placeholder.
	SecretFor string `json:"secret_for,omitempty"`
	// Approval is set if the first option has the call run again, this time to take effect.
	Approval bool `json:"approval,omitempty"`
}

// Page is a web page as it was read.
type Page struct {
	// URL is where it was found, and Asked the address that led there, if that differs.
	URL   string `json:"url"`
	Asked string `json:"asked,omitempty"`
	Title string `json:"title,omitempty"`
	// Text is all of its text, as UTF-8 Markdown.
	Text File `json:"text"`
	// Own is set if the agent could have written it, which makes it no source.
	Own bool `json:"own,omitempty"`
}

// Outlook is how a long piece of work is going, in a line for each field.
type Outlook struct {
	State     string `json:"state,omitempty"`
	Progress  string `json:"progress,omitempty"`
	Obstacles string `json:"obstacles,omitempty"`
	Next      string `json:"next,omitempty"`
}

// Figure is one chart. Its paths are in the sandbox.
type Figure struct {
	ID string `json:"id"`
	// Shown is the picture taken when it was shown, if it was.
	Shown string `json:"shown,omitempty"`
	// Saved lists where the model's own code wrote it.
	Saved []string `json:"saved,omitempty"`
}

// Replacement swaps the events From to To, inclusive, for other text in the model's
// view alone. It covers one result or message, which keeps its place, unless it is a summary.
type Replacement struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
	Text string `json:"text"`
	// Summary is set if it stands for the log from its start. Usage is what that cost.
	Summary bool  `json:"summary,omitempty"`
	Usage   Usage `json:"usage,omitzero"`
	// Withheld is set if the provider refused what it replaces.
	Withheld bool `json:"withheld,omitempty"`
	// Saved holds the whole of what it shortens, as in a [Result].
	Saved []File `json:"saved,omitempty"`
}

// End closes a task, or a sub-agent's log. A delegate's Files are only named, since they stay in the folder.
type End struct {
	Outcome Outcome `json:"outcome"`
	// Text is the model's answer, or its write-up at a limit.
	Text  string `json:"text,omitempty"`
	Files []File `json:"files,omitempty"`
	// Summarised is set if Text stands for a longer answer, which is the first of Files.
	Summarised bool `json:"summarised,omitempty"`
	// Undelivered lists the files that should have gone with the answer and could not.
	Undelivered []Undelivered `json:"undelivered,omitempty"`
	// Withheld is set if the model had to go on without something that its provider refused.
	Withheld bool `json:"withheld,omitempty"`
	// Tallies count the task's quotes, and Parked what its jobs had to leave.
	Tallies []Tally `json:"tallies,omitempty"`
	Parked  *Parked `json:"parked,omitempty"`
	// Used is all that the task took, its sub-agents included.
	Used Usage `json:"used,omitzero"`
	// Archived is set if the transcript in the workspace goes up to this end.
	Archived bool `json:"archived,omitempty"`
	// Findings is a worker's.
	Findings *Findings `json:"findings,omitempty"`
}

// Undelivered is a file that could not be taken out of the sandbox.
type Undelivered struct {
	File
	Problem FileProblem `json:"problem"`
}

// FileProblem says why a file was not delivered.
type FileProblem string

// The reasons for not delivering a file.
const (
	FileMissing    FileProblem = "missing"
	FileEmpty      FileProblem = "empty"
	FileTooLarge   FileProblem = "too_large"
	FileTooMany    FileProblem = "too_many"
	FileUnreadable FileProblem = "unreadable"
)

// Outcome names a way in which a task ends.
type Outcome string

// Every way in which a task ends.
const (
	Answered      Outcome = "answered"
	Stopped       Outcome = "stopped"
	StepLimit     Outcome = "step_limit"
	TimedOut      Outcome = "timed_out"
	OverBudget    Outcome = "over_budget"
	AllSpent      Outcome = "all_spent"
	SearchSpent   Outcome = "search_spent"
	Stuck         Outcome = "stuck"
	Crashed       Outcome = "crashed"
	ModelSilent   Outcome = "model_silent"
	ModelDown     Outcome = "model_down"
	ModelBadKey   Outcome = "model_bad_key"
	ModelNoQuota  Outcome = "model_no_quota"
	ModelUnknown  Outcome = "model_unknown"
	ModelRefused  Outcome = "model_refused"
	ModelFiltered Outcome = "model_filtered"
	ContextFull   Outcome = "context_full"
	// Unanswered is for a task whose question gave way to a scheduled one. The rest are for runs that never began.
	Unanswered  Outcome = "unanswered"
	Unreachable Outcome = "unreachable"
	ShutOut     Outcome = "shut_out"
)
