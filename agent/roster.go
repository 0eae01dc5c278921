package agent

import (
	"fmt"
	"slices"
	"sync"

	"deckhand/store"
)

// Roster reads a conversation's jobs, and its sub-agents' logs. It is safe for concurrent use.
type Roster struct {
	Store        *store.Store
	Conversation *store.Conversation

	// ends holds the Try of each log that has ended, since that never changes.
	ends sync.Map
}

// Jobs returns those of the conversation's jobs that have one of the ids, as its log stands in events.
func (r *Roster) Jobs(events []store.Event, ids ...int) ([]*Job, error) {
	return r.fill(slices.DeleteFunc(jobsIn(events), func(job *Job) bool { return !slices.Contains(ids, job.ID) }))
}

func (r *Roster) open(events []store.Event) ([]*Job, error) {
	return r.fill(slices.DeleteFunc(jobsIn(events), func(job *Job) bool { return !job.Open }))
}

func (r *Roster) fill(jobs []*Job) ([]*Job, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	return jobs, r.Store.View(func(tx *store.Tx) error {
		for _, job := range jobs {
			for _, node := range job.Nodes {
				if err := r.fillNode(tx, job, node); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// fillNode passes over a try that a later order replaced before it began.
func (r *Roster) fillNode(tx *store.Tx, job *Job, node *Node) error {
	for _, seq := range node.ordered {
		node.Log, node.since = fmt.Sprintf("%d.%d.%d", job.ID, node.Number, seq), seq
		try, ended := r.ends.Load(node.Log)
		if !ended {
			last, err := tx.Logs().LastSubEvent(r.Conversation, node.Log)
			if err != nil {
				return err
			}
			if last == nil {
				continue
			}
			if node.Started = last.End == nil; node.Started {
				return nil
			}
			try, _ = r.ends.LoadOrStore(node.Log, Try{node.Log, last.End, last.At})
		}
		node.Tries, node.Log = append(node.Tries, try.(Try)), ""
	}
	return nil
}

// Log returns a sub-agent's log, which is empty until it starts.
func (r *Roster) Log(name string) ([]store.Event, error) {
	return store.Read(r.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().SubEvents(r.Conversation, name) })
}

// DelegateLogs returns the logs of the sub-agents that did those jobs in the conversation's own folder, by name.
func (r *Roster) DelegateLogs(jobs []*Job) (map[string][]store.Event, error) {
	logs := map[string][]store.Event{}
	for _, job := range jobs {
		for _, node := range job.Nodes {
			if job.IsWorker() {
				break
			}
			for _, name := range node.Logs() {
				var err error
				if logs[name], err = r.Log(name); err != nil {
					return nil, err
				}
			}
		}
	}
	return logs, nil
}
