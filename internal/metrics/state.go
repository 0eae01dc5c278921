package metrics

import (
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"deckhand/sandbox"
	"deckhand/store"
)

// Sources are read at each scrape, so the gauges are right after a restart too.
type Sources struct {
	Store     *store.Store
	Sandboxes *sandbox.Manager
	// Health says of each part whether it works.
	Health func() map[string]bool
}

// state is a collector that declares nothing beforehand, so that each gauge is defined where it is read.
type state struct{ Sources }

func (state) Describe(chan<- *prometheus.Desc) {}

type gauges chan<- prometheus.Metric

func (g gauges) set(name, help string, value float64, labels prometheus.Labels) {
	g <- prometheus.MustNewConstMetric(prometheus.NewDesc(prefix+name, help, nil, labels), prometheus.GaugeValue, value)
}

func (g gauges) setEach(name, help, label string, counts map[string]int) {
	for value, count := range counts {
		g.set(name, help, float64(count), prometheus.Labels{label: value})
	}
}

func (s state) Collect(out chan<- prometheus.Metric) {
	g, healthy := gauges(out), map[string]int{}
	for part, works := range s.Health() {
		if healthy[part] = 0; works {
			healthy[part] = 1
		}
	}
	g.setEach("healthy", "1 while a part passes /healthz.", "part", healthy)

	load := s.Sandboxes.Load()
	g.setEach("sandboxes", "Sandboxes now. Those of research workers, and sealed containers, take none of the capacity.", "state",
		map[string]int{"in_use": load.InUse, "idle": load.Idle, "worker": load.Workers, "sealed": load.Sealed})
	g.set("sandbox_queue_length", "Agents that wait for a sandbox.", float64(load.Queued), nil)
	g.set("sandbox_capacity", "How many people's sandboxes may exist at once.", float64(s.Sandboxes.Capacity()), nil)

	if free, known := s.Store.FreeSpace(); known {
		g.set("disk_free_bytes", "Room on the data folder's disk.", free, nil)
	}
	if err := s.Store.View(g.readStore); err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
	}
}

func (g gauges) readStore(tx *store.Tx) error {
	g.set("store_size_bytes", "The database, without the files beside it.", float64(tx.Size()), nil)
	tasks, badTask := tx.Tasks().All()
	inbox, badInbound := tx.Inbox().All()
	outbox, badOutgoing := tx.Outbox().All()
	if err := errors.Join(badTask, badInbound, badOutgoing); err != nil {
		return err
	}
	var asking int
	for _, task := range tasks {
		if task.Question != 0 {
			asking++
		}
	}
	g.setEach("open_tasks", "Tasks that have not ended.", "state", map[string]int{"working": len(tasks) - asking, "asking": asking})
	setQueue(g, "inbox", inbox, func(in store.Inbound) time.Time { return in.At })
	setQueue(g, "outbox", outbox, func(out store.Outgoing) time.Time { return out.At })
	return nil
}

func setQueue[T any](g gauges, name string, entries []T, queuedAt func(T) time.Time) {
	var oldest time.Duration
	for _, entry := range entries {
		if at := queuedAt(entry); !at.IsZero() {
			oldest = max(oldest, time.Since(at))
		}
	}
	g.set(name+"_length", "Entries in the "+name+".", float64(len(entries)), nil)
	g.set(name+"_oldest_seconds", "The age of the oldest, or 0.", oldest.Seconds(), nil)
}
