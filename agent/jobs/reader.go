package jobs

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"deckhand/store"
)

// Reader reads a conversation's jobs, and its sub-agents' logs. It is safe for concurrent use.
type Reader struct {
	Store        *store.Store
	Conversation *store.Conversation

	// ends holds the Try of each log that has ended, since that never changes.
	ends sync.Map
}

// Jobs returns those of the conversation's jobs that have one of the ids, as its log stands in events.
func (r *Reader) Jobs(events []store.Event, ids ...int) ([]*Job, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return r.fill(slices.DeleteFunc(In(events), func(job *Job) bool { return !slices.Contains(ids, job.ID) }))
}

// Open returns the jobs that are open.
func (r *Reader) Open(events []store.Event) ([]*Job, error) {
	if !mayBeOpen(events) {
		return nil, nil
	}
	return r.fill(slices.DeleteFunc(In(events), func(job *Job) bool { return !job.Open }))
}

func (r *Reader) fill(jobs []*Job) ([]*Job, error) {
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
func (r *Reader) fillNode(tx *store.Tx, job *Job, node *Node) error {
	for _, seq := range node.ordered {
		node.Log, node.Since = fmt.Sprintf("%d.%d.%d", job.ID, node.Number, seq), seq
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
func (r *Reader) Log(name string) ([]store.Event, error) {
	return store.Read(r.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().SubEvents(r.Conversation, name) })
}

// DelegateLogs returns the logs of the sub-agents that did those jobs in the conversation's own folder, by name.
func (r *Reader) DelegateLogs(jobs []*Job) (logs map[string][]store.Event, err error) {
	logs = map[string][]store.Event{}
	for _, job := range jobs {
		if job.Workers {
			continue
		}
		for _, node := range job.Nodes {
			for _, name := range node.Logs() {
				if logs[name], err = r.Log(name); err != nil {
					return nil, err
				}
			}
		}
	}
	return logs, nil
}

// Delegated returns the jobs that a log has to do with from an index on, which lies between tasks, and the logs that their delegates began since.
func (r *Reader) Delegated(log []store.Event, from int) ([]*Job, map[string][]store.Event, error) {
	ids := IDs(log[max(from, store.Outlined(log)):])
	all, err := r.Jobs(log, ids...)
	earlier, earlierErr := r.Jobs(log[:from], ids...)
	logs, logsErr := r.DelegateLogs(all)
	for _, job := range earlier {
		for _, node := range job.Nodes {
			for _, name := range node.Logs() {
				delete(logs, name)
			}
		}
	}
	return all, logs, errors.Join(err, earlierErr, logsErr)
}

// WithDelegates returns a part of the conversation's log, with the results that its delegates had among them in order of time. It must not be changed.
func (r *Reader) WithDelegates(log, part []store.Event) ([]store.Event, error) {
	outlined := store.Outlined(part)
	jobs, err := r.Jobs(log, IDs(part[outlined:])...)
	if err != nil {
		return nil, err
	}
	logs, err := r.DelegateLogs(jobs)
	var theirs []store.Event
	for _, event := range part[:outlined] {
		if result := log[event.Seq-1].Result; result != nil { // which the part has lost, if its task was rewound
			theirs = append(theirs, result.Delegated...)
		}
	}
	for _, log := range logs {
		theirs = append(theirs, slices.DeleteFunc(log, func(e store.Event) bool { return e.Result == nil })...)
	}
	if len(theirs) == 0 {
		return slices.Clip(part), err
	}
	part = slices.Concat(part, theirs)
	slices.SortStableFunc(part, func(a, b store.Event) int { return a.At.Compare(b.At) })
	return part, err
}
