package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"deckhand/agent/history"
	"deckhand/store"
)

type actArguments struct {
	Target string `json:"target,omitempty"`
}

// guarded is a tool that needs approval for each target, and notes those on which it has acted.
func guarded(request ApprovalRequest, acted func(env *ToolEnv, target string)) Tool {
	return NewTool(Spec[actArguments]{Name: "act", Run: func(_ context.Context, env *ToolEnv, a actArguments) (store.Result, error) {
		grant := store.Grant{Action: request.Action, Target: a.Target}
		if request.WiderGrants = []store.Grant{grant}; env.Approved == nil && !slices.Contains(env.Grants(), grant) {
			return env.RequestApproval(request), nil
		}
		acted(env, a.Target)
		return store.Result{Text: "done"}, nil
	}})
}

// act has the model call that tool, and the person answer if they are asked.
func act(t *testing.T, r *lead, target, answer string) (asked bool) {
	reply := &store.Reply{Calls: []store.Call{{ID: "a", Name: "act", Arguments: fmt.Sprintf(`{"target": %q}`, target)}}}
	err := errors.Join(r.log.Append(store.Event{Reply: reply}), r.tools.runAll(t.Context(), reply))
	message := &store.Message{Text: answer}
	if Answer(r.log.Events(), message); message.Answers != "" {
		err = errors.Join(err, r.log.Append(store.Event{Message: message}), r.tools.runDecided(t.Context()))
	}
	if err != nil {
		t.Fatal(err)
	}
	return message.Answers != ""
}

func TestOnlyAYesRunsACallAndOnlyOneForTheTaskCoversTheNext(t *testing.T) {
	var done []string
	tool := guarded(ApprovalRequest{Action: "send"}, func(_ *ToolEnv, target string) { done = append(done, target) })
	r := runOn(t, &pickyModel{}, said("go")).using(tool)
	for i, step := range []struct {
		target, answer string
		asks           bool
	}{
		{"a", "no", true}, {"a", "why?", true}, {"a", "ok", true}, {"a", "Approve for this task", true}, {"a", "", false}, {"b", "不", true},
	} {
		if asked := act(t, r, step.target, step.answer); asked != step.asks {
			t.Errorf("call %d: asked is %v", i, asked)
		}
	}
	if !slices.Equal(done, []string{"a", "a", "a"}) {
		t.Errorf("it acted on %q", done)
	}
	next := runOn(t, &pickyModel{}, append(r.log.Events(), store.Event{End: &store.End{}}, said("again"))...).using(tool)
	if !act(t, next, "a", "no") {
		t.Error("the grant outlived its task")
	}
}

// askedInAStep is a log in which the first of two calls has asked for a grant, and the person has said yes.
func askedInAStep(then ...store.Event) []store.Event {
	question := ApprovalRequest{Grants: []store.Grant{{Action: "send"}}}.Question("")
	return append([]store.Event{
		said("go"), {Reply: &store.Reply{Calls: []store.Call{{ID: "a", Name: "act", Arguments: `{"target": "a"}`}, {ID: "b", Name: "act", Arguments: `{"target": "b"}`}}}},
		{Result: &store.Result{CallID: "a", Status: store.StatusPending, Question: question}}, {Result: &store.Result{CallID: "b", Status: store.StatusPending, Deferred: true}},
		{Message: &store.Message{Answers: "a", Decision: store.Yes}},
	}, then...)
}

func TestAStepGoesOnAfterAGrantUnlessThatIsTakenBackOrACallWasCut(t *testing.T) {
	for name, c := range map[string]struct {
		then   []store.Event
		ran    string
		grants int
	}{
		"a yes":   {nil, "ab", 1},
		"a wait":  {[]store.Event{said("wait, no")}, "", 0},
		"a crash": {[]store.Event{{Result: &store.Result{CallID: "a", Status: store.StatusInterrupted}}}, "", 1},
	} {
		var ran string
		r := runOn(t, &pickyModel{}, askedInAStep(c.then...)...).using(NewTool(Spec[actArguments]{
			Name: "act", Run: func(_ context.Context, _ *ToolEnv, a actArguments) (store.Result, error) {
				ran += a.Target
				return store.Result{}, nil
			},
		}))
		if err := r.tools.runDecided(t.Context()); err != nil || ran != c.ran || len(r.env.Grants()) != c.grants || len(history.Waiting(r.log.Events())) > 0 {
			t.Errorf("after %s: ran %q, with the grants %v (%v)", name, ran, r.env.Grants(), err)
		}
	}
}

func TestADeclinedCallKeepsItsPayload(t *testing.T) {
	const plans store.PayloadKind[string] = "plan"
	r := runOn(t, &pickyModel{}, said("go"), store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "a", Name: "act"}}}},
		store.Event{Result: &store.Result{CallID: "a", Status: store.StatusPending, Question: ApprovalRequest{}.Question(""), Payload: plans.New("pay")}},
		store.Event{Message: &store.Message{Answers: "a", Decision: store.No}})
	err := r.tools.runDecided(t.Context())
	if result := history.ResultsOf("act", r.log.Events())[0]; err != nil || result.Status != store.StatusCancelled || plans.Of(result) == nil {
		t.Errorf("got %+v (%v)", result, err)
	}
}

func TestACrashInAnApprovedCallRepeatsItOnlyIfItHasDoneNothing(t *testing.T) {
	for repeatable, want := range map[bool]int{false: 1, true: 2} {
		var onDisk []store.Event
		runs := 0
		tool := guarded(ApprovalRequest{Repeatable: repeatable}, func(env *ToolEnv, _ string) { runs, onDisk = runs+1, slices.Clone(env.Events()) })
		act(t, runOn(t, &pickyModel{}, said("go")).using(tool), "a", "Approve")
		// The next start finds the log as it was during the call.
		if err := runOn(t, &pickyModel{}, onDisk...).using(tool).tools.runDecided(t.Context()); err != nil || runs != want {
			t.Errorf("repeatable %v: ran %d times, want %d (%v)", repeatable, runs, want, err)
		}
	}
}

func TestAYesIsNotActedOnOnceThePersonHasSaidMore(t *testing.T) {
	r := runOn(t, &pickyModel{}, said("go"), store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "a", Name: "act"}}}},
		store.Event{Result: &store.Result{CallID: "a", Status: store.StatusPending, Question: ApprovalRequest{}.Question("")}},
		store.Event{Message: &store.Message{Answers: "a", Decision: store.Yes}}, said("wait"))
	r.using(guarded(ApprovalRequest{}, func(*ToolEnv, string) { t.Error("it acted") }))
	if err := r.tools.runDecided(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantInView(t, r, "wrote again")

	var acted bool
	r = runOn(t, &pickyModel{}, append(r.log.Events()[:4:4], said("yes"))...).using(guarded(ApprovalRequest{}, func(*ToolEnv, string) { acted = true }))
	if err := r.tools.runDecided(t.Context()); err != nil || !acted {
		t.Errorf("a second yes undid the first (%v)", err)
	}
}
