package telegram

import (
	"strings"

	"deckhand/bot/chat"
)

// audience says whom a message is for. The names in a forwarded one are not its sender's doing.
func (m *message) audience(me user, commands chat.Commands) chat.Audience {
	switch {
	case m.Chat.isPrivate():
		return chat.ToBot
	case m.Forwarded != nil:
		return chat.ToThread
	}
	var toBot, toOthers, toOtherBot bool
	if parent := m.parent(); parent != nil && parent.From != nil {
		toBot = parent.From.ID == me.ID
		toOthers = parent.sender() != m.sender()
		toOtherBot = parent.From.IsBot && parent.SenderChat == nil
	}
	units, entities := m.written()
	for _, e := range entities {
		words := e.in(units)
		opens := e.Type == "bot_command" && e.Offset == 0
		switch {
		case e.names(me, words):
			toBot = true
		case opens && strings.Contains(words, "@"):
			return chat.ToOthers
		case opens && !toOtherBot && commands.Has(strings.ToLower(strings.TrimPrefix(words, "/"))):
			toBot = true
		case e.Type == "mention", e.Type == "text_mention":
			toOthers = true
		}
	}
	m.Rich.walk(func(n richNode) {
		toBot = toBot || n.names(me)
		toOthers = toOthers || n.Type == "mention" || n.Type == "text_mention"
	})
	switch {
	case toBot:
		return chat.ToBot
	case toOthers:
		return chat.ToOthers
	}
	return chat.ToThread
}

// names reports whether an entity, which covers the words, mentions the bot or is a command with its name.
func (e entity) names(me user, words string) bool {
	_, name, _ := strings.Cut(words, "@")
	return (e.Type == "mention" || e.Type == "bot_command") && name != "" && strings.EqualFold(name, me.Username) ||
		e.Type == "text_mention" && e.User.ID == me.ID && me.ID != 0
}
