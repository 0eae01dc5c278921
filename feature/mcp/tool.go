package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/feature/provenance"
	"deckhand/feature/signin"
	"deckhand/internal/say"
	"deckhand/store"
)

type request struct {
	Action    string   `json:"action" jsonschema:"list, describe or call"`
	Server    string   `json:"server"`
	Tool      string   `json:"tool,omitempty"`
	Query     string   `json:"query,omitempty"`
	Arguments jsonText `json:"arguments,omitempty" jsonschema:"A JSON object"`
}

// tool stands for all the servers' tools, so that the prompt is the same whatever they offer, and to whom.
func (s *Servers) tool() agent.Tool {
	return agent.NewTool(agent.Spec[request]{
		Name: "mcp", Run: s.run, Line: line, OwnLine: true,
		Description: "Use the team's own systems. A notice names the servers open to this person; without one there are none. " +
			"Describe a tool before you first call it. A call that needs approval asks for it by itself.",
		Block: func(r request, _ agent.Step) agent.Block {
			return agent.Block{Input: agent.JSONListing(cmp.Or(string(r.Arguments), r.Query, r.Tool))}
		},
	})
}

// The lines on a progress card.
var (
	stepCall  = say.New("Calling %s on %s", "调用 %[2]s 的 %[1]s")
	stepTools = say.New("Looking up the tools of %s", "查看 %s 的工具")
)

func line(r request) say.Text {
	if r.Action == "call" {
		return stepCall.With(r.Tool, r.Server)
	}
	return stepTools.With(r.Server)
}

func (s *Servers) openTo(seat store.Seat) []*server {
	return slices.DeleteFunc(slices.Clone(s.all), func(one *server) bool { return !one.Admits(seat) })
}

// find does not tell a server that is closed to the person from one that does not exist.
func (s *Servers) find(seat store.Seat, name string) (*server, error) {
	var names []string
	for _, one := range s.openTo(seat) {
		if one.Name == name {
			return one, nil
		}
		names = append(names, one.Name)
	}
	if names == nil {
		return nil, errors.New("no MCP server is open to this person in this chat; do without")
	}
	return nil, fmt.Errorf("there is no server named %q here; the servers are %s", name, strings.Join(names, ", "))
}

func (s *Servers) run(ctx context.Context, env *agent.ToolEnv, r request) (store.Result, error) {
	one, err := s.find(env.Seat(), r.Server)
	if err != nil {
		return store.Result{}, err
	}
	if !slices.Contains([]string{"list", "describe", "call"}, r.Action) {
		return store.Result{}, fmt.Errorf("the action must be list, describe or call, not %q", r.Action)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	through, err := one.clientFor(env.Seat().Person)
	isPersonal := err == nil && through != one.shared
	var result store.Result
	if err == nil {
		if isPersonal && provenance.NeedsLeave(env.Store, env.Seat(), one.Name, env.Grants()) {
			return provenance.AskLeave(env, one.Name), nil
		}
		err = provenance.NoteUse(env.Store, env.Seat(), one.Name, isPersonal)
	}
	if err == nil {
		result, err = exchange{catalogue{one.Config, through.redactor}, through, env}.run(ctx, r)
	}
	if errors.Is(err, signin.ErrMissing) || errors.Is(err, errUnauthorized) {
		return s.signIns.Ask(ctx, env, one.system, isPersonal)
	}
	return result, err
}
