package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

// press is what a button stands for: the Stop of the task that begins at seq, an
// option of the question at seq, or with no seq a choice of the offer that has the id.
type press struct {
	id     string
	seq    uint64
	option int
}

// pageOption asks for a link to the page of the task that begins at seq.
const stopOption, pageOption = -1, -2

func (p press) String() string { return fmt.Sprintf("%s:%d:%d", p.id, p.seq, p.option) }

// parsePress gives a zero press, which matches nothing, for a value that is not ours.
func parsePress(value string) (p press) {
	if _, err := fmt.Sscan(strings.ReplaceAll(value, ":", " "), &p.id, &p.seq, &p.option); err != nil {
		return press{}
	}
	return p
}

// Press implements [chat.Inbox]. A press becomes the message that it stands for.
func (b *Bot) Press(_ context.Context, by store.Person, value string) (pressed chat.Pressed, err error) {
	p := parsePress(value)
	err = b.accept(func(tx *store.Tx) error {
		presser, err := tx.Accounts().Get(by)
		if err != nil {
			return err
		}
		if p.option == pageOption {
			pressed, err = b.pressForPage(tx, presser, p)
			return err
		}
		use := b.pressOnTask
		if p.seq == 0 {
			use = b.pressOnOffer
		}
		choice, refusal, err := use(tx, presser, p)
		pressed = chat.Pressed{Notice: refusal.In(presser.Language), Choice: choice}
		return err
	})
	return pressed, err
}

// Interrupt implements [chat.Inbox]. It presses Stop on the person's task in the thread, or if they have none, on the others'.
func (b *Bot) Interrupt(_ context.Context, by store.Seat, id string) (pressed chat.Pressed, err error) {
	defer b.present(by.Thread)
	err = b.accept(func(tx *store.Tx) error {
		pressed = chat.Pressed{}
		first, sightErr := tx.FirstSight(by.Thread, "interrupt "+id)
		presser, accountErr := tx.Accounts().Get(by.Person)
		tasks, tasksErr := tx.Tasks().In(by.Thread)
		if err := errors.Join(sightErr, accountErr, tasksErr); !first || err != nil {
			return err
		}
		hasOwn := slices.ContainsFunc(tasks, func(task store.Task) bool { return task.Seat == by })
		for _, task := range tasks {
			if hasOwn && task.Seat != by {
				continue
			}
			_, refusal, err := b.pressOnTask(tx, presser, press{task.Conversation, task.First, stopOption})
			if err != nil {
				return err
			}
			if refusal == say.PressNotYours {
				pressed.Notice = refusal.In(presser.Language)
			}
		}
		return nil
	})
	return pressed, err
}

func (b *Bot) pressOnTask(tx *store.Tx, presser store.Account, p press) (choice string, refusal say.Phrase, err error) {
	task, err := tx.Tasks().Get(p.id)
	if task == nil {
		return "", say.PressStale, err
	}
	if !b.isAdmin(presser) && (presser.Person != task.Person || !b.admits(presser)) {
		return "", say.PressNotYours, nil
	}
	in := store.Inbound{Seat: task.Seat}
	switch options := questionOf(tx, *task).Options; {
	case p.option == stopOption && p.seq == task.First:
		in.Command = stopCommand
	case p.seq == task.Question && p.option >= 0 && p.option < len(options):
		in.Text = options[p.option]
	default:
		return "", say.PressStale, nil
	}
	// A question takes one answer, however fast its buttons are pressed.
	if first, err := tx.FirstSight(task.Thread, fmt.Sprint("press ", p.id, p.seq, in.Command)); !first || err != nil {
		return "", say.PressStale, err
	}
	return in.Text, "", errors.Join(closeAlbum(tx, in.Seat), b.enqueue(tx, in))
}

func (b *Bot) pressOnOffer(tx *store.Tx, presser store.Account, p press) (choice string, refusal say.Phrase, err error) {
	offer, err := tx.Offer(p.id)
	switch {
	case offer == nil || p.option < 0 || p.option >= len(offer.Choices):
		return "", say.PressStale, err
	case presser.Person != offer.Person:
		return "", say.PressNotYours, nil
	}
	chosen := offer.Choices[p.option]
	in := store.Inbound{Seat: offer.Seat, Command: chosen.Command, Arguments: chosen.Arguments, Confirmed: true}
	return chosen.Label, "", errors.Join(tx.DeleteOffer(offer.ID), b.enqueue(tx, in))
}

// offer posts a question of the program's own, with a button for each choice.
func (b *Bot) offer(tx *store.Tx, to store.Seat, markdown string, lasts time.Duration, choices ...store.Choice) error {
	id, err := tx.PutOffer(store.Offer{Seat: to, Choices: choices, Expires: time.Now().Add(lasts)})
	out := store.Outgoing{Thread: to.Thread, Markdown: markdown, Language: languageOf(tx, to.Person)}
	for i, choice := range choices {
		out.Buttons = append(out.Buttons, store.Button{Label: choice.Label, Value: press{id: id, option: i}.String()})
	}
	return errors.Join(err, b.post(tx, out))
}
