package agent

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"deckhand/store"
)

// Meter hears of each tool call, by the name of a tool that exists or else "unknown".
type Meter interface {
	ToolCalled(tool string, status store.Status, took time.Duration)
}

// record tells the operator of a call. Its arguments and its result are the person's, and stay out.
func (r *run) record(ctx context.Context, name string, status store.Status, took time.Duration) {
	if !slices.ContainsFunc(r.Tools, func(tool Tool) bool { return tool.Name == name }) {
		name = "unknown"
	}
	if r.Meter != nil {
		r.Meter.ToolCalled(name, status, took)
	}
	level, message := slog.LevelDebug, "a tool was called"
	if status == store.StatusFailed {
		level, message = slog.LevelInfo, "a tool call failed" // which the model usually mends
	}
	slog.Log(ctx, level, message, "tool", name, "status", status, "took", took.Round(time.Millisecond))
}
