package bot

import (
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/store"
)

// albumPause is how long an album, a long paste or a file with no words
// waits for the rest. Nothing marks the last piece, so only a pause can.
const albumPause = 2 * time.Second

// An open album is one entry of the inbox, which grows and which the worker does not see yet.
func isOpenAlbum(in store.Inbound) bool { return !in.OpenUntil.IsZero() }

// openAlbum returns a seat's open album, or nil.
func openAlbum(tx *store.Tx, seat store.Seat) (*store.Inbound, error) {
	queue, err := tx.Inbox().At(seat)
	if i := slices.IndexFunc(queue, isOpenAlbum); i >= 0 {
		return &queue[i], nil
	}
	return nil, err
}

// joinAlbum adds a message to the seat's open album, which it closes unless more may follow. What
// does not belong there closes it too, if it is for the worker, and so cannot overtake it.
func joinAlbum(tx *store.Tx, in store.Inbound) (joined bool, err error) {
	album, err := openAlbum(tx, in.Seat)
	if album == nil || forClerk(in) {
		return false, err
	}
	text, files := agent.Lines(album.Text, in.Text), slices.Concat(album.Files, in.Files)
	if in.Command != "" || chat.Oversized(text, len(files)) != nil {
		return false, closeAlbum(tx, in.Seat)
	}
	album.ID, album.Text, album.Files, album.OpenUntil = in.ID, text, files, in.OpenUntil
	for _, remark := range in.Quoted {
		if remark.ID == "" || !slices.ContainsFunc(album.Quoted, func(other store.Remark) bool { return other.ID == remark.ID }) {
			album.Quoted = append(album.Quoted, remark)
		}
	}
	return true, tx.Inbox().Replace(*album)
}

func closeAlbum(tx *store.Tx, seat store.Seat) error {
	album, err := openAlbum(tx, seat)
	if album == nil {
		return err
	}
	album.OpenUntil = time.Time{}
	return tx.Inbox().Replace(*album)
}

// gather closes a seat's album when its time is up, and hands it to the worker.
func (b *Bot) gather(seat store.Seat, _ <-chan struct{}) (more bool, err error) {
	seen, err := store.Read(b.store, func(tx *store.Tx) (*store.Inbound, error) { return openAlbum(tx, seat) })
	if seen == nil {
		return false, err
	}
	// After a restart the platform has yet to send the rest. A clock that was set back must not hold it longer.
	if !sleep(b.life, min(albumPause, max(time.Until(seen.OpenUntil), time.Until(b.started.Add(albumPause)))), nil) {
		return false, nil
	}
	defer b.attend(seat)
	return true, b.store.Update(func(tx *store.Tx) error {
		album, err := openAlbum(tx, seat)
		if album == nil || !album.OpenUntil.Equal(seen.OpenUntil) {
			return err
		}
		return closeAlbum(tx, seat)
	})
}
