package bot

import (
	"context"
	"fmt"
	"log/slog"

	"deckhand/internal/logs"
	"deckhand/store"
)

// about has log lines name a task, by an id that outlives a restart.
func about(ctx context.Context, task store.Task) context.Context {
	return logs.With(ctx, slog.Any("person", task.Person), slog.String("task", fmt.Sprintf("%s-%d", task.Conversation, task.First)))
}

// aboutPost has log lines say where a post goes, and whose it is.
func aboutPost(ctx context.Context, out store.Outgoing) context.Context {
	ctx = logs.With(ctx, slog.String("platform", out.Thread.Platform), slog.String("chat", out.Thread.Chat))
	switch {
	case out.Finished != nil:
		return about(ctx, *out.Finished)
	case out.Task != 0:
		return about(ctx, store.Task{Conversation: out.Conversation, Seat: store.Seat{Person: out.Person}, First: out.Task})
	case out.Conversation != "":
		return logs.With(ctx, slog.String("conversation", out.Conversation))
	}
	return ctx
}
