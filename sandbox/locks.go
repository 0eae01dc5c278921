package sandbox

import (
	"context"
	"sync"
)

// fileLocks lets one writer at a time replace a file, since all who do so use the same partial file.
type fileLocks struct {
	// held maps a name to a channel that is closed when it is let go.
	held sync.Map
}

func (l *fileLocks) lock(ctx context.Context, name string) (unlock func(), err error) {
	for mine := make(chan struct{}); ; {
		theirs, taken := l.held.LoadOrStore(name, mine)
		if !taken {
			return func() {
				l.held.Delete(name)
				close(mine)
			}, nil
		}
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
