package bot

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"deckhand/internal/bug"
)

const pauseAfterError = 2 * time.Second

// lanes runs at most one goroutine for each key, and none for a key with nothing to do.
type lanes[K comparable] struct {
	mu      sync.Mutex
	running map[K]lane
	closed  bool
	all     sync.WaitGroup
}

type lane struct{ wake, done chan struct{} }

// job does one piece of a key's work, and reports whether there may be more.
// Wake signals that more has come meanwhile.
type job[K any] func(key K, wake <-chan struct{}) (more bool, err error)

// kick has the job run until there is no more to do.
func (l *lanes[K]) kick(ctx context.Context, key K, work job[K]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if current, ok := l.running[key]; ok {
		nudge(current.wake)
		return
	}
	if l.closed {
		return
	}
	if l.running == nil {
		l.running = map[K]lane{}
	}
	current := lane{make(chan struct{}, 1), make(chan struct{})}
	l.running[key] = current
	l.all.Go(func() {
		for {
			more, err := false, ctx.Err()
			if err == nil {
				err = bug.Catch(func() (err error) {
					more, err = work(key, current.wake)
					return err
				})
			}
			if err != nil && ctx.Err() == nil {
				slog.Error("work failed, and will be tried again", "for", key, "error", err)
				more = sleep(ctx, pauseAfterError, nil)
			}
			if !more && l.leave(key, current) {
				return
			}
		}
	})
}

// leave fails if a kick came after the job last looked.
func (l *lanes[K]) leave(key K, current lane) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-current.wake:
		return false
	default:
		delete(l.running, key)
		close(current.done)
		return true
	}
}

// wait returns when the key's goroutine, if it has one, has ended.
func (l *lanes[K]) wait(ctx context.Context, key K) error {
	l.mu.Lock()
	current, ok := l.running[key]
	l.mu.Unlock()
	if ok {
		select {
		case <-current.done:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// busy returns the keys that have a goroutine now.
func (l *lanes[K]) busy() (keys []K) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key := range l.running {
		keys = append(keys, key)
	}
	return keys
}

func (l *lanes[K]) close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.all.Wait()
}
