package api

import (
	"strings"
	"time"

	"deckhand/store"
)

// writeAction names the question, and the grants that its yes gives. It is stored.
const writeAction = "api-write"

// spentPermits are on disk before their write is sent, so that not even a crash lets one through twice.
const spentPermits store.Notes = "spent-api-permits"

// permitLife is shorter than the time for which the store keeps a note, so a permit never outlasts the record of its use.
const permitLife = 3 * 24 * time.Hour

// permit lets one write through once. It is the target of a grant, and so survives a restart and ends with its task.
// It has the write's digest and when the person was asked, which tells two yeses to the same write apart.
type permit string

func newPermit(w *write) permit {
	return permit(w.digest + " " + time.Now().UTC().Format(time.RFC3339Nano))
}

func permitsIn(grants []store.Grant) (permits []permit) {
	for _, grant := range grants {
		if grant.Action == writeAction {
			permits = append(permits, permit(grant.Target))
		}
	}
	return permits
}

func (p permit) covers(w *write) bool {
	digest, when, _ := strings.Cut(string(p), " ")
	asked, err := time.Parse(time.RFC3339Nano, when)
	return digest == w.digest && err == nil && time.Since(asked) < permitLife
}

// spend returns the one of some permits that it has used up, or nothing if all were.
func spend(st *store.Store, person store.Person, permits []permit) (spent permit, err error) {
	for _, p := range permits {
		// Reading first spares a commit to a program that keeps trying.
		if isSpent, _ := store.Read(st, func(tx *store.Tx) (bool, error) { return spentPermits.Has(tx, string(person), string(p)), nil }); isSpent {
			continue
		}
		var isFirst bool
		if err := st.Update(func(tx *store.Tx) (err error) {
			isFirst, err = spentPermits.Mark(tx, string(person), string(p))
			return err
		}); err != nil {
			return "", err
		} else if isFirst {
			return p, nil
		}
	}
	return "", nil
}

// refund is for a write of which no byte left.
func refund(st *store.Store, person store.Person, p permit) error {
	return st.Update(func(tx *store.Tx) error { return spentPermits.Delete(tx, string(person), string(p)) })
}
