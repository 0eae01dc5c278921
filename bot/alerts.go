package bot

import (
	"errors"
	"slices"
	"time"

	"deckhand/bot/internal/say"
	"deckhand/store"
)

// alertEvery is the least time between two alerts for one cause.
const alertEvery = time.Hour

// adminThreads returns a direct thread with each admin whose platform is running.
func (b *Bot) adminThreads() (threads []store.Thread) {
	for _, admin := range b.config.Access.Admins {
		if caller, ok := b.platforms[admin.Platform()].(Caller); ok && !slices.Contains(threads, caller.Direct(admin)) {
			threads = append(threads, caller.Direct(admin))
		}
	}
	return threads
}

// alert tells the admins what they must mend, if that is why a task ended or
// its research halted. It returns the threads that got something.
func (b *Bot) alert(tx *store.Tx, person store.Person, end *store.End) (told []store.Thread, err error) {
	causes := []store.Outcome{end.Outcome}
	if end.Parked != nil {
		causes = append(causes, end.Parked.Cause)
	}
	admins := b.adminThreads()
	for _, cause := range causes {
		remedy, mendable := say.AlertCause[cause]
		// A record that cannot be read must not keep the task from ending.
		if last, _ := tx.Alerted(cause); !mendable || len(admins) == 0 || time.Since(last) < alertEvery {
			continue
		}
		told, err = admins, errors.Join(err, tx.PutAlerted(cause, time.Now()))
		for _, admin := range admins {
			err = errors.Join(err, reply(tx, admin, say.Alert.With(remedy.With(), person)))
		}
	}
	return told, err
}
