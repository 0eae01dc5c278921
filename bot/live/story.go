package live

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/internal/say"
	"deckhand/store"
)

// state is how far a step or a node has come. The style sheet and the script know its values.
type state string

const (
	waiting state = "todo"
	running state = "doing"
	done    state = "done"
	failed  state = "failed"
	notDone state = "halted"
	dropped state = "dropped"
)

var stateNames = map[state]say.Phrase{
	waiting: say.PageToDo, running: say.PageRunning, done: say.PageDone, failed: say.RowFailed, notDone: say.RowNotDone, dropped: say.RowDropped,
}

var agentNames = map[string]say.Phrase{agent.Coder: say.PageCoder, agent.Browser: say.PageBrowser, agent.Researcher: say.PageResearcher}

// span is the life of a step or a node, which a replay goes through again.
type span struct {
	State        state
	Began, Ended time.Time
}

// story is what a page tells: a task, or one worker's part in it.
type story struct {
	Start time.Time
	// Question is what began it. Entries are in order of time.
	Question *store.Message
	Entries  []entry
	Steps    []*step
	Plans    []plan
	Files    []store.File
	// Last is the latest event. Live is set if more may follow, and Asking if that takes an answer from the person.
	Last         store.Event
	Live, Asking bool
	Used         store.Usage
}

// entry is drawn by the template that Kind names.
type entry struct {
	ID, Kind string
	At       time.Time
	Data     any
}

type plan struct {
	At, Until time.Time
	Items     []store.PlanItem
}

type step struct {
	span
	ID     string
	Number int
	// Agent is empty for the page's own. Aside is what the model said as it made the call.
	Agent  say.Phrase
	Aside  string
	Call   store.Call
	Result store.Result
}

func taskStory(r *record) *story {
	s := &story{Start: r.events[0].At, Last: r.last(), Live: r.open != nil}
	if s.Live {
		s.Used, s.Asking = r.open.Used, agent.Pending(r.events) != nil
	} else if s.Last.End != nil {
		s.Used = s.Last.End.Used
	}
	s.addSteps("", "", r.events)
	for _, event := range r.events {
		s.addTalk(event)
	}
	for _, job := range r.jobs {
		if job.IsWorker() {
			s.Entries = append(s.Entries, entry{fmt.Sprint("job-", job.ID), "job", cmp.Or(job.run, job.ordered), chartOf(job, s.Live)})
			continue
		}
		for _, node := range job.nodes {
			for _, try := range node.tries {
				s.addSteps(try.log, agentNames[job.Agent], try.events)
			}
		}
	}
	return s.inOrder()
}

// workerStory returns nil unless the log is that of one of the task's workers.
func workerStory(r *record, log string) *story {
	for _, job := range r.jobs {
		for _, node := range job.nodes {
			i := slices.IndexFunc(node.tries, func(try tryRecord) bool { return try.log == log })
			if i < 0 || !job.IsWorker() {
				continue
			}
			events := node.tries[i].events
			s := &story{Start: events[0].At, Last: events[len(events)-1], Question: &store.Message{Text: cmp.Or(node.Goal, node.ID)}}
			s.Live = r.open != nil && s.Last.End == nil
			for _, event := range events {
				if event.Reply != nil {
					s.Used = s.Used.Plus(event.Reply.Usage)
				}
			}
			s.addSteps("", "", events)
			return s.inOrder()
		}
	}
	return nil
}

// addTalk takes what passed between the person and the lead. Of notices, which hold their memory, it takes only an answer that was posted.
func (s *story) addTalk(event store.Event) {
	add := func(kind string, data any) {
		s.Entries = append(s.Entries, entry{fmt.Sprint("said-", event.Seq), kind, event.At, data})
	}
	switch {
	case event.Message != nil && s.Question == nil:
		s.Question = event.Message
	case event.Message != nil:
		add("message", event.Message)
	case event.Notice != nil && event.Notice.Kind == store.NoticeInterim && event.Notice.Post != "":
		add("interim", &store.Result{Question: &store.Question{Text: event.Notice.Post}})
	case event.Result != nil && event.Result.Question != nil:
		add("interim", event.Result)
	case event.Result != nil && event.Result.Plan != nil:
		if n := len(s.Plans); n > 0 {
			s.Plans[n-1].Until = event.At
		}
		s.Plans = append(s.Plans, plan{At: event.At, Items: event.Result.Plan})
	}
}

func (s *story) addSteps(log string, by say.Phrase, events []store.Event) {
	byCall := map[string]*step{}
	for _, event := range events {
		switch {
		case event.Reply != nil:
			aside := event.Reply.Text
			for i, call := range event.Reply.Calls {
				next := &step{span: span{State: running, Began: event.At}, ID: fmt.Sprint("step-", log, "-", event.Seq, "-", i), Agent: by, Aside: aside, Call: call}
				s.Entries, byCall[call.ID], aside = append(s.Entries, entry{next.ID, "step", event.At, next}), next, ""
			}
		case event.Message != nil && byCall[event.Message.Answers] != nil:
			byCall[event.Message.Answers].State, byCall[event.Message.Answers].Ended = done, event.At
		case event.Result != nil && byCall[event.Result.CallID] != nil:
			byCall[event.Result.CallID].settle(event)
			s.Files = append(s.Files, event.Result.Sent...)
		}
	}
	if len(events) == 0 || s.Live && events[len(events)-1].End == nil {
		return
	}
	for _, left := range byCall {
		if left.State == running {
			left.State, left.Ended = notDone, events[len(events)-1].At
		}
	}
}

func (s *step) settle(event store.Event) {
	s.Result, s.Ended = *event.Result, event.At
	switch event.Result.Status {
	case store.StatusOK:
		s.State = done
	case store.StatusPending, store.StatusRunning:
		s.State, s.Ended = running, time.Time{}
	case store.StatusCancelled, store.StatusInterrupted:
		s.State = notDone
	case store.StatusFailed:
		s.State = failed
	}
}

// inOrder numbers the steps as the card does.
func (s *story) inOrder() *story {
	slices.SortStableFunc(s.Entries, func(a, b entry) int { return a.At.Compare(b.At) })
	for _, e := range s.Entries {
		if next, ok := e.Data.(*step); ok {
			s.Steps = append(s.Steps, next)
			next.Number = len(s.Steps)
		}
	}
	if s.Last.End != nil {
		s.Files = append(s.Files, s.Last.End.Files...)
	}
	s.Files = slices.DeleteFunc(s.Files, func(file store.File) bool { return file.Blob == "" })
	s.Question = cmp.Or(s.Question, &store.Message{})
	return s
}

// verdict is the whole in a word or two.
type verdict struct {
	State state
	Name  say.Phrase
}

func (s *story) Verdict() verdict {
	switch end := s.Last.End; {
	case s.Asking:
		return verdict{waiting, say.CardWaiting}
	case s.Live:
		return verdict{running, say.CardWorking}
	case end != nil && end.Outcome == store.Answered:
		return verdict{done, say.CardDone}
	case end != nil && end.Outcome == store.Stopped:
		return verdict{notDone, say.CardStopped}
	}
	return verdict{failed, say.CardFailed}
}

// Took is the time so far.
func (s *story) Took() time.Duration {
	if s.Live {
		return time.Since(s.Start)
	}
	return s.Last.At.Sub(s.Start)
}
