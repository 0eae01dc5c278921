package bot

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/internal/say"
	"deckhand/store"
)

const withheldPassword = "[a password, which is withheld]"

// hidePassword puts a placeholder in place of a message that answers a request for a password, so that none is stored.
// On Slack it is easily sent as a new thread instead, so the first such message is turned away, and kept is false.
// Either stays in the chat, so it is withheld from any later message that replies to it or forwards it.
func (b *Bot) hidePassword(tx *store.Tx, in *store.Inbound) (kept bool, err error) {
	said := store.Remark{Text: in.Text, Stamp: in.Stamp}
	if n := len(in.Quoted); n > 0 && strings.TrimSpace(in.Text) == "" && len(in.Files) == 0 { // forwarded from where they keep it
		said = in.Quoted[n-1]
	}
	in.Quoted = slices.Clone(in.Quoted)
	for i, remark := range in.Quoted {
		if remark.Stamp != "" && !remark.Own && tx.Seen(passwordMark(in.Person, remark.Stamp)) {
			in.Quoted[i].Text = withheldPassword
		}
	}
	if !in.Thread.Private || in.Command != "" && in.Command != unknownCommand || strings.TrimSpace(said.Text) == "" || said.Own {
		return true, nil
	}
	mark := func() error {
		_, ownErr := tx.FirstSight(passwordMark(in.Person, in.Stamp))
		_, saidErr := tx.FirstSight(passwordMark(in.Person, said.Stamp))
		return errors.Join(ownErr, saidErr)
	}
	tasks, err := tasksInChat(tx, in.Seat)
	for _, task := range tasks {
		switch site := questionOf(tx, task).SecretFor; {
		case site == "":
		case leadsTo(tx, in.Seat, task) && !offers(tx, task, in.Text):
			in.Text = b.config.Agent.Secrets.Put(task.Conversation, agent.Secret{Value: strings.TrimSpace(said.Text), Site: site})
			in.Command, in.Quoted, in.OpenUntil = "", nil, time.Time{}
			return true, errors.Join(err, mark())
		case !tx.Conversations().HasSeat(in.Seat):
			if first, err := tx.FirstSight(task.Thread, fmt.Sprint("stray ", task.Conversation, task.Question)); first || err != nil {
				return false, errors.Join(err, mark(), b.tell(tx, in.Seat, say.PasswordElsewhere.With()))
			}
		}
	}
	return true, err
}

// passwordMark is in no one chat, since a message can be forwarded to any.
func passwordMark(from store.Person, stamp string) (store.Thread, string) {
	return store.Thread{}, fmt.Sprintln("password", from, stamp)
}

func leadsTo(tx *store.Tx, seat store.Seat, task store.Task) bool {
	conversation, _ := tx.Conversations().Current(seat)
	return conversation != nil && conversation.ID == task.Conversation
}
