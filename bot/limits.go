package bot

import (
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

const (
	// maxQueue bounds a person's waiting messages and running tasks together, in
	// all threads. Telegram lets 100 messages be forwarded at once.
	maxQueue = 150
	// maxRefusals is how often in a minute a person is given the same refusal.
	maxRefusals = 3
)

// overLimit reports whether a message is not to be queued, and then tells its sender why.
func (b *Bot) overLimit(tx *store.Tx, in store.Inbound) (bool, error) {
	if refusal := chat.Oversized(in.Text, len(in.Files)); refusal != nil {
		return true, b.refuse(tx, in.Seat, refusal.Reason)
	}
	tasks, err := tx.Tasks().Of(in.Person)
	running := slices.DeleteFunc(tasks, func(task store.Task) bool { return task.Question != 0 })
	if err != nil || tx.Inbox().Count(in.Person)+len(running) < maxQueue {
		return false, err
	}
	if in.Command == "" {
		return true, b.refuse(tx, in.Seat, say.QueueFull.With(maxQueue))
	}
	// A command gets through, unless the same one is waiting and will answer for both.
	queue, err := tx.Inbox().At(in.Seat)
	for _, waiting := range slices.Backward(queue) {
		if waiting.Command == "" || waiting.Command == in.Command {
			return waiting.Command != "", err
		}
	}
	return false, err
}

// refuse stays silent once it has said the same a few times, so that a flood is not answered with one.
func (b *Bot) refuse(tx *store.Tx, seat store.Seat, refusal say.Text) error {
	kind := fmt.Sprintln("refusal", seat.Person, crc32.ChecksumIEEE([]byte(refusal.String())), time.Now().Unix()/60)
	if free, err := takeTurn(tx, seat.Thread, kind, maxRefusals); !free || err != nil {
		return err
	}
	return b.tell(tx, seat, refusal)
}

// takeTurn reports whether something has been done in a chat fewer times than it may be, and counts this one.
func takeTurn(tx *store.Tx, chat store.Thread, kind string, turns int) (free bool, err error) {
	for n := 0; n < turns && !free && err == nil; n++ {
		free, err = tx.FirstSight(chat, fmt.Sprintln(kind, n))
	}
	return free, err
}
