package telegram

import (
	"deckhand/bot"
	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

// core is what groups need of an inbox, beyond [chat.Inbox].
type core interface {
	FormerChat(platform, chat string) (string, error)
	SetFormerChat(platform, chat, former string) error
	Decline(message chat.Incoming, reason say.Text) error
	Gathers(seat store.Seat) bool
}

var _ core = (*bot.Bot)(nil)

func (a *Adapter) core() core {
	if c, ok := a.listeningFor.Load().(core); ok {
		return c
	}
	return noCore{}
}

// noCore knows nothing. It serves until [Adapter.Listen] is given an inbox that is a [core].
type noCore struct{}

func (noCore) FormerChat(_, _ string) (string, error) { return "", nil }
func (noCore) SetFormerChat(_, _, _ string) error     { return nil }
func (noCore) Decline(chat.Incoming, say.Text) error  { return nil }
func (noCore) Gathers(store.Seat) bool                { return false }
