package browser

import (
	"errors"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/store"
)

// planEvery is the number of steps for which a plan lasts.
const planEvery = 5

const planReminder = "Give plan with your next call."

var errNoPlan = errors.New("not run, because plan is due; send the same actions again, with plan: {state, progress, obstacles, next}")

type plan struct {
	State     string `json:"state,omitempty" jsonschema:"where things stand"`
	Progress  string `json:"progress,omitempty" jsonschema:"what is done and found"`
	Obstacles string `json:"obstacles,omitempty"`
	Next      string `json:"next,omitempty" jsonschema:"the next steps"`
}

func (p plan) outlook() *store.Outlook {
	if p == (plan{}) {
		return nil
	}
	return new(store.Outlook(p))
}

// check insists on a plan that is due, but only once, so that a model that cannot write one still gets on.
func (p plan) check(events []store.Event) error {
	earlier := agent.ResultsOf(toolName, events)
	if p.outlook() != nil || !planDue(earlier) || len(earlier) > 0 && askedForPlan(earlier[len(earlier)-1]) {
		return nil
	}
	return errNoPlan
}

func askedForPlan(result *store.Result) bool { return strings.Contains(result.Text, errNoPlan.Error()) }

// planDue is true at the start, after a failure, and when the last plan is old.
func planDue(results []*store.Result) bool {
	if len(results) == 0 || results[len(results)-1].Status == store.StatusFailed {
		return true
	}
	return !slices.ContainsFunc(results[max(0, len(results)-planEvery+1):], func(result *store.Result) bool {
		return result.Outlook != nil || askedForPlan(result)
	})
}
