package store

import "time"

// Result is what a tool call gave. A pending one is followed by a [Message]
// that answers it, or by a second result that closes it.
type Result struct {
	CallID string `json:"call_id"`
	Status Status `json:"status"`
	// Text is what the call gave. Advice follows it for the model, and no view shows it to a person.
	Text   string `json:"text,omitempty"`
	Advice string `json:"advice,omitempty"`
	// ForModel is a part of Text that is advice too, such as the next step with which an error ends.
	ForModel string `json:"for_model,omitempty"`
	// Brief, if set, takes the place of those and of Images once later results have outdated them.
	Brief string `json:"brief,omitempty"`
	// Payload is the tool's own.
	Payload *Payload `json:"payload,omitempty"`
	// Commit, if set, is a change of the tool's own, made in the transaction that logs the result,
	// which it may complete. Like any change it may be run more than once.
	Commit func(*Tx, *Result) error `json:"-"`
	// Bookkeeping holds further changes for that transaction, which concern neither the result nor the person.
	Bookkeeping []func(*Tx) error `json:"-"`

	// Question or Order is what a pending call waits for.
	Question *Question `json:"question,omitempty"`
	Order    *Order    `json:"order,omitempty"`
	// Ran is set if the call did its work before it asked, and says how that work ended.
	Ran Status `json:"ran,omitempty"`
	// Deferred is set on a call that has not run, because an earlier one of its step asked for a grant. It is pending until the answer.
	Deferred bool `json:"deferred,omitempty"`
	// Spent is set if the call failed because a quota has run out.
	Spent bool `json:"spent,omitempty"`

	// Post is Markdown for the person, and Sent holds files for them. Images are shown to the model.
	Post   string `json:"post,omitempty"`
	Sent   []File `json:"sent,omitempty"`
	Images []File `json:"images,omitempty"`
	// Saved came from outside, and each Name is a path within the conversation's
	// folder. One with no Source is put there when the sandbox is next used.
	Saved []File `json:"saved,omitempty"`
	// Pages are the gateway's own copies of the web pages that the call read.
	Pages []Page `json:"pages,omitempty"`
	// Sources are the company's own systems that the call used.
	Sources []Source `json:"sources,omitempty"`
	// Notes are the ids of the reader's notes in a file's profile that Text has, which loading the file need not print.
	Notes []string `json:"notes,omitempty"`
	// Hits are the addresses that a search found.
	Hits []string `json:"hits,omitempty"`
	// Figures are the pictures that the call showed or saved, which go with the answer.
	Figures []Figure `json:"figures,omitempty"`

	// Box and Kernel name the container and the Python process that served the
	// call, so that a later call can tell when their state is gone.
	Box    string `json:"box,omitempty"`
	Kernel string `json:"kernel,omitempty"`
	// BoxLost is set if that container did not outlive the call.
	BoxLost bool `json:"box_lost,omitempty"`
	// Uncopied holds the uploads that could not be put in the workspace, to be tried again.
	Uncopied []File `json:"uncopied,omitempty"`

	// Delegated, on an order in an [Outline], is what is kept of the results that delegates had up to then.
	Delegated []Event `json:"delegated,omitempty"`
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

// Source is one use of a system that the operator has named.
type Source struct {
	Name string `json:"name"`
	// Read is when data was read from it, and zero if none was.
	Read time.Time `json:"read,omitzero"`
	// Cut is set if a limit cut the data short. File then holds the Rows that were kept.
	Cut  bool   `json:"cut,omitempty"`
	File string `json:"file,omitempty"`
	Rows int64  `json:"rows,omitempty"`
}

// Figure is one chart. Its paths are in the sandbox.
type Figure struct {
	ID string `json:"id"`
	// Shown is the picture taken when it was shown, if it was.
	Shown string `json:"shown,omitempty"`
	// Saved lists where the model's own code wrote it.
	Saved []string `json:"saved,omitempty"`
}
