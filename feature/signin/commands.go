package signin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"

	"deckhand/bot/command"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

const connectCommand = "connect"

// withSecret is what may follow a name: one word, a login, or words such as "with my token" and one more.
const withSecret = `(?: \S+| \S+:[^/\s].*|(?i:(?: (?:with|using|my|the))*(?: (?:token|key|password|login|bearer|basic):?)+) \S+)?`

func (p *Plugin) commands() []command.Command {
	var names []string
	for _, s := range p.systems {
		names = append(names, regexp.QuoteMeta(s.Name))
	}
	name := `(?i:\S+|` + strings.Join(names, "|") + `)[.!]?` // an MCP server's may have spaces
	return []command.Command{
		{Name: "connections", Help: doesConnections, Run: p.list},
		{Name: connectCommand, Arguments: name + withSecret, IsMeant: p.isConnectMeant, Help: doesConnect, Prepare: p.connect, Secrets: taker{p}},
		{Name: "disconnect", Arguments: name, IsMeant: p.isDisconnectMeant, Help: doesDisconnect, Run: p.disconnect},
	}
}

// isConnectMeant leaves "connect the dots" to the model, but not a token after a mistyped name.
// It goes only by the names that are open to the person, so that they cannot find out the others by trying.
func (p *Plugin) isConnectMeant(by store.Person, arguments string) bool {
	name, _ := taker{p}.Split(by, arguments)
	return name != "" || Token.judge(arguments) == command.LikeSecret
}

// isDisconnectMeant takes any one word, since a sign-in outlasts its system's being open to the person.
func (p *Plugin) isDisconnectMeant(by store.Person, arguments string) bool {
	name, _ := taker{p}.Split(by, arguments)
	return name != "" || !strings.Contains(arguments, " ")
}

func (p *Plugin) list(tx *store.Tx, r command.Request) (string, error) {
	var lines []string
	var hasMore bool
	for _, s := range p.systems {
		if !s.Admits(r.Seat) {
			hasMore = hasMore || !r.Thread.Private && p.openTo(r.Person, s.Name) != nil
			continue
		}
		line := fmt.Sprintf("- `%s` (%s)", s.Name, s.Kind)
		if s.Description != "" {
			line += " " + markup.Escape(trim.Clip(trim.OneLine(s.Description), 200))
		}
		state := ready.With()
		if _, err := p.vault.get(tx, r.Person, s); err == nil {
			state = signedIn.With()
		} else if s.Form != "" && (s.HasAsked == nil || s.HasAsked()) {
			state = notSignedIn.With(s.Name)
		}
		lines = append(lines, line+" · "+state.In(r.Language))
	}
	answer := noneHere.In(r.Language)
	if lines != nil {
		answer = youCanUse.In(r.Language) + "\n" + command.List(lines, r.Language)
	}
	if hasMore {
		answer += "\n\n" + moreInPrivate.In(r.Language)
	}
	return answer, nil
}

func (p *Plugin) connect(ctx context.Context, r command.Request) (command.Change, error) {
	s := p.openTo(r.Person, r.Arguments)
	if s == nil {
		return command.Answer(whichOne.In(r.Language, connectCommand)), nil
	}
	in, err := invitation{}, ErrNotNeeded
	if s.Form != "" {
		in, err = p.invite(ctx, r.Person, s, r.Language)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && !s.Admits(r.Seat):
		return command.Answer(askInPrivate.In(r.Language)), nil
	case errors.Is(err, ErrNotNeeded):
		return command.Answer(needsNone.In(r.Language, s.Name)), nil
	case errors.Is(err, errNoAddress):
		return command.Answer(noAddress.In(r.Language, s.Name)), nil
	case err != nil:
		slog.WarnContext(ctx, "cannot begin a sign-in", "system", s.Name, "error", err)
		return command.Answer(cannotBegin.In(r.Language, s.Name, markup.Escape(err.Error()))), nil
	}
	return func(tx *store.Tx, r command.Request) (answer string, err error) {
		if !r.Thread.Private {
			answer = seePrivateChat.In(r.Language, s.Name)
		}
		return answer, p.post(tx, r.Seat, in)
	}, nil
}

// disconnect also erases what was given for a system that has since been closed to the person, or removed.
func (p *Plugin) disconnect(tx *store.Tx, r command.Request) (string, error) {
	name := r.Arguments
	if p.find(name) == nil {
		name = say.Bare(name)
	}
	tx.AfterCommit(func() { p.visits.drop(r.Person, name) })
	record, err := signIns.Find(tx, keyOf(r.Person, name)...)
	switch {
	case name == "":
		return whichOne.In(r.Language, "disconnect"), nil
	case record != nil:
		name = record.Name
	case err == nil:
		return nothingHeld.In(r.Language), nil
	}
	return disconnected.In(r.Language), p.erase(tx, r.Seat, name, "")
}
