package bot

import (
	"errors"
	"fmt"
	"strings"

	"deckhand/agent"
	"deckhand/internal/say"
	"deckhand/store"
)

// hidePassword puts a placeholder in place of a message that answers a request for a password, so that none is stored.
// On Slack it is easily sent as a new thread instead, so the first such message is turned away, and kept is false.
func (b *Bot) hidePassword(tx *store.Tx, in *store.Inbound) (kept bool, err error) {
	if !in.Thread.Private || in.Command != "" && in.Command != unknownCommand || strings.TrimSpace(in.Text) == "" {
		return true, nil
	}
	tasks, err := tasksInChat(tx, in.Seat)
	for _, task := range tasks {
		switch site := questionOf(tx, task).SecretFor; {
		case site == "":
		case leadsTo(tx, in.Seat, task) && !offers(tx, task, in.Text):
			in.Text, in.Command = b.config.Agent.Secrets.Put(task.Conversation, agent.Secret{Value: strings.TrimSpace(in.Text), Site: site}), ""
		case !tx.HasSeat(in.Seat):
			if first, err := tx.FirstSight(task.Thread, fmt.Sprint("stray ", task.Conversation, task.Question)); first || err != nil {
				return false, errors.Join(err, b.tell(tx, in.Seat, say.PasswordElsewhere.With()))
			}
		}
	}
	return true, err
}

func leadsTo(tx *store.Tx, seat store.Seat, task store.Task) bool {
	conversation, _ := tx.CurrentConversation(seat)
	return conversation != nil && conversation.ID == task.Conversation
}
