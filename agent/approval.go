package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"deckhand/agent/history"
	"deckhand/internal/say"
	"deckhand/store"
)

// ErrQuestionOpen is for a call that would ask a second question at once.
var ErrQuestionOpen = errors.New("another question is open; make this call again after its answer")

var (
	approveForTaskButton = say.New("Approve for this task", "本次任务都批准")
	declineButton        = say.New("Decline", "拒绝")
)

// ApprovalRequest asks for the person's leave. It is the one way to do so, for the lead and sub-agents alike.
type ApprovalRequest struct {
	// Action is what would be done, and Target on what.
	Action, Target string
	// Prompt is Markdown, and shows all that a yes would allow.
	Prompt string
	// Yes, Wider and No, if set, replace the usual words on the buttons.
	Yes, Wider, No say.Phrase
	// Advice tells the model what to try after a no.
	Advice string
	// The rest are as in [store.Approval]. WiderGrants adds a button. Later calls look for grants in [ToolEnv.Grants].
	Grants, WiderGrants []store.Grant
	Repeatable          bool
	Call                *store.Call
	Unattended, Reaches string
	Undecided           string
}

// Question is the request as it is put to the person.
func (r ApprovalRequest) Question(language say.Language) *store.Question {
	q := &store.Question{Text: r.Prompt, Approval: &store.Approval{
		Action: r.Action, Target: r.Target, Reaches: r.Reaches, Repeatable: r.Repeatable, Call: r.Call,
		Grants: r.Grants, WiderGrants: r.WiderGrants, Unattended: r.Unattended, Undecided: r.Undecided,
	}}
	offer := func(label say.Phrase, decision store.Decision) {
		q.Options, q.Approval.Choices = append(q.Options, label.In(language)), append(q.Approval.Choices, decision)
	}
	if offer(cmp.Or(r.Yes, say.ApproveButton), store.Yes); len(r.WiderGrants) > 0 {
		offer(cmp.Or(r.Wider, approveForTaskButton), store.YesForTask)
	}
	offer(cmp.Or(r.No, declineButton), store.No)
	return q
}

// RequestApproval is the result of a call that needs the person's leave. If they give it, the
// program runs the call again, once, with [ToolEnv.Approved] set, and with no model call in between.
func (e *ToolEnv) RequestApproval(request ApprovalRequest) store.Result {
	return store.Result{Status: store.StatusPending, Question: request.Question(e.Language()), Advice: request.Advice}
}

// Grants returns what the person has granted in this task, to the lead or to any sub-agent.
func (e *ToolEnv) Grants() []store.Grant {
	events, known := e.TaskEvents(), e.grants.Load()
	if known == nil || known.events != len(events) {
		known = &knownGrants{len(events), history.Grants(events)}
		e.grants.Store(known)
	}
	return slices.Clone(known.grants)
}

// knownGrants are those in so many events of a task. A log only grows, so they hold until it does.
type knownGrants struct {
	events int
	grants []store.Grant
}

// MayAsk reports whether the agent's questions reach the person.
func (e *ToolEnv) MayAsk() bool { return e.loop.mayAsk }

// Answer makes a message the answer to the open question of a log, if that has one.
func Answer(events []store.Event, message *store.Message) {
	if asked := history.OpenQuestion(events); asked != nil {
		message.Answers, message.Decision = asked.Result.CallID, Decide(asked.Result.Question, message.Text)
	}
}

// Decide returns what an answer to a question means, or nothing if that asks for no approval.
func Decide(question *store.Question, answer string) store.Decision {
	chosen := slices.IndexFunc(question.Options, func(option string) bool { return strings.EqualFold(option, strings.TrimSpace(answer)) })
	switch {
	case question.Approval == nil:
		return ""
	case chosen >= 0:
		return question.Approval.Choices[chosen]
	case say.IsYes(answer):
		return store.Yes
	case say.IsNo(answer):
		return store.No
	}
	return store.Undecided
}

// decided returns the calls whose request for approval has its answer, on which nothing has been done yet.
// A sub-agent's question is decided in its own log, and one that no call waits on needs nothing done after a no.
func decided(events []store.Event) []*history.Call {
	return slices.DeleteFunc(history.LatestCalls(events), func(call *history.Call) bool {
		asked, answer := call.Approval()
		return asked == nil || call.Outcome().Message == nil ||
			history.IsAside(call.ID) && (asked.Question.Approval.Call == nil || !answer.Decision.Approves())
	})
}

// runDecided runs the calls that have been approved, and closes those that have not.
func (t toolRunner) runDecided(ctx context.Context) error {
	for _, call := range decided(t.log.task()) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		asked, answer := call.Approval()
		// What the call gave before it asked is kept, since the model and the views read only its latest result.
		end := func(status store.Status, why, advice string) error {
			return t.log.Append(store.Event{Result: &store.Result{
				CallID: call.ID, Status: status, Text: history.Lines(asked.Text, why), Advice: advice, Payload: asked.Payload,
			}})
		}
		var err error
		switch {
		case answer.Decision == store.Undecided && asked.Question.Approval.Undecided != "":
			err = end(store.StatusOK, "They answered: "+history.Describe(answer, history.Profiles(t.log.Events())), asked.Question.Approval.Undecided)
		case answer.Decision == store.Undecided:
			err = end(store.StatusCancelled, undecidedResult+history.Describe(answer, history.Profiles(t.log.Events())), undecidedAdvice)
		case !answer.Decision.Approves():
			err = end(store.StatusCancelled, declinedResult+history.Describe(answer, history.Profiles(t.log.Events())), asked.Advice)
		case slices.ContainsFunc(t.log.Events()[call.Outcome().Seq:], history.MayBeWait) && !asked.Question.Approval.Repeatable:
			err = end(store.StatusCancelled, secondThoughtsResult, secondThoughtsAdvice)
		default:
			err = t.runApproved(ctx, call.Call, asked)
		}
		if err != nil {
			return err
		}
	}
	return t.runDeferred(ctx)
}

// runDeferred goes on with a step that stopped to ask for a grant, if that was given, the person has not written again, and no call has been cut short.
func (t toolRunner) runDeferred(ctx context.Context) error {
	var goesOn bool
	for _, call := range history.LatestCalls(t.log.task()) {
		if ctx.Err() != nil || history.OpenQuestion(t.log.Events()) != nil {
			return ctx.Err()
		}
		if asked, answer := call.Approval(); asked != nil && len(asked.Question.Approval.Grants) > 0 {
			goesOn = answer != nil && answer.Decision.Approves() && !slices.ContainsFunc(t.log.Events()[call.AnswerSeq():], history.MayBeWait)
		}
		if goesOn = goesOn && call.Status() != store.StatusInterrupted; call.Status() != store.StatusPending || !call.IsDeferred() {
			continue
		}
		next := &store.Result{CallID: call.ID, Status: store.StatusCancelled, Text: notReachedResult, Deferred: true}
		if goesOn { // on disk first, so that after a crash it is not run again
			next = &store.Result{CallID: call.ID, Status: store.StatusRunning}
		}
		err := t.log.Append(store.Event{Result: next})
		if err == nil && goesOn {
			err = t.run(ctx, call.Call, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t toolRunner) runApproved(ctx context.Context, call store.Call, asked *store.Result) error {
	approval := asked.Question.Approval
	if approval.Call != nil {
		call.Name, call.Arguments = approval.Call.Name, approval.Call.Arguments
	}
	if !approval.Repeatable { // on disk first, so that after a crash it is not run again
		if err := t.log.Append(store.Event{Result: &store.Result{CallID: call.ID, Status: store.StatusRunning}}); err != nil {
			return err
		}
	}
	return t.run(ctx, call, asked)
}
