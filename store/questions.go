package store

// Question is put to the person, who may pick an option or write anything.
type Question struct {
	Text    string   `json:"text"`
	Options []string `json:"options,omitempty"`
	// SecretFor, if set, is the origin of the site whose password is asked for.
	// The answer is then logged as a placeholder.
	SecretFor string `json:"secret_for,omitempty"`
	// SecretIsCode is set if that is a one-time code, whose field need not be one for passwords.
	SecretIsCode bool `json:"secret_is_code,omitempty"`
	// Secret is set if it asks for one that the task is not to have. Giving that, here or anywhere, is a yes to its Approval.
	Secret *SecretRequest `json:"secret,omitempty"`
	// Approval is set if the question asks for leave to do something.
	Approval *Approval `json:"approval,omitempty"`
}

// AsksSecret reports whether its answer must be shown and stored nowhere.
func (q Question) AsksSecret() bool { return q.SecretFor != "" || q.Secret != nil }

// SecretRequest asks for a secret that a chat command is to take.
type SecretRequest struct {
	Command   string `json:"command"`
	Arguments string `json:"arguments,omitempty"`
	// These are the plain text of a form in which to enter it.
	Title string `json:"title"`
	Label string `json:"label"`
	Hint  string `json:"hint"`
}

// IsFor reports whether both ask for the same secret.
func (r SecretRequest) IsFor(other SecretRequest) bool {
	return r.Command == other.Command && r.Arguments == other.Arguments
}

// Approval is a request for leave. On a yes the program runs the call again, this time to take effect.
type Approval struct {
	// Action is what would be done, and Target on what. The tool that asks chooses both.
	Action string `json:"action"`
	Target string `json:"target,omitempty"`
	// Reaches names, for the operator's audit, the hosts or systems that a yes lets the task reach. Unlike Target it never holds a person's data.
	Reaches string `json:"reaches,omitempty"`
	// Choices says what each of the question's options means.
	Choices []Decision `json:"choices"`
	// Repeatable is set if the call does nothing until its result is logged, so that one which a crash cuts can be run again.
	// It is also carried out though the person has written again since their yes.
	Repeatable bool `json:"repeatable,omitempty"`
	// Call is what to run, where no call of the model's is waiting for the answer.
	Call *Call `json:"call,omitempty"`
	// Grants are given by any yes, and WiderGrants too by a [YesForTask].
	Grants      []Grant `json:"grants,omitempty"`
	WiderGrants []Grant `json:"wider_grants,omitempty"`
	// Unattended, if set, says that the task can go on without a yes, and tells whoever runs it how to do without the question.
	Unattended string `json:"unattended,omitempty"`
	// Undecided, if set, lets an answer that is neither a yes nor a no complete the call without running it. It is the advice for the model then.
	Undecided string `json:"undecided,omitempty"`
}

// Grant is leave that lasts until the task ends. The tool that asks for it chooses its words, and looks for it in later calls.
type Grant struct {
	Action string `json:"action"`
	Target string `json:"target"`
}

// Decision is what an answer to an [Approval] means.
type Decision string

// The decisions.
const (
	Yes Decision = "yes"
	// YesForTask also gives the approval's wider grants.
	YesForTask Decision = "yes_for_task"
	No         Decision = "no"
	// Undecided is for words that are neither a yes nor a no. Nothing is done, and the model reads them.
	Undecided Decision = "undecided"
)

// Approves reports whether it is a yes of either kind.
func (d Decision) Approves() bool { return d == Yes || d == YesForTask }
