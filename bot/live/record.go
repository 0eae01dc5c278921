package live

import (
	"cmp"
	"slices"
	"time"

	"deckhand/agent/jobs"
	"deckhand/internal/say"
	"deckhand/store"
)

// record is one task's part of the store. Whatever is not in here cannot get onto its page.
type record struct {
	conversation string
	language     say.Language
	owner        store.Account
	// events end with the task's End, if it has one.
	events []store.Event
	// open is nil unless the task is under way.
	open *store.Task
	jobs []jobRecord
}

type jobRecord struct {
	*jobs.Job
	// ordered is when this task first had to do with it, and run when it last set it going.
	ordered, run time.Time
	nodes        []nodeRecord
}

// nodeRecord is a node as it stood when the task ended. It has the tries of earlier tasks too, since the job's outcome rests on them.
type nodeRecord struct {
	*jobs.Node
	added time.Time
	tries []tryRecord
}

// tryRecord is a sub-agent's log. Its events are those of this task. A worker's are read only for its own page, since a job may have hundreds.
type tryRecord struct {
	log          string
	began, ended time.Time
	end          *store.End
	events       []store.Event
}

func (r *record) last() store.Event { return r.events[len(r.events)-1] }

// covers reports whether a sub-agent's event is this task's. A job can go on from one task to the next.
func (r *record) covers(event store.Event) bool {
	return !event.At.Before(r.events[0].At) && !r.endedBefore(event)
}

func (r *record) endedBefore(event store.Event) bool {
	return r.last().End != nil && event.At.After(r.last().At)
}

func readRecord(st *store.Store, s pass, worker string) (*record, error) {
	r, conversation := &record{conversation: s.conversation, language: s.language}, &store.Conversation{ID: s.conversation}
	var log []store.Event
	if err := st.View(func(tx *store.Tx) (err error) {
		if first, err := tx.Logs().Event(s.conversation, s.first); first == nil {
			return cmp.Or[error](err, errTaskGone)
		}
		if stored, err := tx.Conversations().Get(s.conversation); stored == nil {
			return cmp.Or[error](err, errTaskGone)
		} else if r.owner, err = tx.Accounts().Get(stored.Person); err != nil {
			return err
		}
		if r.open, err = tx.Tasks().Get(s.conversation); err == nil {
			log, err = tx.Logs().From(conversation, s.first)
		}
		return err
	}); err != nil {
		return nil, err
	}
	log, ended := store.ThroughTask(log, s.first)
	if ended {
		r.open = nil
	}
	r.events = log[s.first-1:]
	all, err := (&jobs.Reader{Store: st, Conversation: conversation}).Jobs(log, jobs.IDs(r.events)...)
	if err != nil {
		return nil, err
	}
	return r, st.View(func(tx *store.Tx) error {
		for _, job := range all {
			if err := r.addJob(tx, conversation, job, worker); err != nil {
				return err
			}
		}
		return nil
	})
}

// addJob keeps a job that this task ran or worked on.
func (r *record) addJob(tx *store.Tx, c *store.Conversation, job *jobs.Job, worker string) error {
	j, added := jobRecord{Job: job}, map[string]time.Time{}
	for _, event := range slices.Backward(r.events) {
		if event.Result != nil && event.Result.Order != nil && event.Result.Order.Job == job.ID {
			if j.ordered = event.At; j.run.IsZero() && event.Result.Order.Action == store.JobRun {
				j.run = event.At
			}
			for _, node := range event.Result.Order.Add {
				added[node.ID] = event.At
			}
		}
	}
	isOurs := !j.run.IsZero()
	for _, node := range job.Nodes {
		n := nodeRecord{Node: node, added: added[node.ID]}
		for _, name := range node.Logs() {
			try, err := r.readTry(tx, c, name, !job.Workers || name == worker)
			if err != nil {
				return err
			} else if try != nil {
				n.tries, isOurs = append(n.tries, *try), isOurs || !try.began.Before(r.events[0].At)
			}
		}
		n.forgetLaterTries()
		j.nodes = append(j.nodes, n)
	}
	if isOurs {
		r.jobs = append(r.jobs, j)
	}
	return nil
}

// forgetLaterTries takes out of the job what was found after the task had ended.
func (n nodeRecord) forgetLaterTries() {
	for i, try := range n.Tries {
		if i >= len(n.tries) || n.tries[i].end == nil {
			n.Log, n.Tries = try.Log, n.Tries[:i]
			return
		}
	}
}

// readTry returns nil for a log that a later task began.
func (r *record) readTry(tx *store.Tx, c *store.Conversation, name string, whole bool) (*tryRecord, error) {
	first, err := tx.Logs().FirstSubEvent(c, name)
	if first == nil || r.endedBefore(*first) {
		return nil, err
	}
	try := &tryRecord{log: name, began: first.At}
	last, err := tx.Logs().LastSubEvent(c, name)
	if last != nil && last.End != nil && !r.endedBefore(*last) {
		try.ended, try.end = last.At, last.End
	}
	if whole && err == nil {
		try.events, err = tx.Logs().SubEvents(c, name)
		try.events = slices.DeleteFunc(try.events, func(e store.Event) bool { return !r.covers(e) })
	}
	return try, err
}
