package inprocess

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"deckhand/agent"
	"deckhand/agent/jobs"
	"deckhand/feature"
	"deckhand/feature/guard"
	"deckhand/store"
)

// probes is a feature whose tools write down what they do: work stands for any that takes time and
// prints, pay for any that needs approval, and graph for any that starts a job of workers.
type probes struct {
	guard *guard.Guard

	mu   sync.Mutex
	done []string
}

func (p *probes) note(what string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done = append(p.done, what)
}

// want takes what has been done since it was last called, in any order.
func (p *probes) want(t *testing.T, want ...string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Equal(slices.Sorted(slices.Values(p.done)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the tools did %q, want %q", p.done, want)
	}
	p.done = nil
}

type workArguments struct {
	Name    string `json:"name,omitempty"`
	Minutes int    `json:"minutes,omitempty"`
	Print   string `json:"print,omitempty"`
	Times   int    `json:"times,omitempty"`
}

func works(name string, minutes int) move {
	return calls("work", args{"name": name, "minutes": minutes})
}

func (p *probes) work(ctx context.Context, _ *agent.ToolEnv, a workArguments) (store.Result, error) {
	p.note("began " + a.Name)
	select {
	case <-time.After(time.Duration(a.Minutes) * time.Minute):
		return store.Result{Text: strings.Repeat(a.Print, max(a.Times, 1))}, nil
	case <-ctx.Done():
		p.note("cut " + a.Name)
		return store.Result{}, ctx.Err()
	}
}

// workCell has the work's name stand for its code.
func workCell(a workArguments, _ agent.Step) agent.Cell {
	return agent.Cell{Source: agent.Listing{Language: "python", Text: a.Name}}
}

type payArguments struct {
	To string `json:"to"`
}

func pays(to string) move { return calls("pay", args{"to": to}) }

func (p *probes) pay(_ context.Context, env *agent.ToolEnv, a payArguments) (store.Result, error) {
	if grant := (store.Grant{Action: "pay", Target: a.To}); env.Approved == nil && !slices.Contains(env.Grants(), grant) {
		return env.RequestApproval(agent.ApprovalRequest{Action: "pay", Prompt: "Shall I pay " + a.To + "?", WiderGrants: []store.Grant{grant}}), nil
	}
	p.note("paid " + a.To)
	return store.Result{Text: "Paid " + a.To}, nil
}

// click asks the guard as the browser does, for the site that is named.
func (p *probes) click(_ context.Context, env *agent.ToolEnv, a workArguments) (store.Result, error) {
	for range a.Times {
		if request, _ := p.guard.Click(env, must(guard.Parse(a.Name))); request != nil {
			return env.RequestApproval(*request), nil
		}
	}
	return store.Result{}, nil
}

type graphArguments struct {
	Nodes []store.Node `json:"nodes,omitempty"`
	// Job, with Redo, names one to go on with.
	Job  int      `json:"job,omitempty"`
	Redo []string `json:"redo,omitempty"`
}

const handedIn store.PayloadKind[string] = "hand_in"

type handInArguments struct {
	Text string `json:"text"`
}

func handsIn(text string) move { return calls("hand_in", args{"text": text}) }

func (p *probes) Start(feature.Host) (feature.Feature, error) {
	graph := func(_ context.Context, env *agent.ToolEnv, a graphArguments) (store.Result, error) {
		return env.Order(store.Order{Job: a.Job, Action: store.JobRun, Agent: "worker", Add: a.Nodes, Redo: a.Redo}), nil
	}
	handIn := func(_ context.Context, _ *agent.ToolEnv, a handInArguments) (store.Result, error) {
		return store.Result{Payload: handedIn.New(a.Text)}, nil
	}
	return feature.Feature{
		Tools: []agent.Tool{
			agent.NewTool(agent.Spec[workArguments]{Name: "work", Description: "Work.", Run: p.work, Cell: workCell}),
			agent.NewTool(agent.Spec[workArguments]{Name: "click", Description: "Click.", Run: p.click}),
			agent.NewTool(agent.Spec[payArguments]{Name: "pay", Description: "Pay.", Run: p.pay}),
			agent.NewTool(agent.Spec[environmentArguments]{Name: "environment", Description: "Print.", Run: p.environment}),
			agent.NewTool(agent.Spec[struct{}]{Name: "sign_in", Description: "Ask.", Run: signIn}),
			agent.NewTool(agent.Spec[graphArguments]{Name: "graph", Description: "Start workers.", Run: graph}),
		},
		SubAgentTools: []agent.Tool{agent.NewTool(agent.Spec[handInArguments]{Name: "hand_in", Description: "Finish.", Run: handIn})},
		SubAgents: []feature.SubAgent{{
			SubAgent: agent.SubAgent{Kind: agent.Kind{Prompt: "You are a worker."}, Name: "worker", Talent: "works", Supervisor: supervisor{}},
			Uses:     []string{"work", "pay", "environment", "hand_in"},
		}},
	}, nil
}

// supervisor tells a worker how the nodes that it needs came out, and the lead how all did.
type supervisor struct{}

func standing(node *jobs.Node) string {
	switch end := node.End(); {
	case end == nil:
		return node.ID + " is waiting\n"
	case end.HandedIn == nil:
		return fmt.Sprintf("%s ended as %s\n", node.ID, end.Outcome)
	default:
		return fmt.Sprintf("%s found %s\n", node.ID, supervisor{}.Findings(end.HandedIn).Text)
	}
}

func (supervisor) Brief(_ []store.Event, job *jobs.Job, node *jobs.Node) (brief store.Message) {
	for _, id := range node.Needs {
		brief.Text += standing(job.Node(id))
	}
	brief.Text += node.ID
	return brief
}

func (supervisor) Report(_ context.Context, _ *agent.ToolEnv, job *jobs.Job) (result store.Result, _ error) {
	for _, node := range job.Nodes {
		result.Text += standing(node)
	}
	return result, nil
}

func (supervisor) Findings(payload *store.Payload) *agent.Findings {
	if payload == nil {
		return nil
	}
	return &agent.Findings{Text: *handedIn.In(payload)}
}

func (supervisor) HandIn() string               { return "hand_in" }
func (supervisor) HowToResume() string          { return "call graph again" }
func (supervisor) View(*jobs.Job) agent.JobView { return agent.JobView{} }
