package bot

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"deckhand/store"
)

// Finish begins no more tasks, and gives those under way some time to end and
// to have their answers delivered. [Bot.Close] suspends the rest.
func (b *Bot) Finish(within time.Duration) {
	ctx, cancel := context.WithTimeout(b.life, within)
	defer cancel()
	b.loops.finishing.Store(true)
	b.suspendTasks() // already, since the process may be killed before it gets to Close
	for _, seat := range b.loops.seats.Busy() {
		_ = b.loops.seats.Wait(ctx, seat)
	}
	b.outbox.Drain(ctx)
	b.store.StopWaiting() // or a listener that waits for room would never return
}

// Close interrupts the work under way, which the next start resumes.
func (b *Bot) Close() {
	b.end()
	b.store.StopWaiting()
	b.intake.Close()
	b.loops.seats.Close()
	b.suspendTasks()
	b.commands.Close()
	b.progress.Close()
	b.outbox.Close()
	b.background.Wait()
}

// suspendTasks records that the open tasks were not cut by a crash.
func (b *Bot) suspendTasks() {
	if err := b.store.TryUpdate(func(tx *store.Tx) error {
		tasks, err := tx.Tasks().All()
		for _, task := range tasks {
			task.Suspended = true
			err = errors.Join(err, tx.Tasks().Put(task))
		}
		return err
	}); err != nil {
		slog.Warn("cannot record an orderly shutdown, so it will count as a crash", "error", err)
	}
}
