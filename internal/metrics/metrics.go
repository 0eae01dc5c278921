// Package metrics is all that knows Prometheus. Every label's values come from
// the program or its settings, and none from a person or a model.
package metrics

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"deckhand/store"
)

const prefix = "deckhand_"

// Meters count what has happened since the start.
type Meters struct {
	registry                                   *prometheus.Registry
	tasks, modelCalls, tokens, cost, toolCalls *prometheus.CounterVec
	taskTime, modelTime, toolTime              *prometheus.HistogramVec
}

// New returns meters that stand at zero.
func New(version string) *Meters {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGauge(prometheus.GaugeOpts{Name: prefix + "build_info", Help: "The running version.", ConstLabels: prometheus.Labels{"version": version}}).Set(1)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels)
	}
	timer := func(name, help, label string) *prometheus.HistogramVec {
		seconds := []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600}
		return add.NewHistogramVec(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: seconds}, []string{label})
	}
	m := &Meters{
		registry:   registry,
		tasks:      counter("tasks_total", "Tasks that have ended.", "outcome"),
		taskTime:   timer("task_duration_seconds", "From a task's start to its end, waits for the person included.", "outcome"),
		modelCalls: counter("model_calls_total", "Requests to a model, each retry included.", "model", "result"),
		modelTime:  timer("model_call_duration_seconds", "From a request to the end of its reply, for those that worked.", "model"),
		tokens:     counter("tokens_total", "Tokens used. The kinds do not overlap.", "model", "kind"),
		cost:       counter("cost_total", "What the tokens cost at DECKHAND_PRICES.", "model"),
		toolCalls:  counter("tool_calls_total", "Tool calls by all agents.", "tool", "status"),
		toolTime:   timer("tool_call_duration_seconds", "How long tool calls took.", "tool"),
	}
	m.tasks.WithLabelValues(string(store.Answered))
	return m
}

// TaskEnded counts a task whose end is on disk.
func (m *Meters) TaskEnded(outcome store.Outcome, took time.Duration) {
	m.tasks.WithLabelValues(string(outcome)).Inc()
	m.taskTime.WithLabelValues(string(outcome)).Observe(took.Seconds())
}

// ModelAnswered counts a request that worked.
func (m *Meters) ModelAnswered(model string, used store.Usage, took time.Duration) {
	m.modelCalls.WithLabelValues(model, "ok").Inc()
	m.modelTime.WithLabelValues(model).Observe(took.Seconds())
	// The figures are a server's, and a counter panics at one below zero.
	for kind, count := range map[string]int{"input": used.Input - used.Cached, "cached": used.Cached, "output": used.Output} {
		m.tokens.WithLabelValues(model, kind).Add(float64(max(0, count)))
	}
	m.cost.WithLabelValues(model).Add(max(0, used.Cost))
}

// ModelFailed counts a request that did not.
func (m *Meters) ModelFailed(model string, cause store.Outcome) {
	m.modelCalls.WithLabelValues(model, string(cause)).Inc()
}

// ToolCalled counts a call that has returned.
func (m *Meters) ToolCalled(tool string, status store.Status, took time.Duration) {
	m.toolCalls.WithLabelValues(tool, string(status)).Inc()
	m.toolTime.WithLabelValues(tool).Observe(took.Seconds())
}

// Handler serves the meters, and the state of the sources at each request. It may be called once.
func (m *Meters) Handler(sources Sources) http.Handler {
	m.registry.MustRegister(state{sources})
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn), MaxRequestsInFlight: 4,
	})
}
