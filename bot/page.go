package bot

import (
	"time"

	"deckhand/internal/say"
	"deckhand/store"
)

// Wording puts a task into the same words for its card and for its page.
type Wording struct {
	// Currency is the sign before a cost.
	Currency string
}

func (b *Bot) wording() Wording { return Wording{b.config.Currency} }

// Step is the line for a call.
func (Wording) Step(call store.Call, language say.Language) string {
	return oneLine(describe(call, language))
}

// Question is the Markdown of what a result asks, with all that the person would be approving.
func (Wording) Question(asked *store.Result, language say.Language) string {
	switch {
	case asked.Scheduled != nil:
		return asked.Question.Text + "\n\n" + proposal(asked.Scheduled, language)
	case asked.Published != nil:
		return asked.Question.Text + "\n\n" + publishing(asked.Published, language)
	}
	return asked.Question.Text
}

// Remarks is the Markdown that follows an answer, or stands in place of one.
func (Wording) Remarks(end *store.End, language say.Language) string { return remarks(end, language) }

// Elapsed is a length of time, to the second.
func (Wording) Elapsed(d time.Duration) say.Text { return elapsed(d) }

// linkOf leads to a task's page. Where others read the card, it is a button that only the owner can use.
func (b *Bot) linkOf(task store.Task, finished bool, now time.Time) *Link {
	if b.config.PageLink == nil {
		return nil
	}
	link := &Link{Button: store.Button{Label: say.PageWatch.In(task.Language)}}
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

func (b *Bot) pressForPage(tx *store.Tx, presser store.Account, p press) (Pressed, error) {
	conversation, err := tx.Conversation(p.id)
	switch {
	case conversation == nil || b.config.PageLink == nil:
		return Pressed{Notice: say.PressStale.In(presser.Language)}, err
	case presser.Person != conversation.Person || !b.admits(presser):
		return Pressed{Notice: say.PageNotYours.In(presser.Language)}, nil
	}
	link := b.config.PageLink(store.Task{Conversation: p.id, First: p.seq, Language: presser.Language}, time.Now())
	return Pressed{Notice: say.PageLink.In(presser.Language, link), HasLink: true}, nil
}
