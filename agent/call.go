package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"deckhand/internal/bug"
	"deckhand/internal/trim"
	"deckhand/store"
)

// MaxResult is the most bytes that a result has in any window. A longer one keeps its head, its tail and the path of the whole.
const MaxResult = 12_000

const maxErrorTokens = 400

// call runs one tool call. Whatever goes wrong becomes a result for the model to read.
func (r *run) call(ctx context.Context, call store.Call) *store.Result {
	began := time.Now()
	result := r.settle(ctx, func() (store.Result, error) {
		result, err := r.dispatch(ctx, call)
		if r.isWorker && result.Question != nil {
			return store.Result{}, errors.New("that needs the person's say, and you cannot reach them; do without it")
		}
		return result, err
	})
	result.CallID = call.ID
	r.record(ctx, call.Name, result.Status, time.Since(began))
	return result
}

// settle does a piece of work at the desk, and completes its result.
func (r *run) settle(ctx context.Context, work func() (store.Result, error)) *store.Result {
	r.desk.clear()
	result, err := contained(ctx, work)
	result.Status, result.Spent = cmp.Or(result.Status, store.StatusOK), errors.Is(err, ErrSpent)
	r.desk.redactResult(&result)
	r.shorten(ctx, &result)

	var note string
	switch {
	case errors.Is(context.Cause(ctx), ErrStopped) && (err != nil || result.Status == store.StatusCancelled):
		result.Status, note = store.StatusCancelled, cancelled(ctx)
	case ctx.Err() != nil && (err != nil || result.Status == store.StatusCancelled):
		result.Status, note = store.StatusInterrupted, interruptedResult
	case err != nil:
		result.Status, note = store.StatusFailed, "Error: "+clip(r.desk.Redact(err.Error()), maxErrorTokens)+"."
	}
	result.Text = Lines(result.Text, note)

	if box := r.desk.used; box != nil {
		result.Box, result.Kernel, result.BoxLost = box.ID, r.desk.Session(box).KernelID(), box.Err() != nil
		loss := lostState(r.journal.Events(), result.Box, result.Kernel)
		if result.BoxLost {
			loss = boxLost
		}
		result.Text, result.Uncopied = Lines(result.Text, loss, Lines(r.desk.why...)), r.desk.uncopied
	}
	if result.Status != store.StatusPending {
		result.Text = cmp.Or(result.Text, "(no output)")
	}
	return &result
}

// contained turns a bug into a failure. In a job's report it would be met again without end, since a lead that waits counts no crashes.
func contained(ctx context.Context, work func() (store.Result, error)) (result store.Result, err error) {
	err = bug.Catch(func() (err error) {
		result, err = work()
		return err
	})
	if errors.Is(err, bug.ErrPanic) {
		slog.ErrorContext(ctx, "a tool panicked", "error", err)
		err = errors.New("a bug in Deckhand cut this short, so its outcome is unknown; try another way, or tell the person")
	}
	return result, err
}

func (r *run) dispatch(ctx context.Context, call store.Call) (store.Result, error) {
	var names []string
	for _, tool := range r.Tools {
		if tool.Name == call.Name {
			return tool.run(ctx, r.desk, call.Arguments)
		}
		names = append(names, tool.Name)
	}
	return store.Result{}, fmt.Errorf("there is no tool named %q; the tools are %s", call.Name, strings.Join(names, ", "))
}

func (r *run) shorten(ctx context.Context, result *store.Result) {
	const resultHead, resultTail = 6_000, 4_000
	text, room := result.Text, r.resultRoom(ctx)
	if len(text) <= MaxResult && tokensIn(text) <= room {
		return
	}
	// The tail holds any traceback, so it is taken first.
	tokens := room - 40
	tail := text[trim.RuneStart(text, max(len(text)/2, len(text)-resultTail)):]
	tail = tail[tailOf(tail, tokens/2):]
	head := trim.Head(text, min(resultHead, len(text)-len(tail)))
	head = head[:headOf(head, tokens-tokensIn(tail))]
	// Part of a line could be read as another number.
	if i := strings.LastIndexByte(head, '\n'); i > len(head)/2 {
		head = head[:i]
	}
	if i := strings.IndexByte(tail, '\n'); i >= 0 && i < len(tail)/2 {
		tail = tail[i+1:]
	}
	gap := fmt.Sprintf("%d bytes left out", len(text)-len(head)-len(tail))
	if file, err := r.keepWhole(fmt.Sprintf("%d.txt", len(r.journal.Events())+1), text); err == nil {
		gap, result.Saved = gap+"; the whole is in "+file.Name, append(result.Saved, file)
	}
	result.Text = head + "\n[" + gap + "]\n" + tail
}

// Lines joins the parts that are not blank, each on a line of its own.
func Lines(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if strings.TrimSpace(part) != "" {
			kept = append(kept, strings.TrimRight(part, "\n"))
		}
	}
	return strings.Join(kept, "\n")
}
