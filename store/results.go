package store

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
	// Payload is the tool's own.
	Payload *Payload `json:"payload,omitempty"`
	// Post is Markdown that is sent to the person.
	Post string `json:"post,omitempty"`
	// Commit, if set, is a change of the tool's own, made in the transaction that logs the result,
	// which it may complete. Like any change it may be run more than once.
	Commit func(*Tx, *Result) error `json:"-"`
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
	Approval   bool `json:"approval,omitempty"`
	Repeatable bool `json:"repeatable,omitempty"`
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

// PlanItem is one line of the lead's plan.
type PlanItem struct {
	Text   string     `json:"text"`
	Status PlanStatus `json:"status"`
}

// PlanStatus is how far an item has come.
type PlanStatus string

// The states of an item.
const (
	PlanToDo  PlanStatus = "todo"
	PlanDoing PlanStatus = "doing"
	PlanDone  PlanStatus = "done"
)
