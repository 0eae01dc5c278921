package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/command"
	"deckhand/internal/say"
	"deckhand/store"
)

const (
	// usedButtons is by conversation, the button's Seq, and the command that it gave, if any.
	usedButtons store.Notes = "used_buttons"
	// receivedInterrupts is by platform, chat and the platform's id for the press.
	receivedInterrupts store.Notes = "received_interrupts"
)

// Press implements [chat.Inbox]. A press becomes the message that it stands for.
func (it *Intake) Press(_ context.Context, by store.Person, value string) (chat.Pressed, error) {
	return it.acceptPress(by, func(tx *store.Tx, presser store.Account) (_ chat.Pressed, err error) {
		var refusal say.Phrase
		var in store.Inbound
		switch p := chat.ParseButtonValue(value); {
		case p.Option == chat.PageOption:
			return it.pressForPage(tx, presser, p)
		case p.Option == chat.FormOption:
			return it.Handover.pressForForm(tx, presser, p)
		case p.Option == chat.CancelOption:
			return it.Handover.pressToCancel(tx, presser, p)
		case p.Seq != 0:
			in.Text, refusal, err = it.pressOnTask(tx, presser, p)
		case !it.Access.Admits(presser):
			refusal = say.PressStale
		default:
			if in, refusal, err = command.TakeOffer(tx, presser.Person, p); refusal.IsZero() && err == nil {
				err = it.Enqueue(tx, in)
			}
		}
		return chat.Pressed{Notice: refusal.In(presser.Language), Choice: in.Text}, err
	})
}

// Confide implements [chat.Inbox]. It takes a secret that was typed into a form.
func (it *Intake) Confide(_ context.Context, by store.Person, value, secret string) (chat.Pressed, error) {
	return it.Handover.takeForm(by, value, secret)
}

// Interrupt implements [chat.Inbox]. It presses Stop on the person's task in the thread, or if they have none, on the others'.
func (it *Intake) Interrupt(_ context.Context, by store.Seat, id string) (chat.Pressed, error) {
	defer it.Progress.UpdateStatus(by.Thread)
	return it.acceptPress(by.Person, func(tx *store.Tx, presser store.Account) (pressed chat.Pressed, _ error) {
		first, markErr := receivedInterrupts.Mark(tx, by.Thread.Platform, by.Thread.Chat, id)
		tasks, tasksErr := tx.Tasks().In(by.Thread)
		if err := errors.Join(markErr, tasksErr); !first || err != nil {
			return pressed, err
		}
		hasOwn := slices.ContainsFunc(tasks, func(task store.Task) bool { return task.Seat == by })
		for _, task := range tasks {
			if hasOwn && task.Seat != by {
				continue
			}
			_, refusal, err := it.pressOnTask(tx, presser, chat.ButtonValue{ID: task.Conversation, Seq: task.First, Option: chat.StopOption})
			if err != nil {
				return pressed, err
			}
			if refusal == say.PressNotYours {
				pressed.Notice = refusal.In(presser.Language)
			}
		}
		return pressed, nil
	})
}

func (it *Intake) pressOnTask(tx *store.Tx, presser store.Account, p chat.ButtonValue) (choice string, refusal say.Phrase, err error) {
	task, err := tx.Tasks().Get(p.ID)
	if task == nil {
		return "", say.PressStale, err
	}
	if !it.Access.IsAdmin(presser) && (presser.Person != task.Person || !it.Access.Admits(presser)) {
		return "", say.PressNotYours, nil
	}
	in := store.Inbound{Seat: task.Seat}
	if presser.Person != task.Person {
		in.PressedBy = presser.Person
	}
	switch options := questionOf(tx, *task).Options; {
	case p.Option == chat.StopOption && p.Seq == task.First:
		in.Command = command.Stop
	case p.Seq == task.Question && p.Option >= 0 && p.Option < len(options):
		in.Text = options[p.Option]
	default:
		return "", say.PressStale, nil
	}
	// A question takes one answer, however fast its buttons are pressed.
	if first, err := usedButtons.Mark(tx, p.ID, fmt.Sprint(p.Seq), in.Command); !first || err != nil {
		return "", say.PressStale, err
	}
	return in.Text, say.Phrase{}, errors.Join(closeAlbum(tx, in.Seat), it.Enqueue(tx, in))
}

func (it *Intake) pressForPage(tx *store.Tx, presser store.Account, p chat.ButtonValue) (chat.Pressed, error) {
	conversation, err := tx.Conversations().Get(p.ID)
	switch {
	case conversation == nil || it.Progress.PageLink == nil:
		return chat.Pressed{Notice: say.PressStale.In(presser.Language)}, err
	case presser.Person != conversation.Person || !it.Access.Admits(presser):
		return chat.Pressed{Notice: pageNotYours.In(presser.Language)}, nil
	}
	link := it.Progress.PageLink(store.Task{Conversation: p.ID, First: p.Seq, Language: presser.Language}, time.Now())
	return chat.Pressed{Notice: pageLink.In(presser.Language, link), HasLink: true}, nil
}

// The link to a task's page.
var (
	pageLink     = say.New("Here is the task's page. Anyone who has the link can read it: %s", "这是任务页面，拿到链接的人都能查看：%s")
	pageNotYours = say.New("Only the person who asked can have the link.", "只有提问的人才能获取链接。")
)
