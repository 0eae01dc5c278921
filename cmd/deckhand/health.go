package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/intake"
	"deckhand/internal/trim"
)

const (
	// reconnectTime is how long a platform that has worked may be away before that is a failure.
	reconnectTime = 5 * time.Second
	// The engine has probeTime to answer, and is then left alone for probePause.
	probeTime, probePause = 3 * time.Second, 2 * time.Second
)

// health answers /healthz. It keeps no verdict, so it recovers as soon as its parts do.
type health struct {
	platforms []chat.Platform
	core      interface{ Health(string) intake.Health }
	engine    *probe
	disk      interface{ HasRoom(int64) bool }
	redactor  *strings.Replacer
}

// finding is the state of one part. One that works may still have something to say.
type finding struct {
	part, remark string
	works        bool
}

func (h *health) check() (findings []finding) {
	for _, platform := range h.platforms {
		name := platform.Traits().Name
		findings = append(findings, hearing(name, h.core.Health(name)))
	}
	// The engine's own words would tell the public where it is, so they go to the log.
	return append(findings,
		verdict("engine", h.engine.answers(), "the sandbox engine does not answer"),
		verdict("disk", h.disk.HasRoom(0), "the data folder's disk is full"))
}

func verdict(part string, works bool, otherwise string) finding {
	if works {
		return finding{part: part, works: true}
	}
	return finding{part: part, remark: otherwise}
}

func hearing(platform string, state intake.Health) finding {
	if state.Problem == nil {
		return verdict(platform, state.Worked, "not connected yet")
	}
	away := time.Since(state.Since)
	return finding{
		part: platform, works: state.Worked && away < reconnectTime,
		remark: fmt.Sprintf("not receiving messages for %s: %v", away.Round(time.Second), state.Problem),
	}
}

func (h *health) byPart() map[string]bool {
	parts := map[string]bool{}
	for _, f := range h.check() {
		parts[f.part] = f.works
	}
	return parts
}

// before answers /healthz, and /livez whatever state the parts are in. It leaves every other path to next.
func (h *health) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/livez" {
			_, _ = io.WriteString(w, "alive\n")
			return
		}
		if r.URL.Path != "/healthz" {
			next.ServeHTTP(w, r)
			return
		}
		var report strings.Builder
		status := http.StatusOK
		for _, f := range h.check() {
			state := "ok"
			if !f.works {
				state, status = "failing", http.StatusServiceUnavailable
			}
			if f.remark != "" {
				state += ": " + trim.OneLine(h.redactor.Replace(f.remark))
			}
			fmt.Fprintf(&report, "%s %s\n", f.part, state)
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, report.String())
	})
}

// probe asks the engine one question at a time, however many ask it.
type probe struct {
	ping func(context.Context) error

	mu      sync.Mutex
	asked   time.Time
	problem error
}

func (p *probe) answers() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.asked) >= probePause {
		ctx, cancel := context.WithTimeout(context.Background(), probeTime) // not a request's, since others share the answer
		defer cancel()
		problem := p.ping(ctx)
		if problem != nil && p.problem == nil {
			slog.Error("the engine does not answer", "error", problem)
		} else if problem == nil && p.problem != nil {
			slog.Info("the engine answers again")
		}
		p.asked, p.problem = time.Now(), problem
	}
	return p.problem == nil
}
