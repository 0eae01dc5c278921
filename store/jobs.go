package store

// Order starts or changes a job: work that sub-agents do for a conversation. A
// job is the sum of its orders, which results in the conversation's log carry.
// How far each of its nodes has come is in that node's own log.
type Order struct {
	// Job counts from 1 within a conversation.
	Job    int       `json:"job"`
	Action JobAction `json:"action"`

	// The first order sets these. Agent is the kind of sub-agent, and Workers is set if each has a sandbox of its own.
	Agent   string `json:"agent,omitempty"`
	Workers bool   `json:"workers,omitempty"`
	// Goal is set if all the nodes share one.
	Goal string `json:"goal,omitempty"`

	// Add extends the job. Drop and Redo hold ids of its nodes.
	Add  []Node   `json:"add,omitempty"`
	Drop []string `json:"drop,omitempty"`
	Redo []string `json:"redo,omitempty"`
	// If Held is set, no node starts but those in Only, until the next order.
	Held bool     `json:"held,omitempty"`
	Only []string `json:"only,omitempty"`
	// Payload belongs to whoever supervises that kind of sub-agent.
	Payload *Payload `json:"payload,omitempty"`
	// Parked is set, in an order that closes a job, if something halted it.
	Parked *Parked `json:"parked,omitempty"`
}

// JobAction is what an order does to its job.
type JobAction string

// The actions.
const (
	JobRun    JobAction = "run"
	JobCancel JobAction = "cancel"
	// JobClose goes with the job's outcome.
	JobClose JobAction = "close"
	// JobRead changes nothing, and counts the job as part of the task.
	JobRead JobAction = "read"
)

// Node is one sub-agent's part of a job.
type Node struct {
	ID   string `json:"id"`
	Goal string `json:"goal,omitempty"`
	// Needs holds the ids of the nodes that must end before it starts.
	Needs []string `json:"needs,omitempty"`
	// Resumes is an earlier job of the same kind of sub-agent, whose steps it is shown.
	Resumes int `json:"resumes,omitempty"`
}

// Parked is the part of a job that waits to be continued.
type Parked struct {
	Count int     `json:"count"`
	Cause Outcome `json:"cause"`
}
