package bot

import (
	"errors"
	"time"

	"deckhand/internal/say"
	"deckhand/store"
)

// alertEvery is the least time between two alerts for one cause.
const alertEvery = time.Hour

// alert tells the admins what they must mend, if that is why a task ended or its research halted.
func (b *Bot) alert(tx *store.Tx, person store.Person, end *store.End) (err error) {
	causes := []store.Outcome{end.Outcome}
	if end.Parked != nil {
		causes = append(causes, end.Parked.Cause)
	}
	for _, cause := range causes {
		remedy, mendable := say.AlertCause[cause]
		// A record that cannot be read must not keep the task from ending.
		if last, _ := tx.Alerted(cause); !mendable || time.Since(last) < alertEvery {
			continue
		}
		for _, admin := range b.adminSeats(tx) {
			err = errors.Join(err, tx.PutAlerted(cause, time.Now()), b.tell(tx, admin, say.Alert.With(remedy, person)))
		}
	}
	return err
}
