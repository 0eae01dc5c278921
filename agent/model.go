package agent

import (
	"context"
	"errors"
	"fmt"

	"deckhand/agent/history"
	"deckhand/store"
)

// Model is a language model that calls tools.
type Model interface {
	// Complete retries what is worth retrying. Unless ctx has ended, its error is a [*ModelError].
	Complete(ctx context.Context, request Request) (*store.Reply, error)
	// Window is how many tokens a request and its reply may have together.
	Window(ctx context.Context) int
}

// ErrNoImages is the cause of a [ModelError] when the request's images were refused.
var ErrNoImages = errors.New("the model does not take images")

// ModelError is a failure that ends a task.
type ModelError struct {
	// Outcome is for the person, and Cause for the operator's log.
	Outcome store.Outcome
	Cause   error
	// Window, with a full context, is the model's window in tokens if the server named it.
	Window int
	// Used is what was paid for before the call failed.
	Used store.Usage
}

func (e *ModelError) Error() string { return fmt.Sprintf("%s: %v", e.Outcome, e.Cause) }
func (e *ModelError) Unwrap() error { return e.Cause }

// Request is one model call. But for a replacement, each of a conversation's
// requests begins with the one before it, which providers reward with their caches.
type Request struct {
	Prompt string
	Tools  []Tool
	Turns  []history.Turn
	// NoTools asks for words alone. Tools is still sent, to keep the prefix.
	NoTools bool
	// Bulk is set for a worker's, which gives way to others when the endpoint is at its limit.
	Bulk bool
	// Drafted, if set, is given the reply's words so far, every now and then.
	Drafted func(text string)
}
