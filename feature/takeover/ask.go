package takeover

import (
	"context"
	"errors"
	"math"
	"strings"

	"deckhand/agent"
	"deckhand/sandbox"
	"deckhand/store"
)

// action is that of the question on which a task waits meanwhile. Its target is the session's id, which opens nothing.
const action = "take_over"

const (
	declinedAdvice = "If you cannot go on without it, say what is in the way. For a password alone there is ask_password."
	repliedAdvice  = "That ended the takeover, and the browser is yours again. Look at the page for what they did, and use take_over again only if they still need it."
)

var errNoPrivateChat = errors.New("the link cannot be sent privately from here; tell the person to give you this task in a private chat")

// IsRequest reports whether a result asked the person to take over. A yes to that means that they have handed the browser back, or want a new link.
func IsRequest(asked *store.Result) bool {
	return asked != nil && asked.Question != nil && asked.Question.Approval != nil && asked.Question.Approval.Action == action
}

// Offer begins a takeover, and returns the result with which the call waits for its end. Why is Markdown, for the person.
// The agent must hold its sealed container. Unless there is an error, the browser will be released.
func (p *Plugin) Offer(ctx context.Context, env *agent.ToolEnv, browser Browser, why string) (store.Result, error) {
	seat, language := env.Seat(), env.Language()
	private, where, caution := seat, useLinkAbove, ""
	if !seat.Thread.Private {
		var reachable bool
		if private, reachable = p.bot.Direct(seat.Person); !reachable {
			return store.Result{}, errNoPrivateChat
		}
		where, caution = seePrivateChat, othersRead.In(language)
	}
	release, err := p.keepUp(ctx, seat)
	if err != nil {
		return store.Result{}, err
	}
	s := newSession(browser, p.LinkLife)
	s.seat, s.conversation, s.language = seat, env.Conversation.ID, language
	p.sessions.run(s, func() {
		release()
		p.report(s)
	})
	result := env.RequestApproval(agent.ApprovalRequest{
		Action: action, Target: s.id, Prompt: strings.TrimSpace(why + "\n\n" + where.In(language)), Yes: newLink, No: notNow,
		Advice: declinedAdvice, Undecided: repliedAdvice,
	})
	// The question is logged, and others may read it, so the link goes in a message of its own.
	result.Commit = func(tx *store.Tx, _ *store.Result) error {
		return p.bot.Tell(tx, private, openLink.With(p.site.String()+s.path(), int(math.Ceil(p.LinkLife.Minutes())), caution))
	}
	return result, nil
}

// keepUp leases the browser's container, which the agent gives up while it waits.
func (p *Plugin) keepUp(ctx context.Context, seat store.Seat) (release func(), err error) {
	lease, err := p.sandboxes.Acquire(ctx, sandbox.OwnerOf(seat), func() {})
	if err != nil {
		return nil, err
	}
	sealed, err := lease.Sealed(ctx)
	if err != nil {
		lease.Release()
		return nil, err
	}
	return func() {
		sealed.Release()
		lease.Release()
	}, nil
}
