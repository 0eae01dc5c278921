package bot

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"deckhand/store"
)

// Finish begins no more tasks, and gives those under way some time to end and
// to have their answers delivered. [Bot.Close] parks the rest.
func (b *Bot) Finish(within time.Duration) {
	ctx, cancel := context.WithTimeout(b.life, within)
	defer cancel()
	b.finishing.Store(true)
	b.park() // already, since the process may be killed before it gets to Close
	for _, seat := range b.workers.busy() {
		_ = b.workers.wait(ctx, seat)
	}
	b.outbox.drain(ctx)
	b.store.StopWaiting() // or a listener that waits for room would never return
}

// Close interrupts the work under way, which the next start resumes.
func (b *Bot) Close() {
	b.end()
	b.store.StopWaiting()
	b.gatherers.close()
	b.workers.close()
	b.park()
	b.clerks.close()
	b.commands.wait()
	b.greeters.close()
	b.presenters.close()
	b.outbox.close()
	b.upkeep.Wait()
}

// park records that the open tasks were not cut by a crash.
func (b *Bot) park() {
	if err := b.store.TryUpdate(func(tx *store.Tx) error {
		tasks, err := tx.Tasks().All()
		for _, task := range tasks {
			task.Parked = true
			err = errors.Join(err, tx.Tasks().Put(task))
		}
		return err
	}); err != nil {
		slog.Warn("cannot record an orderly shutdown, so it will count as a crash", "error", err)
	}
}
