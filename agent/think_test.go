package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"deckhand/store"
)

// pickyModel refuses so many requests whatever they hold, and any with "poison" in it. Its summaries are the whole transcript.
type pickyModel struct{ hiccups, summaries int }

func (*pickyModel) Window(context.Context) int { return 100_000 }

func (m *pickyModel) Complete(_ context.Context, request Request) (*store.Reply, error) {
	text := strings.Join(transcript(request.Turns), "\n")
	if m.hiccups--; m.hiccups >= 0 || strings.Contains(text, "poison") {
		return nil, &ModelError{Outcome: store.ModelRefused, Cause: errors.New("no")}
	}
	if request.Prompt == "" {
		return &store.Reply{Text: "Done."}, nil
	}
	m.summaries++
	return &store.Reply{Text: text}, nil
}

// runOn takes up the last task of a log.
func runOn(t *testing.T, model Model, events ...store.Event) *run {
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	r := &run{Agent: &Agent{Store: st}, Profile: Profile{Model: model}, Task: Task{First: 1, Conversation: &store.Conversation{ID: "c"}}}
	r.journal, r.desk = &memoryJournal{numbered(events...)}, &Desk{run: r}
	for i, event := range events {
		if event.End != nil {
			r.First = uint64(i + 2)
		}
	}
	return r
}

func said(text string, uploads ...store.File) store.Event {
	return store.Event{Message: &store.Message{Text: text, Uploads: uploads}}
}

func wantInView(t *testing.T, r *run, wanted ...string) {
	t.Helper()
	view := strings.Join(transcript(r.request(false).Turns), "\n")
	for _, want := range wanted {
		if !strings.Contains(view, want) {
			t.Errorf("%q is missing from:\n%s", want, view)
		}
	}
}

func TestARefusalCostsNoMoreHistoryThanItMust(t *testing.T) {
	call := func(arguments string) store.Event {
		return store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "a", Arguments: arguments}}}}
	}
	result := store.Event{Result: &store.Result{CallID: "a", Text: "the result"}}
	for name, test := range map[string]struct {
		hiccups           int
		task              []store.Event
		withheld, refused bool
	}{
		"passing":        {hiccups: 1, task: []store.Event{said("go"), call("{}"), result}},
		"the model's":    {task: []store.Event{said("go"), call("poison"), result}, withheld: true},
		"a file's":       {task: []store.Event{said("go", store.File{Name: "f"}), {Profile: &store.Profile{Name: "f", Text: "poison"}}}, withheld: true},
		"the person's":   {task: []store.Event{said("poison")}, refused: true},
		"lasting anyhow": {hiccups: 99, task: []store.Event{said("go"), call("{}"), result}, refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			model := &pickyModel{hiccups: test.hiccups}
			r := runOn(t, model, append([]store.Event{said("I am Ada"), {Reply: &store.Reply{Text: "Hello."}}, {End: &store.End{}}}, test.task...)...)
			_, err := r.think(t.Context(), false)
			if withheld := anyWithheld(r.events()); (err != nil) != test.refused || withheld != test.withheld || (model.summaries > 0) != withheld {
				t.Errorf("error %v, withheld %v, %d summaries", err, withheld, model.summaries)
			}
			wantInView(t, r, "I am Ada", test.task[0].Message.Text)
		})
	}
}

func TestARefusedFileNameDoesNotComeBackInASummary(t *testing.T) {
	r := runOn(t, &pickyModel{}, said("read", store.File{Name: "poison.csv"}), store.Event{End: &store.End{}}, said("go", store.File{Name: "good.csv"}))
	for range 2 {
		if _, err := r.think(t.Context(), false); err != nil {
			t.Fatal(err)
		}
		sumAllUp(t, r)
	}
	if wantInView(t, r, fmt.Sprintf(uploadsNotice, `"good.csv"`)); anyWithheld(r.events()) {
		t.Error("the summary was refused")
	}
}

func sumAllUp(t *testing.T, r *run) {
	swaps, err := r.summary(t.Context(), len(r.journal.Events()), 5000)
	if err = errors.Join(err, r.journal.Append(swaps...)); err != nil {
		t.Fatal(err)
	}
}

func TestThePlanARunningJobAndAPlaceholderOutlastASummary(t *testing.T) {
	r := runOn(t, &pickyModel{}, said("go"), store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "a"}, {ID: "b"}, {ID: "c"}}}},
		store.Event{Result: &store.Result{CallID: "a", Plan: []store.PlanItem{{Text: "draw the chart"}}}},
		store.Event{Result: &store.Result{CallID: "b", Order: &store.Order{Job: 1, Agent: "browser", Action: store.JobRun}}},
		store.Event{Message: &store.Message{Answers: "c", Text: "{{password-abcdef}}"}})
	sumAllUp(t, r)
	wantInView(t, r, "- draw the chart", "Job 1 (browser)", taskNotice+"\ngo\n\n{{password-abcdef}}")
}

func TestABugInAToolOrAReportIsAFailedResult(t *testing.T) {
	result := runOn(t, &pickyModel{}).settle(t.Context(), func() (store.Result, error) { panic("a bug") })
	if result.Status != store.StatusFailed || !strings.Contains(result.Text, "outcome is unknown") {
		t.Errorf("got %+v", result)
	}
}

func TestManyMessagesBeforeTheFirstStepAreMadeToFit(t *testing.T) {
	long := said(strings.Repeat("1", 40_000))
	r := runOn(t, &pickyModel{}, long, long, long)
	if _, err := r.think(t.Context(), false); err != nil || r.request(false).tokens() > r.capacity(t.Context()) {
		t.Errorf("got %v, with %d tokens", err, r.request(false).tokens())
	}
}
