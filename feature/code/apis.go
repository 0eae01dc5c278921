package code

import (
	"cmp"
	"context"

	"deckhand/agent"
	"deckhand/sandbox"
	"deckhand/store"
)

// APIs lets code use systems that the gateway signs in to. What that needs of the person is known only once the code has run.
type APIs interface {
	// Open comes before the code runs.
	Open(env *agent.ToolEnv, box *sandbox.Box)
	// Report completes the call's result, and may make it a question.
	Report(env *agent.ToolEnv, result store.Result, wasCut bool) (store.Result, error)
	// Resume is the call's result after a yes to that question.
	Resume(asked *store.Result) store.Result
}

type runFunc[A any] = func(context.Context, *agent.ToolEnv, A) (store.Result, error)

func withAPIs[A any](apis APIs, run runFunc[A]) runFunc[A] {
	if apis == nil {
		return run
	}
	return func(ctx context.Context, env *agent.ToolEnv, arguments A) (store.Result, error) {
		// A question about hosts comes before any sandbox is used. One that came after must not run the code twice.
		if env.Approved != nil && env.Approved.Ran != "" {
			return apis.Resume(env.Approved), nil
		}
		result, err := run(ctx, env, arguments)
		if result.Question != nil {
			return result, err
		}
		result, reportErr := apis.Report(env, result, err != nil || ctx.Err() != nil)
		return result, cmp.Or(err, reportErr)
	}
}
