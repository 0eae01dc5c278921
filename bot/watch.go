package bot

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"deckhand/internal/logs"
	"deckhand/store"
)

// Meter hears of each task's end, once that is on disk.
type Meter interface {
	TaskEnded(outcome store.Outcome, took time.Duration)
}

// about has log lines name a task, by an id that outlives a restart.
func about(ctx context.Context, task store.Task) context.Context {
	return logs.With(ctx, slog.Any("person", task.Person), slog.String("task", fmt.Sprintf("%s-%d", task.Conversation, task.First)))
}

// conclude ends a task, and tells the operator.
func (b *Bot) conclude(ctx context.Context, j *journal, end *store.End) error {
	if err := j.finish(end); err != nil { // which learns whose budget it was
		return err
	}
	took := time.Since(j.task.Started)
	if b.config.Meter != nil {
		b.config.Meter.TaskEnded(end.Outcome, took)
	}
	slog.InfoContext(ctx, "task ended", "outcome", end.Outcome, "took", took.Round(time.Millisecond), "tokens", end.Used.Input+end.Used.Output)
	return nil
}
