package intake

import (
	"encoding/json"
	"fmt"
	"hash/crc64"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/internal/credential"
	"deckhand/store"
)

// requests has, by [store.MessageKey], a [request] for each message that was queued for a task.
const requests store.Notes = "requests"

// request is what it takes to follow an edit or a deletion of a message. It holds none of the words.
type request struct {
	// Thread is where it was queued, which need not be where it was sent.
	Thread store.Thread `json:"thread"`
	// JoinedBy is the id of the next piece, if it was gathered with others. They go by the id of the last.
	JoinedBy string `json:"joined_by,omitempty"`
	content
	// HadToken is set if a token was taken from it for its task.
	HadToken bool      `json:"had_token,omitempty"`
	Edits    int       `json:"edits,omitempty"`
	EditedAt time.Time `json:"edited_at,omitzero"`
}

// content tells one version of a message from another, since platforms also report a link's preview or a reaction as an edit.
type content struct {
	Words uint64 `json:"words"`
	Files uint64 `json:"files"`
	// Tokens is a hash of the message's tokens. Its key is in this Process's memory alone, so no guess at a weak password can be checked against it.
	Tokens  uint64 `json:"tokens"`
	Process uint64 `json:"process"`
}

var tokenSeed = maphash.MakeSeed()

func checksum(text string) uint64 { return crc64.Checksum([]byte(text), crc64.MakeTable(crc64.ISO)) }

// wordsChecksum is the same for a text with its tokens, and with placeholders for them.
func wordsChecksum(text string) uint64 {
	return checksum(strings.TrimSpace(agent.Placeholder.ReplaceAllString(credential.Withhold(text), credential.Withheld)))
}

func contentOf(asSent store.Inbound) content {
	var tokens, files string
	words := credential.Replace(asSent.Text, func(c credential.Credential) string {
		tokens += c.Value + "\n"
		return credential.Withheld
	})
	for _, file := range asSent.Files {
		files += fmt.Sprintln(file.Name, file.Size)
	}
	return content{wordsChecksum(words), checksum(files), maphash.String(tokenSeed, tokens), maphash.String(tokenSeed, "")}
}

func (c content) isSameAs(other content) bool {
	return c.Words == other.Words && c.Files == other.Files && (c.Tokens == other.Tokens || c.Process != other.Process)
}

// readNote returns nil for a note that is absent, or not the JSON of a T.
func readNote[T any](tx *store.Tx, notes store.Notes, in store.Seat, id string) (value *T) {
	if json.Unmarshal([]byte(notes.Get(tx, store.MessageKey(in, id)...).Value), &value) != nil {
		return nil
	}
	return value
}

func writeNote(tx *store.Tx, notes store.Notes, in store.Seat, id string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return notes.Put(tx, string(encoded), store.MessageKey(in, id)...)
}

// noteRequest is given a message as it is to be queued, and as it came. A command is no request, and nor is a secret by itself.
func noteRequest(tx *store.Tx, in, asSent store.Inbound) error {
	if in.Command != "" || !in.IsTyped() || in.Text != "" && agent.Placeholder.FindString(in.Text) == in.Text {
		return nil
	}
	return writeNote(tx, requests, in.Seat, in.ID, request{Thread: in.Thread, content: contentOf(asSent), HadToken: len(in.Secrets) > 0, Edits: in.Edits})
}

// noteJoined records that an album is to go by the id of a new piece.
func noteJoined(tx *store.Tx, album store.Inbound, id string) error {
	r := readNote[request](tx, requests, album.Seat, album.ID)
	if r == nil {
		return nil
	}
	r.JoinedBy = id
	return writeNote(tx, requests, album.Seat, album.ID, r)
}

// whereabouts is what has become of a request.
type whereabouts struct {
	store.Seat
	// id is the one that it goes by in the inbox and the log.
	id string
	// waiting holds it, or the news of its edits, if no task has taken that.
	waiting []store.Inbound
	// logged is its latest version in the seat's latest task, if that took it, and isFirst is set if it began that task.
	logged  *store.Message
	isFirst bool
	// isBusy is set if the seat has an open task, and otherwise ended says when its last one ended.
	isBusy bool
	ended  time.Time
	// isBeginning is set if the first in the seat's queue begins a task, which may be fetching its files already.
	isBeginning bool
}

func locate(tx *store.Tx, person store.Person, id string, r request) (w whereabouts, err error) {
	w.Seat, w.id, w.isBeginning = store.Seat{Person: person, Thread: r.Thread}, id, true
	for next := &r; next != nil && next.JoinedBy != ""; next = readNote[request](tx, requests, w.Seat, w.id) {
		w.id = next.JoinedBy
	}
	queue, err := tx.Inbox().At(w.Seat)
	w.waiting = slices.DeleteFunc(queue, func(in store.Inbound) bool { return in.ID != w.id || in.Command != "" })
	conversation, _ := tx.Conversations().Current(w.Seat)
	if conversation == nil || conversation.Seat != w.Seat {
		return w, err
	}
	task, _ := tx.Tasks().Get(conversation.ID)
	w.isBusy, w.isBeginning = task != nil, task == nil || task.Origin == nil
	for seq := tx.Logs().Length(conversation); seq > 0 && (task == nil || seq >= task.First); seq-- {
		switch event, _ := tx.Logs().Event(conversation.ID, seq); {
		case event == nil, event.End != nil && !w.ended.IsZero():
			return w, err
		case event.End != nil:
			w.ended = event.At
		case event.Message != nil:
			w.isBeginning = task == nil
			if w.isFirst = event.Message.ID == w.id; w.isFirst && w.logged == nil {
				w.logged = event.Message
			}
		}
	}
	return w, err
}
