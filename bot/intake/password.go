package intake

import (
	"errors"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/bot/command"
	"deckhand/internal/say"
	"deckhand/store"
)

const withheldPassword = "[a password, which is withheld]"

const (
	// passwordMessages is by a message's stamp and its sender. It names no chat, since a message can be forwarded
	// to any. The sender comes second, so that erasing them keeps the mark, as the chat keeps the message.
	passwordMessages store.Notes = "password_messages"
	// strayPasswords marks the questions, by [questionKey], for which a new thread has been turned away.
	strayPasswords store.Notes = "stray_passwords"
)

// hidePassword puts a placeholder in place of a message that answers a request for a password, so that none is stored.
// Where messages open threads it is easily sent as a new one instead, so the first such message is turned away, and kept is false.
// Either stays in the chat, so it is withheld from any later message that replies to it or forwards it.
func (it *Intake) hidePassword(tx *store.Tx, in *store.Inbound) (kept bool, err error) {
	said := store.Remark{Text: in.Text, Stamp: in.Stamp}
	if n := len(in.Quoted); n > 0 && strings.TrimSpace(in.Text) == "" && len(in.Files) == 0 { // forwarded from where they keep it
		said = in.Quoted[n-1]
	}
	in.Quoted = slices.Clone(in.Quoted)
	for i, remark := range in.Quoted {
		if remark.Stamp != "" && !remark.Own && passwordMessages.Has(tx, remark.Stamp, string(in.Person)) {
			in.Quoted[i].Text = withheldPassword
		}
	}
	if !in.Thread.Private || in.Command != "" && in.Command != command.Unknown || strings.TrimSpace(said.Text) == "" || said.Own {
		return true, nil
	}
	mark := func() error {
		return errors.Join(passwordMessages.Put(tx, "", in.Stamp, string(in.Person)), passwordMessages.Put(tx, "", said.Stamp, string(in.Person)))
	}
	tasks, err := tx.Tasks().InChat(in.Seat)
	for _, task := range tasks {
		switch question := questionOf(tx, task); {
		case question.SecretFor == "":
		case leadsTo(tx, in.Seat, task) && !isOption(tx, task, in.Text):
			in.Text = it.Secrets.Put(task.Conversation, agent.Secret{Value: strings.TrimSpace(said.Text), Site: question.SecretFor, IsCode: question.SecretIsCode})
			in.Command, in.Quoted, in.OpenUntil = "", nil, time.Time{}
			return true, errors.Join(err, mark())
		case !tx.Conversations().HasSeat(in.Seat):
			if first, err := strayPasswords.Mark(tx, questionKey(task)...); first || err != nil {
				return false, errors.Join(err, mark(), it.Outbox.Tell(tx, in.Seat, passwordElsewhere.With()))
			}
		}
	}
	return true, err
}

func leadsTo(tx *store.Tx, seat store.Seat, task store.Task) bool {
	conversation, _ := tx.Conversations().Current(seat)
	return conversation != nil && conversation.ID == task.Conversation
}

var passwordElsewhere = say.New(
	"I am waiting for a password in another thread, so I have not kept this message. If it was the password, send it there. If not, send it again.",
	"我正在另一个消息列里等你输入密码，所以没有保存这条消息。如果它是密码，请发到那边；如果不是，请再发一次。")
