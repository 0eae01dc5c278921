package store

// Order starts or changes a job: work that sub-agents do for a conversation. A
// job is the sum of its orders, which results in the conversation's log carry.
// How far each of its nodes has come is in that node's own log.
type Order struct {
	// Job counts from 1 within a conversation.
	Job    int       `json:"job"`
	Action JobAction `json:"action"`

	// The first order sets these. Agent is the kind of sub-agent.
	Agent string `json:"agent,omitempty"`
	// Goal, in a job that fills a table, is what to find out about each item.
	Goal string `json:"goal,omitempty"`

	// Add and Columns extend the job. Drop and Redo hold ids of its nodes.
	Add     []Node   `json:"add,omitempty"`
	Columns []Column `json:"columns,omitempty"`
	Drop    []string `json:"drop,omitempty"`
	Redo    []string `json:"redo,omitempty"`
	// If Held is set, no node starts but those in Only, until the next order.
	Held bool     `json:"held,omitempty"`
	Only []string `json:"only,omitempty"`
	// Trial is set if those are to show the person what the rest would cost.
	Trial bool `json:"trial,omitempty"`
}

// JobAction is what an order does to its job.
type JobAction string

// The actions.
const (
	JobRun    JobAction = "run"
	JobCancel JobAction = "cancel"
	// JobClose goes with the job's outcome.
	JobClose JobAction = "close"
	// JobRead changes nothing, and makes the job's sources the task's own.
	JobRead JobAction = "read"
)

// Node is one sub-agent's part of a job. In a job that fills a table, ID is the item.
type Node struct {
	ID   string `json:"id"`
	Goal string `json:"goal,omitempty"`
	// Needs holds the ids of the nodes that must end before it starts.
	Needs []string `json:"needs,omitempty"`
	// Resumes is an earlier job of the same kind of sub-agent, whose steps it is shown.
	Resumes int `json:"resumes,omitempty"`
}

// Column is something to find out about every item.
type Column struct {
	Name string `json:"name"`
	// Unit fixes the unit, currency and period for every row.
	Unit string `json:"unit,omitempty"`
	// Key is set if a value should come from two sites.
	Key bool `json:"key,omitempty"`
}

// Assignment goes with the first message to a worker.
type Assignment struct {
	Columns []Column `json:"columns,omitempty"`
	// Inputs are put in its sandbox, each under its Name.
	Inputs []File `json:"inputs,omitempty"`
	// Sources names the logs whose pages it may quote, besides its own.
	Sources []string `json:"sources,omitempty"`
}

// Findings is what a worker handed in, as the program checked it.
type Findings struct {
	Confidence float64    `json:"confidence"`
	Text       string     `json:"text,omitempty"`
	Citations  []Citation `json:"citations,omitempty"`
	Cells      []Cell     `json:"cells,omitempty"`
	// Conflicts says where its sources disagree.
	Conflicts string `json:"conflicts,omitempty"`
	// Final is set unless it went back to the worker for correction.
	Final bool `json:"final,omitempty"`
}

// Cell is one source's value for a column. Value is empty if none was found.
type Cell struct {
	Column string `json:"column"`
	Value  string `json:"value,omitempty"`
	Citation
}

// Citation is a quote and the page that it is said to come from.
type Citation struct {
	URL   string `json:"url,omitempty"`
	Quote string `json:"quote,omitempty"`
	Title string `json:"title,omitempty"`
	// Fault is why it failed the check, and empty if it passed.
	Fault string `json:"fault,omitempty"`
}

// Tally counts the quotes behind a result. File is empty for findings that only the lead has read.
type Tally struct {
	File   string `json:"file"`
	Quotes int    `json:"quotes"`
	Found  int    `json:"found"`
}

// Parked is the part of a job that waits to be continued.
type Parked struct {
	Count int     `json:"count"`
	Cause Outcome `json:"cause"`
}
