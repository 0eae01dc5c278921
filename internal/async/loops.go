package async

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"deckhand/internal/bug"
)

// PauseAfterError is how long work that has failed waits for its next try.
const PauseAfterError = 2 * time.Second

// Loops runs at most one goroutine for each key, and none for a key with nothing to do. The zero value is ready.
type Loops[K comparable] struct {
	mu      sync.Mutex
	running map[K]loop
	closed  bool
	all     sync.WaitGroup
}

type loop struct{ wake, done chan struct{} }

// Work does one piece of a key's work, and reports whether there may be more.
// Wake signals that more has come meanwhile.
type Work[K any] func(key K, wake <-chan struct{}) (more bool, err error)

// Wake has work called until it reports that there is no more. A key that is running already is only signalled.
func (l *Loops[K]) Wake(ctx context.Context, key K, work Work[K]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if current, ok := l.running[key]; ok {
		Signal(current.wake)
		return
	}
	if l.closed {
		return
	}
	if l.running == nil {
		l.running = map[K]loop{}
	}
	current := loop{make(chan struct{}, 1), make(chan struct{})}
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
				more = Sleep(ctx, PauseAfterError, nil)
			}
			if !more && l.leave(key, current) {
				return
			}
		}
	})
}

// leave ends a key's goroutine, unless it was woken after its work last looked.
func (l *Loops[K]) leave(key K, current loop) bool {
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

// Wait returns when the key's goroutine, if it has one, has ended.
func (l *Loops[K]) Wait(ctx context.Context, key K) error {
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

// Busy returns the keys that have a goroutine now.
func (l *Loops[K]) Busy() []K {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.running))
}

// Close starts no more goroutines, and waits for those that run.
func (l *Loops[K]) Close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.all.Wait()
}
