package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"deckhand/agent/attach"
	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/agent/workspace"
	"deckhand/internal/say"
	"deckhand/store"
)

type delegateArguments struct {
	Agent  string `json:"agent"`
	Goal   string `json:"goal" jsonschema:"complete in itself: it sees none of this conversation"`
	Resume int    `json:"resume,omitempty" jsonschema:"a stopped job's number"`
}

// DelegateTool is the one by which the lead hands a goal to a sub-agent of one of those kinds.
func DelegateTool(kinds []SubAgent) Tool {
	byName := map[string]SubAgent{}
	for _, kind := range kinds {
		byName[kind.Name] = kind
	}
	names := slices.Sorted(maps.Keys(byName))
	var offers []string
	for _, name := range names {
		offers = append(offers, name+" ("+byName[name].Talent+")")
	}
	kindOf := func(a delegateArguments) SubAgent { return byName[strings.ToLower(strings.TrimSpace(a.Agent))] }
	return NewTool(Spec[delegateArguments]{
		Name:        "delegate",
		Description: "Hand a goal to a sub-agent and wait for its result. Several calls in one step run at once. Agents: " + strings.Join(offers, "; ") + ".",
		Run: func(ctx context.Context, env *ToolEnv, a delegateArguments) (store.Result, error) {
			if kindOf(a).Name == "" {
				return store.Result{}, fmt.Errorf("there is no agent %q; the agents are %s", a.Agent, strings.Join(names, ", "))
			}
			return delegate(ctx, env, kindOf(a), a)
		},
		Line:  func(a delegateArguments) say.Text { return cmp.Or(kindOf(a).Handover, say.Verbatim).With(a.Goal) },
		Block: func(a delegateArguments, _ Step) Block { return Block{Input: Listing{Text: a.Goal}} },
	})
}

func delegate(ctx context.Context, env *ToolEnv, kind SubAgent, a delegateArguments) (store.Result, error) {
	switch earlier, err := env.Jobs.Jobs(env.Events(), a.Resume); {
	case err != nil:
		return store.Result{}, err
	case a.Resume != 0 && (len(earlier) == 0 || earlier[0].Agent != kind.Name || earlier[0].Workers || earlier[0].Open):
		return store.Result{}, fmt.Errorf("job %d is not a stopped job of the %s that delegate can resume; leave resume out to start afresh", a.Resume, kind.Name)
	case strings.TrimSpace(a.Goal) == "":
		return store.Result{}, errors.New("the goal is empty")
	case kind.Supervisor == nil && len(history.Uncopied(env.Events())) > 0:
		// Using the sandbox puts what has been fetched in the folder, where the delegate will look for it.
		if err := env.Sandbox.UseFiles(ctx, func(workspace.Box) error { return nil }); err != nil {
			return store.Result{}, err
		}
	}
	if kind.Vet != nil {
		if question, err := kind.Vet(env, a.Goal); question != nil || err != nil {
			return *cmp.Or(question, &store.Result{}), err
		}
	}
	return env.Order(store.Order{Action: store.JobRun, Agent: kind.Name, Add: []store.Node{{ID: kind.Name, Goal: a.Goal, Resumes: a.Resume}}}), nil
}

// reportDelegate tells the lead how a delegate's job came out.
func reportDelegate(reader *jobs.Reader, job *jobs.Job) (store.Result, error) {
	node := job.Nodes[0]
	end := node.End()
	if end == nil {
		return store.Result{Status: store.StatusFailed, Text: fmt.Sprintf("Job %d was cancelled before the %s began.", job.ID, job.Agent)}, nil
	}
	log, err := reader.Log(node.Tries[len(node.Tries)-1].Log)
	result := store.Result{Text: fmt.Sprintf("The %s has finished job %d.", job.Agent, job.ID), Saved: history.Uncopied(log)}
	if end.Outcome != store.Answered {
		result.Status = store.StatusFailed
		result.Text = fmt.Sprintf("The %s did not finish job %d: %s. Any files that it made are in the folder.", job.Agent, job.ID, jobs.WhyUnfinished(end.Outcome))
	}
	var made []string
	for _, file := range slices.Concat(end.Files, result.Saved) {
		made = append(made, fmt.Sprintf("%q", file.Name))
	}
	if end.Text != "" {
		result.Text = history.Lines(result.Text, history.Untrusted(end.Text))
	}
	if len(made) > 0 {
		result.Text = history.Lines(result.Text, "New or changed in the folder meanwhile: "+strings.Join(made, ", "))
	}
	if gaps := attach.Gaps(end, say.English); len(gaps) > 0 {
		result.Text = history.Lines(result.Text, "Beware: "+strings.Join(gaps, "; ")+".")
	}
	return result, err
}
