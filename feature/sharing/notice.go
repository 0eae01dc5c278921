package sharing

import (
	"cmp"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/store"
)

// Notice tells an agent of a list of what is kept whenever that changes, also in the middle of a task, as after a press.
// List returns nothing for an empty one, and the agent is then told allGone if it had heard of any.
func Notice(kind store.NoticeKind, allGone string, list func(*store.Tx, store.Seat) (string, error)) agent.Notice {
	current := func(env *agent.ToolEnv, last string) string {
		text, err := store.Read(env.Store, func(tx *store.Tx) (string, error) { return list(tx, env.Seat()) })
		if err != nil || text == "" && last == "" {
			return last
		}
		return cmp.Or(text, allGone)
	}
	return agent.Notice{Kind: kind, AtStart: current, BeforeStep: func(env *agent.ToolEnv) string {
		last := history.LastNotice(env.Events(), kind)
		if text := current(env, last); text != last {
			return text
		}
		return ""
	}}
}
