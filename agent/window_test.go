package agent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/agent/workspace"
	"deckhand/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// memoryJournal is for a lead that has no sub-agents.
type memoryJournal struct {
	Journal
	events []store.Event
	drafts []string
}

func (j *memoryJournal) Drafted(text string) { j.drafts = append(j.drafts, text) }

func (j *memoryJournal) Events() []store.Event      { return j.events }
func (j *memoryJournal) Join(context.Context) error { return nil }
func (j *memoryJournal) Queued(bool)                {}
func (j *memoryJournal) Append(events ...store.Event) error {
	j.events = numbered(append(j.events, events...)...)
	return nil
}

// strictModel has a small window, and will not always write a summary.
type strictModel struct{ t *rapid.T }

const strictWindow = 3000

func (strictModel) Window(context.Context) int { return strictWindow }

func (m strictModel) Complete(_ context.Context, request Request) (*store.Reply, error) {
	if size := request.tokens(); size > strictWindow {
		m.t.Fatalf("a request has %d tokens", size)
	}
	var open []store.Call
	for i, turn := range request.Turns {
		switch {
		case turn.CallID != "" && (len(open) == 0 || open[0].ID != turn.CallID), turn.CallID == "" && len(open) > 0, i == 0 && turn.Reply != nil:
			m.t.Fatalf("turn %d is out of place in %q", i, outline(request.Turns))
		case turn.CallID != "":
			open = open[1:]
		case turn.Reply != nil:
			open = turn.Reply.Calls
		}
	}
	if len(open) > 0 {
		m.t.Fatalf("a call has no result in %q", outline(request.Turns))
	}
	if request.Prompt != "" && rapid.Bool().Draw(m.t, "refuses") {
		return nil, &ModelError{Outcome: store.ModelRefused, Cause: errors.New("no")}
	}
	return &store.Reply{Text: anyText.Draw(m.t, "reply")}, nil
}

var anyText = rapid.Custom(func(t *rapid.T) string {
	return strings.Repeat(rapid.SampledFrom([]string{"word ", "数据", "1234\n", "📈"}).Draw(t, "piece"), rapid.SampledFrom([]int{0, 1, 40, 300, 5000}).Draw(t, "times"))
})

// anyStep is a reply and what may follow it: results, questions and their answers, messages, asides and the task's end.
func anyStep(t *rapid.T) []store.Event {
	reply := &store.Reply{Text: anyText.Draw(t, "text")}
	step := []store.Event{{Reply: reply}}
	var later []store.Event
	for _, id := range []string{"a", "b", "c"}[:rapid.IntRange(0, 3).Draw(t, "calls")] {
		reply.Calls = append(reply.Calls, store.Call{ID: id, Arguments: anyText.Draw(t, "arguments")})
		result := &store.Result{CallID: id, Text: anyText.Draw(t, "result"), Brief: rapid.SampledFrom([]string{"", "brief"}).Draw(t, "brief")}
		message := store.Event{Message: &store.Message{Text: anyText.Draw(t, "said")}}
		switch rapid.IntRange(0, 4).Draw(t, "kind") {
		case 0:
			result.Status, result.Question, message.Message.Answers = store.StatusPending, &store.Question{}, id
			later = append(later, message)
		case 1:
			result.Status = store.StatusPending
			later = append(later, message, store.Event{Result: &store.Result{CallID: id}})
		case 2:
			later = append(later, store.Event{Result: &store.Result{CallID: history.AsidePrefix, Status: store.StatusOK, Text: "outcome", Order: &store.Order{Job: 1}}})
		}
		step = append(step, store.Event{Result: result})
	}
	if len(reply.Calls) == 0 {
		later = []store.Event{{End: &store.End{}}, {Message: &store.Message{Text: anyText.Draw(t, "next")}}}
	}
	return append(step, later...)
}

func TestAfterAnyCutEveryRequestFitsAndPairsEachCallWithItsResult(t *testing.T) {
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = st.Close() }()
	rapid.Check(t, func(t *rapid.T) {
		j := &memoryJournal{events: numbered(store.Event{Message: &store.Message{Text: anyText.Draw(t, "task")}})}
		w := &contextWindow{kind: Kind{Model: strictModel{t}}, log: taskLog{j, 1}, files: workspace.Files{Store: st, Conversation: "c"}}
		w.jobs = &jobs.Reader{Store: st, Conversation: &store.Conversation{ID: "c"}}
		for range rapid.IntRange(1, 6).Draw(t, "steps") {
			step := anyStep(t)
			_ = j.Append(step[:rapid.IntRange(1, len(step)).Draw(t, "crash")]...)
			for i, event := range slices.Backward(j.events) {
				if event.End != nil {
					w.log.first = uint64(i + 2)
					break
				}
			}
			if _, err := w.think(t.Context(), false); err != nil {
				t.Fatal(err)
			}
		}
	})
}
