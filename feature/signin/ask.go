package signin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"deckhand/agent"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

// action is that of a task's request for a sign-in.
const action = "sign_in"

const (
	declinedAdvice = "The person has not signed in to %s, so nothing was read from it or done there. Say that you could not use it, and that `connect %[1]s` signs them in. " +
		"Never ask for a token or a password yourself."
	cannotAsk = "%s needs the person's own sign-in, which cannot be asked for: %w; tell them so"
)

// IsRequest reports whether a result asked for a sign-in. A yes to that, in env.Approved, gives leave for nothing else.
func IsRequest(asked *store.Result) bool {
	return asked != nil && asked.Question != nil && asked.Question.Secret != nil
}

// invitation is how a person is asked to sign in.
type invitation struct {
	// link is Markdown, if there is a page to open, and is for their eyes only. question asks for what they are to send.
	link, question string
	request        store.SecretRequest
}

// invite readies all that a sign-in needs. Its error is for the operator, and holds no secret.
func (p *Plugin) invite(ctx context.Context, person store.Person, s *System, language say.Language) (invitation, error) {
	if err := p.vault.ensureKey(); err != nil {
		slog.ErrorContext(ctx, "cannot keep a sign-in", "error", err)
		return invitation{}, errors.New("the key that encrypts sign-ins cannot be had, and the gateway's log says why")
	}
	words := wordsFor[s.Form]
	in := invitation{question: words.ask.In(language, s.Name), request: store.SecretRequest{
		Command: connectCommand, Arguments: s.Name, Title: words.title.In(language), Label: words.label.In(language, s.Name), Hint: formHint.In(language),
	}}
	if s.Form == Browser {
		link, host, err := p.visits.begin(ctx, person, s, language)
		if err != nil {
			return invitation{}, err
		}
		in.link = openLink.In(language, s.Name, markup.Escape(host), int(visitLife.Minutes()), link)
	}
	return in, nil
}

// Ask is the result of a call that met [ErrMissing], or whose sign-in the system has refused. Once the person has signed in,
// by this question or by the command, the call is run again with env.Approved set.
func (p *Plugin) Ask(ctx context.Context, env *agent.ToolEnv, s *System, wasRefused bool) (store.Result, error) {
	seat, language := env.Seat(), env.Language()
	in, err := p.invite(ctx, seat.Person, s, language)
	if err != nil {
		return store.Result{}, fmt.Errorf(cannotAsk, s.Name, err)
	}
	why, how := isNeeded.In(language), in.question
	if wasRefused {
		why = wasTurnedDown.In(language, s.Name)
	}
	// The question is logged, and others may read it, so a link goes in a message of its own.
	var commit func(*store.Tx, *store.Result) error
	switch {
	case !seat.Thread.Private:
		how = seePrivateChat.In(language, s.Name) + " " + thenIGoOn.In(language)
		commit = func(tx *store.Tx, _ *store.Result) error { return p.post(tx, seat, in) }
	case s.Form == Browser:
		how = useLinkAbove.In(language, s.Name)
		commit = func(tx *store.Tx, _ *store.Result) error { return p.bot.Tell(tx, seat, say.Verbatim.With(in.link)) }
	}
	result := env.RequestApproval(agent.ApprovalRequest{
		Action: action, Target: s.Name, Reaches: s.Name, Prompt: why + " " + how, No: notNow, Advice: fmt.Sprintf(declinedAdvice, s.Name),
		Grants:     []store.Grant{{Action: action, Target: s.Name}}, // so that the step's later calls wait for it too
		Unattended: signInFirst.In(language, s.Name),
	})
	question := result.Question
	// Signing in is the yes, so that needs no button.
	question.Secret, question.Options, question.Approval.Choices = &in.request, question.Options[1:], question.Approval.Choices[1:]
	result.Commit = commit
	return result, nil
}

// post sends an invitation to the person alone: at their seat if that is private, or else to their private chat.
func (p *Plugin) post(tx *store.Tx, seat store.Seat, in invitation) error {
	if !seat.Thread.Private {
		var reachable bool
		if seat, reachable = p.bot.Direct(seat.Person); !reachable {
			return nil // they have been told what to send there
		}
	}
	return p.bot.AskForSecret(tx, seat, strings.TrimSpace(in.link+"\n\n"+in.question), in.request)
}
