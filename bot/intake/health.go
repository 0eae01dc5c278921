package intake

import (
	"log/slog"
	"sync"
	"time"
)

// Health is whether a platform's messages are getting through.
type Health struct {
	// Problem is nil while they are, and Since is when that last changed.
	Problem error
	Since   time.Time
	// Worked is set once they have, at any time since the start.
	Worked bool
}

// HealthReports keeps what each platform last said of its connection. The zero value is ready.
type HealthReports struct {
	mu        sync.Mutex
	platforms map[string]Health
}

// Report implements [chat.Inbox]. It logs each change.
func (h *HealthReports) Report(platform string, problem error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	before, known := h.platforms[platform]
	now := Health{Problem: problem, Since: before.Since, Worked: before.Worked || problem == nil}
	changed := !known || (problem == nil) != (before.Problem == nil)
	if changed {
		now.Since = time.Now()
	}
	switch {
	case problem == nil && changed:
		slog.Info("listening", "platform", platform)
	case problem != nil && (changed || problem.Error() != before.Problem.Error()):
		slog.Warn("not receiving messages", "platform", platform, "error", problem)
	}
	if h.platforms == nil {
		h.platforms = map[string]Health{}
	}
	h.platforms[platform] = now
}

// Health returns what a platform last reported. It is zero before the first report.
func (h *HealthReports) Health(platform string) Health {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.platforms[platform]
}
