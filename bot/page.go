package bot

import (
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

// linkOf leads to a task's page. Where others read the card, it is a button that only the owner can use.
func (b *Bot) linkOf(task store.Task, finished bool, now time.Time) *chat.Link {
	if b.config.PageLink == nil {
		return nil
	}
	link := &chat.Link{Button: store.Button{Label: say.PageWatch.In(task.Language)}}
	if finished {
		link.Label = say.PageOpen.In(task.Language)
	}
	if task.Thread.Private {
		link.URL = b.config.PageLink(task, now)
	} else {
		link.Value = press{task.Conversation, task.First, pageOption}.String()
	}
	return link
}

func (b *Bot) pressForPage(tx *store.Tx, presser store.Account, p press) (chat.Pressed, error) {
	conversation, err := tx.Conversations().Get(p.id)
	switch {
	case conversation == nil || b.config.PageLink == nil:
		return chat.Pressed{Notice: say.PressStale.In(presser.Language)}, err
	case presser.Person != conversation.Person || !b.admits(presser):
		return chat.Pressed{Notice: say.PageNotYours.In(presser.Language)}, nil
	}
	link := b.config.PageLink(store.Task{Conversation: p.id, First: p.seq, Language: presser.Language}, time.Now())
	return chat.Pressed{Notice: say.PageLink.In(presser.Language, link), HasLink: true}, nil
}
