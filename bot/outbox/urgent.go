package outbox

import (
	"time"

	"deckhand/bot/chat"
	"deckhand/store"
)

// urgentStrikes is the number of strikes after which an urgent entry may pass. That takes about 1.5 seconds.
const urgentStrikes = 3

// letsUrgentPass reports whether an urgent entry may have one try now. It gets that only just after the
// entry ahead has failed, so that in an outage it fails too, and does not come first when the outage ends.
func (r tryResult) letsUrgentPass(traits chat.Traits) bool {
	return chat.IsUncertain(r.failure) && r.out.Strikes >= urgentStrikes && !r.out.Urgent && !isPassed(r.out) && !isEdit(r.out, traits)
}

// urgentAfter returns the first urgent entry behind another, unless it is being tried or must wait.
func urgentAfter(seq uint64, queue []store.Outgoing, running map[uint64]*sending) *store.Outgoing {
	for i, out := range queue {
		if out.Urgent && out.Seq > seq {
			if running[out.Seq] != nil || time.Until(out.NotBefore) > 0 {
				return nil
			}
			return &queue[i]
		}
	}
	return nil
}

// retryNow ends the pause of whatever holds up a thread while its platform is up, so that it goes or can be passed.
func retryNow(tx *store.Tx, thread store.Thread) error {
	queue, err := tx.Outbox().To(thread)
	for _, out := range queue {
		if out.Strikes > 0 && !isPassed(out) && err == nil {
			out.NotBefore = time.Time{}
			err = tx.Outbox().Put(out)
		}
	}
	return err
}
