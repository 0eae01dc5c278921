package provenance

import (
	"slices"

	"deckhand/agent"
	"deckhand/internal/say"
	"deckhand/store"
)

// action names the request to use a person's own sign-in, and the grant that a yes gives. The target of both is the system's name.
const action = "own_sign_in"

const declinedAdvice = "Do not use that connection again in this task. Do what you can without it, and say what is missing."

// mayUse is Markdown.
var mayUse = say.New(
	"May I use your own sign-in to `%s` for this task? I ask because your sandbox here holds files or code from a colleague, which could affect what I do with it.",
	"本次任务可以使用你在 `%s` 的个人登录吗？之所以询问，是因为你在这里的沙箱里有同事的文件或代码，它们可能影响我的操作。")

// NeedsLeave reports whether a person's own sign-in to a system must not be used until they have been asked, given a task's grants.
func NeedsLeave(st *store.Store, seat store.Seat, system string, grants []store.Grant) bool {
	if seat.Thread.Private || slices.Contains(grants, store.Grant{Action: action, Target: system}) {
		return false
	}
	holds, err := store.Read(st, func(tx *store.Tx) (bool, error) { return of(tx, seat).HoldsOthers, nil })
	return holds || err != nil
}

// AskLeave is the result of a call for which [NeedsLeave]. A yes lasts until the task ends, and approves nothing else.
func AskLeave(env *agent.ToolEnv, system string) store.Result {
	return env.RequestApproval(agent.ApprovalRequest{
		Action: action, Target: system, Reaches: system, Prompt: mayUse.In(env.Language(), system), Advice: declinedAdvice,
		Grants: []store.Grant{{Action: action, Target: system}},
	})
}

// IsRequest reports whether a result is that of [AskLeave].
func IsRequest(asked *store.Result) bool {
	return asked.Question.Approval != nil && asked.Question.Approval.Action == action
}
