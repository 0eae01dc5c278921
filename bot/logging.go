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

// aboutPost has log lines say where a post goes, and whose it is. An entry does not record its task,
// so one that a restart or a later task has overtaken is known only by its conversation.
func (b *Bot) aboutPost(out store.Outgoing) context.Context {
	ctx := logs.With(b.life, slog.String("platform", out.Thread.Platform), slog.String("chat", out.Thread.Chat))
	poster, _ := b.delivery.posters.Load(out.Thread)
	switch task, known := poster.(*store.Task); {
	case out.Finished != nil:
		return about(ctx, *out.Finished)
	case known && task.Conversation == out.Conversation && !out.At.Before(task.Started):
		return about(ctx, *task)
	case out.Conversation != "":
		return logs.With(ctx, slog.String("conversation", out.Conversation))
	}
	return ctx
}
