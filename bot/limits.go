package bot

import (
	"fmt"
	"hash/crc32"
	"slices"
	"time"
	"unicode/utf8"

	"deckhand/bot/internal/say"
	"deckhand/store"
)

const (
	// Slack lets a message have 40,000 characters and 10 files, and Telegram less.
	maxMessageRunes = 100_000
	maxMessageFiles = 100
	// maxQueue bounds a person's waiting messages and running tasks together, in
	// all threads. Telegram lets 100 messages be forwarded at once.
	maxQueue = 150
	// maxRefusals is how often in a minute a person is given the same refusal.
	maxRefusals = 3
)

// Oversized returns the refusal, in plain text, of a message that is too large, or else nothing.
func Oversized(text string, files int) string {
	switch {
	case utf8.RuneCountInString(text) > maxMessageRunes:
		return say.TooLong.With(maxMessageRunes / 1000)
	case files > maxMessageFiles:
		return say.TooManyFiles.With(maxMessageFiles)
	}
	return ""
}

// overLimit reports whether a message is not to be queued, and then tells its sender why.
func overLimit(tx *store.Tx, in store.Inbound) (bool, error) {
	if refusal := Oversized(in.Text, len(in.Files)); refusal != "" {
		return true, refuse(tx, in.Seat, refusal)
	}
	tasks, err := tx.Tasks()
	running := slices.DeleteFunc(tasks, func(task store.Task) bool { return task.Person != in.Person || task.Question != 0 })
	if err != nil || tx.CountInbound(in.Person)+len(running) < maxQueue {
		return false, err
	}
	if in.Command == "" {
		return true, refuse(tx, in.Seat, say.QueueFull.With(maxQueue))
	}
	// A command gets through, unless the same one is waiting and will answer for both.
	queue, err := tx.Inbox(in.Seat)
	for _, waiting := range slices.Backward(queue) {
		if waiting.Command == "" || waiting.Command == in.Command {
			return waiting.Command != "", err
		}
	}
	return false, err
}

// refuse stays silent once it has said the same a few times, so that a flood is not answered with one.
func refuse(tx *store.Tx, seat store.Seat, refusal string) error {
	for n := range maxRefusals {
		turn := fmt.Sprintln("refusal", seat.Person, crc32.ChecksumIEEE([]byte(refusal)), time.Now().Unix()/60, n)
		if free, err := tx.FirstSight(seat.Thread, turn); err != nil {
			return err
		} else if free {
			return reply(tx, seat.Thread, refusal)
		}
	}
	return nil
}
