package intake

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"deckhand/agent"
	"deckhand/bot/access"
	"deckhand/bot/chat"
	"deckhand/bot/command"
	"deckhand/bot/outbox"
	"deckhand/bot/progress"
	"deckhand/internal/say"
	"deckhand/store"
)

// Handover takes the passwords, tokens and sign-ins that people give, so that none is stored with a message.
// This file has those that are for a command, password.go those for a site, and tokens.go those that are pasted into a request.
type Handover struct {
	Queue     *Queue
	Outbox    *outbox.Outbox
	Platforms chat.Platforms
	Access    *access.Access
	Wording   progress.Wording
	// Secrets holds passwords and tokens in memory.
	Secrets *agent.Secrets
}

// screen takes every secret out of a message from someone who is let in. If kept is false, nothing of it is to be stored.
func (h *Handover) screen(tx *store.Tx, in *store.Inbound) (kept bool, err error) {
	if kept, err := h.takeForCommand(tx, in); !kept || err != nil {
		return false, err
	}
	if kept, err := h.hidePassword(tx, in); !kept || err != nil {
		return false, err
	}
	return true, notePasted(tx, in.Person, h.hideTokens(in, in.Command == ""))
}

// withoutSecrets returns a stranger's message as it may be kept: for days, perhaps, and for someone who may never be let in.
func (h *Handover) withoutSecrets(in store.Inbound) store.Inbound {
	h.splitSecret(&in)
	h.hideTokens(&in, false)
	return in
}

// secretAsk is an open request for a secret: a task's question, or else the program's own. Its request is empty if that is a site's password, which no command takes.
type secretAsk struct {
	store.SecretRequest
	seat store.Seat
	task *store.Task
}

// give hands a secret over. If it is taken, all that waited for it goes on.
func (h *Handover) give(tx *store.Tx, from store.Seat, request store.SecretRequest, secret string) (refusal say.Phrase, err error) {
	taker := h.Queue.Table.Find(request.Command).Secrets
	if taker == nil { // the settings have changed since it was asked for
		return say.PressStale, nil
	}
	if refusal, err := taker.Take(tx, from, request.Arguments, secret); !refusal.IsZero() || err != nil {
		return refusal, err
	}
	if awaited := awaitedOf(tx, from.Person); awaited != nil && awaited.IsFor(request) {
		err = awaitedSecrets.Delete(tx, string(from.Person))
	}
	tasks, tasksErr := tx.Tasks().Of(from.Person)
	for _, task := range tasks {
		if asked := questionOf(tx, task).Secret; asked == nil || !asked.IsFor(request) {
			continue
		}
		err = errors.Join(err, h.Queue.Approve(tx, task, secretGiven.In(task.Language)))
	}
	return say.Phrase{}, errors.Join(err, tasksErr)
}

// takeForCommand deals with a message that is, or may be, a secret for a command. If kept is false, nothing of it is to be stored.
func (h *Handover) takeForCommand(tx *store.Tx, in *store.Inbound) (kept bool, err error) {
	if secret := h.splitSecret(in); secret != "" {
		return h.handOverWithCommand(tx, *in, secret)
	}
	said := wordsOf(*in)
	text := strings.TrimSpace(said.Text)
	if in.Command != "" && in.Command != command.Unknown || text == "" || said.Own {
		return h.endWaitAtStop(tx, *in)
	}
	ask, err := h.askFor(tx, *in)
	if err != nil {
		return false, err
	}
	if ask == nil {
		return h.withholdUnasked(tx, *in, said)
	}
	likeness := h.judge(ask.SecretRequest, *in, text)
	isWhereAsked := in.Thread.Private && (ask.task == nil || leadsTo(tx, in.Seat, *ask.task))
	switch isTalk := likeness == command.LikeTalk || likeness == command.InDoubt && !isWhereAsked; {
	case ask.task == nil && say.IsNo(text):
		return false, h.endWait(tx, in.Seat)
	case ask.task == nil && isTalk:
		return true, h.endWait(tx, in.Seat)
	case ask.task != nil && say.IsYes(text) && leadsTo(tx, in.Seat, *ask.task): // the task would take it that the secret had come
		return false, h.Outbox.Tell(tx, in.Seat, stillWaiting.With())
	case ask.task != nil && (isTalk || say.IsNo(text) || say.IsYes(text) || isOption(tx, *ask.task, text)):
		return true, nil
	case !in.Thread.Private:
		return false, h.turnAway(tx, *in, said, secretInPublic.With())
	case !isWhereAsked:
		if first, err := strayPasswords.Mark(tx, questionKey(*ask.task)...); !first || err != nil {
			return true, err
		}
		return false, errors.Join(markSecret(tx, *in, said), h.Outbox.Tell(tx, in.Seat, passwordElsewhere.With()))
	}
	refusal, err := h.give(tx, in.Seat, ask.SecretRequest, text)
	if refusal.IsZero() {
		return false, errors.Join(err, markSecret(tx, *in, said), h.removeFromChat(tx, *in, secretTyped))
	}
	return false, errors.Join(err, h.turnAway(tx, *in, said, secretRefused.With(refusal)))
}

func (h *Handover) judge(request store.SecretRequest, in store.Inbound, text string) command.Likeness {
	if taker := h.Queue.Table.Find(request.Command).Secrets; taker != nil && len(in.Files) == 0 {
		return taker.Judge(request.Arguments, text)
	}
	return command.LikeTalk
}

// splitSecret takes out a secret that was typed after a command's arguments. It reads the text as it came, in which every space counts.
func (h *Handover) splitSecret(in *store.Inbound) (secret string) {
	taker := h.Queue.Table.Find(in.Command).Secrets
	if taker == nil {
		return ""
	}
	rest := strings.TrimLeftFunc(strings.TrimSpace(in.Text), func(r rune) bool { return !unicode.IsSpace(r) })
	in.Arguments, secret = taker.Split(in.Person, strings.TrimSpace(rest))
	in.Text = strings.TrimSpace(in.Command + " " + in.Arguments)
	return secret
}

// handOverWithCommand leaves the command to run, and so to ask in its own way, unless the secret is taken.
func (h *Handover) handOverWithCommand(tx *store.Tx, in store.Inbound, secret string) (kept bool, err error) {
	if !in.Thread.Private {
		return true, h.turnAway(tx, in, store.Remark{}, secretInPublic.With())
	}
	refusal, err := h.give(tx, in.Seat, store.SecretRequest{Command: in.Command, Arguments: in.Arguments}, secret)
	if !refusal.IsZero() {
		err = errors.Join(err, h.Outbox.Tell(tx, in.Seat, say.Verbatim.With(refusal)))
	}
	return !refusal.IsZero(), errors.Join(err, markSecret(tx, in, store.Remark{}), h.removeFromChat(tx, in, secretTyped))
}

// askFor returns the request that a message would answer, if any. Of two, it is the later.
func (h *Handover) askFor(tx *store.Tx, in store.Inbound) (ask *secretAsk, err error) {
	awaited := awaitedOf(tx, in.Person)
	if awaited != nil && in.Thread.Private && !awaited.hasLapsed() {
		ask = &secretAsk{SecretRequest: awaited.SecretRequest, seat: in.Seat}
	}
	tasks, err := tx.Tasks().InChat(in.Seat)
	for _, task := range tasks {
		question, isOwn := questionOf(tx, task), leadsTo(tx, in.Seat, task)
		isLater := ask == nil || ask.task != nil || tx.Tasks().AskedAt(task).After(awaited.Since)
		switch {
		case isOwn && isLater && question.Secret != nil:
			return &secretAsk{*question.Secret, task.Seat, &task}, err
		case isOwn && task.Question != 0 && (isOption(tx, task, in.Text) || isLater && (question.SecretFor != "" || say.IsYes(in.Text) || say.IsNo(in.Text))):
			return nil, err
		case ask == nil && question.Secret != nil && in.Thread.Private && !tx.Conversations().HasSeat(in.Seat):
			ask = &secretAsk{*question.Secret, task.Seat, &task}
		}
	}
	return ask, err
}

// withholdUnasked turns away a secret that is sent a second time, and one that comes too late.
func (h *Handover) withholdUnasked(tx *store.Tx, in store.Inbound, said store.Remark) (kept bool, err error) {
	text := strings.TrimSpace(said.Text)
	tasks, err := tx.Tasks().InChat(in.Seat)
	for _, task := range tasks {
		if leadsTo(tx, in.Seat, task) && (questionOf(tx, task).SecretFor != "" || isOption(tx, task, text)) {
			return true, err
		}
	}
	if h.Queue.Table.IsHeldSecret(tx, in.Person, text) {
		return false, errors.Join(err, h.turnAway(tx, in, said, secretAgain.With()))
	}
	late := awaitedOf(tx, in.Person)
	if late == nil || !late.hasLapsed() || !in.Thread.Private {
		return true, err
	}
	err = errors.Join(err, awaitedSecrets.Delete(tx, string(in.Person)))
	if h.judge(late.SecretRequest, in, text) != command.LikeSecret {
		return true, err
	}
	return false, errors.Join(err, h.turnAway(tx, in, said, secretLate.With(late.Command, late.Arguments)))
}

// turnAway says why a message that may hold a secret was not kept, and deletes it where that can be done.
func (h *Handover) turnAway(tx *store.Tx, in store.Inbound, said store.Remark, why say.Text) error {
	err := errors.Join(markSecret(tx, in, said), h.Outbox.Tell(tx, in.Seat, why))
	if in.Thread.Private {
		err = errors.Join(err, h.removeFromChat(tx, in, mayHoldSecret))
	}
	return err
}

// askedByButton returns the request that a form's button stands under, or else why that cannot be answered.
// Unlike other buttons, it does not work for an admin.
func (h *Handover) askedByButton(tx *store.Tx, by store.Account, p chat.ButtonValue) (ask *secretAsk, refusal say.Phrase, err error) {
	// The form takes nothing by mistake, so it is good after a message would no longer be.
	if awaited := awaitedOf(tx, by.Person); p.Seq == 0 && awaited != nil && awaited.ID == p.ID && h.Access.Admits(by) {
		return &secretAsk{SecretRequest: awaited.SecretRequest, seat: awaited.Seat}, say.Phrase{}, nil
	}
	task, err := tx.Tasks().Get(p.ID)
	switch {
	case task == nil || task.Question != p.Seq || !questionOf(tx, *task).AsksSecret() || usedButtons.Has(tx, p.ID, fmt.Sprint(p.Seq), ""):
		return nil, say.PressStale, err
	case by.Person != task.Person || !h.Access.Admits(by):
		return nil, secretNotYours, nil
	}
	return &secretAsk{*cmp.Or(questionOf(tx, *task).Secret, &store.SecretRequest{}), task.Seat, task}, say.Phrase{}, nil
}

// wordsOf returns a message's own words or, if it only forwards another from where the person keeps it, that one's.
func wordsOf(in store.Inbound) store.Remark {
	if n := len(in.Quoted); n > 0 && strings.TrimSpace(in.Text) == "" && len(in.Files) == 0 {
		return in.Quoted[n-1]
	}
	return store.Remark{Text: in.Text, Stamp: in.Stamp}
}

// HeldSecret reports whether a remark that is still in a chat was withheld when it was sent.
func (h *Handover) HeldSecret(remark store.Remark) bool {
	return remark.ID != "" && isTrue(h.Queue.Store, func(tx *store.Tx) bool { return passwordMessages.Has(tx, remark.ID, string(remark.Person)) })
}

// What became of a message that was taken for a secret. These are Markdown.
var (
	secretGiven  = say.New("I have given it.", "我已经提供了。")
	stillWaiting = say.New("I will go on once you have given it. To end the task instead, send **stop**.", "你提供之后我就继续。如果想结束任务，请发送 **stop**。")
	secretTyped  = say.New(
		"No model sees your message, but I can't take it out of this chat. Please delete it.",
		"模型看不到你那条消息，但我无法把它从聊天里删掉。请你删除它。")
	mayHoldSecret = say.New("If that message has a secret in it, please delete it.", "如果那条消息里有密钥，请删除它。")
	secretRefused = say.New(
		"%s I have neither kept your message nor shown it to the model. Try again, or send **cancel**.",
		"%s你的消息我没有保存，也没有给模型看。请再试一次，或发送 **cancel** 取消。")
	secretInPublic = say.New(
		"That may be a secret, and others can read this chat, so I have neither kept it nor shown it to the model. If it is one, delete your message and revoke it.",
		"这可能是密钥，而这个聊天其他人也能看到，所以我没有保存，也没有给模型看。如果确实是，请删除那条消息并作废该密钥。")
	secretAgain = say.New("I have that secret already, and have not shown your message to the model.", "这个密钥我已经有了，你的消息没有给模型看。")
	secretLate  = say.New(
		"I had stopped waiting for a secret, but in case that was one, I have neither kept it nor shown it to the model. Send `%s %s` to start again, or if it was something else, send it again.",
		"我已不再等待密钥，但这条消息可能是，所以没有保存，也没有给模型看。发送 `%s %s` 重新开始；如果是别的内容，请再发一次。")
)
