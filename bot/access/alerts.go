package access

import (
	"cmp"
	"errors"
	"time"

	"deckhand/bot/progress"
	"deckhand/store"
)

// alertEvery is the least time between two alerts for one cause.
const alertEvery = time.Hour

// alerts has, by cause, when the admins were last told of it.
const alerts store.Notes = "alerts"

// Alert tells the admins what they must mend, if that is why a task ended or its jobs halted.
func (a *Access) Alert(tx *store.Tx, person store.Person, end *store.End, features map[store.Outcome]progress.Explanation) (err error) {
	causes := []store.Outcome{end.Outcome}
	if end.Parked != nil {
		causes = append(causes, end.Parked.Cause)
	}
	for _, cause := range causes {
		remedy := cmp.Or(features[cause].Remedy, alertCause[cause])
		if remedy.IsZero() || time.Since(alerts.Get(tx, string(cause)).At) < alertEvery {
			continue
		}
		for _, admin := range a.adminSeats(tx) {
			err = errors.Join(err, alerts.Put(tx, "", string(cause)), a.outbox.Tell(tx, admin, alert.With(remedy, person)))
		}
	}
	return err
}
