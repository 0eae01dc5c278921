package intake

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/internal/credential"
	"deckhand/internal/say"
	"deckhand/store"
)

// maxTokens is how many of a message's tokens its task gets. One with more is a log or a list, and the rest are withheld.
const maxTokens = 10

// pastedTokens has, by person and fingerprint, the fingerprint of each token that was given to a task. Code
// may have left the token in a file, which outlasts the task and the gateway, so only forget removes these.
const pastedTokens store.Bucket[string] = "pasted_tokens"

// PastedBy returns the fingerprints of all the tokens that a person has given to tasks.
func PastedBy(tx *store.Tx, person store.Person) credential.Fingerprints {
	all, _ := pastedTokens.All(tx, string(person)) // a damaged record hides no other
	return all
}

func notePasted(tx *store.Tx, person store.Person, held credential.Fingerprints) (err error) {
	for _, fingerprint := range held {
		err = errors.Join(err, pastedTokens.Put(tx, fingerprint, string(person), fingerprint))
	}
	return err
}

// hideTokens takes the tokens out of a message, so that none is stored. With hold, those in the person's own words
// are held for its task, and get placeholders. The rest are withheld, since their owners gave them to no task.
func (h *Handover) hideTokens(in *store.Inbound, hold bool) (held credential.Fingerprints) {
	placeholders := map[string]string{}
	hide := func(text string, isOwn bool) string {
		return credential.Replace(text, func(c credential.Credential) string {
			if placeholders[c.Value] == "" && hold && isOwn && c.Variable != "" && len(placeholders) < maxTokens {
				source := fmt.Sprint(in.Thread, in.ID, " ", in.Edits, " ", len(placeholders))
				placeholders[c.Value] = h.Secrets.Put(in.Person, source, agent.Secret{Value: c.Value, Variable: c.Variable})
				in.Secrets, held = append(in.Secrets, placeholders[c.Value]), append(held, c.Fingerprint())
			}
			if placeholder := placeholders[c.Value]; placeholder != "" {
				return placeholder
			}
			in.Withheld = true
			return credential.Withheld
		})
	}
	in.Text, in.Arguments, in.Quoted = hide(in.Text, true), hide(in.Arguments, false), slices.Clone(in.Quoted)
	for i, remark := range in.Quoted {
		in.Quoted[i].Text = hide(remark.Text, remark.Person == in.Person)
	}
	return held
}

// screenEdit is [Handover.screen] for an edit, which gives no task its password. One that may hold any secret but a pasted token is not kept.
func (h *Handover) screenEdit(tx *store.Tx, in *store.Inbound) (kept bool, err error) {
	tasks, err := tx.Tasks().InChat(in.Seat)
	text, awaited := strings.TrimSpace(in.Text), awaitedOf(tx, in.Person)
	if in.Thread.Private && awaited != nil && !awaited.hasLapsed() ||
		slices.ContainsFunc(tasks, func(task store.Task) bool { return questionOf(tx, task).AsksSecret() }) ||
		h.Secrets.PasswordPlaceholder(in.Person, text) != "" || h.Queue.Table.IsHeldSecret(tx, in.Person, text) {
		return false, errors.Join(err, markSecret(tx, *in, store.Remark{}), h.Outbox.Tell(tx, in.Seat, editUnread.With()))
	}
	return true, errors.Join(err, notePasted(tx, in.Person, h.hideTokens(in, true)))
}

var editUnread = say.New(
	"I have not read your edit, in case it holds a secret. If it is a change to your request, send it as a new message.",
	"你的修改可能含有密钥，所以我没有读取。如果是要更改请求，请另发一条消息。")
