package code

import (
	"deckhand/agent"
	"deckhand/sandbox"
)

// tokensFor returns the person's tokens, for code that is about to run in a box. No program that gets them outlasts the task.
func tokensFor(env *agent.ToolEnv, box *sandbox.Box) sandbox.Variables {
	tokens := sandbox.Variables{Owner: env.Conversation.ID, Values: env.Secrets.Variables()}
	if len(tokens.Values) > 0 {
		env.Secrets.OnEnd(box, func() { box.Commands.KillGiven(tokens.Owner) })
	}
	return tokens
}

// sessionWithTokens gives them to the agent's Python. That then ends with the task too, since any of its objects may hold a copy.
func sessionWithTokens(env *agent.ToolEnv, box *sandbox.Box) sandbox.Session {
	session := env.Sandbox.Session(box)
	if session.Variables = tokensFor(env, box); len(session.Variables.Values) > 0 {
		env.Secrets.OnEnd(box.ID+env.AgentID(), session.Close)
	}
	return session
}
