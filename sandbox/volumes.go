package sandbox

import (
	"context"
	"slices"

	"deckhand/store"
)

// unlabelledLister is a [Driver] that may have volumes with no record of their owner. Labels cannot be added afterwards.
type unlabelledLister interface {
	Unlabelled(ctx context.Context) (keys []string, err error)
}

// volumesOf returns the keys of all of a person's volumes. An unlabelled one is theirs if it has
// the key of their private sandbox, or of their sandbox in a chat that the store still knows.
func volumesOf(ctx context.Context, config Config, person store.Person) ([]string, error) {
	keys, err := config.Driver.Workspaces(ctx, person)
	lister, lists := config.Driver.(unlabelledLister)
	if err != nil || !lists {
		return keys, err
	}
	unlabelled, err := lister.Unlabelled(ctx)
	if err != nil || len(unlabelled) == 0 {
		return keys, err
	}
	threads, err := store.Read(config.Store, func(tx *store.Tx) ([]store.Thread, error) {
		return tx.Conversations().Threads(person.Platform()), nil
	})
	theirs := map[string]bool{}
	for _, thread := range append(threads, store.Thread{Private: true}) {
		theirs[OwnerOf(store.Seat{Person: person, Thread: thread}).key()] = true
	}
	return append(keys, slices.DeleteFunc(unlabelled, func(key string) bool { return !theirs[key] })...), err
}
