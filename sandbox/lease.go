package sandbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"deckhand/store"
)

const (
	// startTries covers a container that is removed while it starts.
	startTries = 3
	startPause = 200 * time.Millisecond
	// engineWait is how long a start waits for an engine that is restarting.
	engineWait = time.Minute
)

// Lease keeps a sandbox from being removed as idle.
type Lease struct {
	manager *Manager
	slot    *slot
	person  store.Person
}

// start is one attempt to bring a box up, shared by all who want it.
type start struct {
	done chan struct{}
	box  *Box
	err  error
}

// Box returns the running sandbox, after starting it or replacing a dead one.
func (l *Lease) Box(ctx context.Context) (*Box, error) {
	box, err := l.liveBox(ctx)
	if err == nil {
		box.allowWritesIfRoom(ctx)
	}
	return box, err
}

func (l *Lease) liveBox(ctx context.Context) (*Box, error) {
	m, s := l.manager, l.slot
	m.mu.Lock()
	box := s.box
	m.mu.Unlock()
	if box.alive() && box.ping() == nil {
		return box, nil
	}

	m.mu.Lock()
	if box = s.box; box.alive() { // another holder has replaced it meanwhile
		m.mu.Unlock()
		return box, nil
	}
	attempt := l.startLocked()
	m.mu.Unlock()

	select {
	case <-attempt.done:
		return attempt.box, attempt.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// startLocked returns the slot's start, which it begins unless one is under way.
func (l *Lease) startLocked() *start {
	m, s := l.manager, l.slot
	if s.starting == nil {
		// The start has a lease of its own, as it goes on if its caller is stopped.
		s.starting = &start{done: make(chan struct{})}
		s.leases++
		m.starting++
		own, attempt := *l, s.starting
		m.work.Go(func() {
			defer own.Release()
			own.start(attempt)
		})
	}
	return s.starting
}

func (l *Lease) start(attempt *start) {
	m, s := l.manager, l.slot
	for failures, began := 0, time.Now(); ; time.Sleep(startPause) {
		m.starts <- struct{}{}
		s.engineMu.Lock()
		attempt.box, attempt.err = l.boot()
		<-m.starts
		if !errors.Is(attempt.err, ErrEngineDown) {
			failures++
		}
		if attempt.err == nil || m.life.Err() != nil || failures == startTries || time.Since(began) > engineWait {
			break
		}
		s.engineMu.Unlock()
	}
	defer s.engineMu.Unlock()

	m.mu.Lock()
	s.box, s.starting = attempt.box, nil
	m.starting--
	m.mu.Unlock()
	close(attempt.done)
	if attempt.err != nil {
		slog.Error("cannot start a sandbox", "person", l.person, "error", attempt.err)
		return
	}
	slog.Info("sandbox started", "person", l.person, "sandbox", s.key)
	m.work.Go(func() { m.supervise(s, attempt.box) })
}

func (l *Lease) boot() (*Box, error) {
	m, key := l.manager, l.slot.key
	if m.life.Err() != nil {
		return nil, errClosed
	}
	// Not cut short by Close: a container whose creation was abandoned may
	// appear after the removal that was meant for it.
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	if _, err := m.recordDeadline(l.slot); err != nil {
		return nil, err
	}
	if err := m.config.Driver.Ensure(ctx, key, l.person); err != nil {
		return nil, fmt.Errorf("starting the container: %w", err)
	}
	stream, err := m.config.Driver.Attach(ctx, key, sshd)
	if err != nil {
		return nil, fmt.Errorf("attaching to the container: %w", err)
	}
	box, err := connect(stream, m.config.Limits, &l.slot.full)
	if err != nil {
		return nil, err
	}
	var measuring sync.WaitGroup
	measuring.Go(box.disk.start)
	err = box.openNetwork(m.config.Egress, m.config.Network, l.person)
	for _, archive := range m.config.Supplies {
		err = errors.Join(err, box.unpack(archive))
	}
	if measuring.Wait(); err != nil {
		_ = box.markLost(causeGone)
		return nil, err
	}
	return box, nil
}

// Release ends the lease and renews the sandbox's deadline. Call it once.
func (l *Lease) Release() {
	m, s := l.manager, l.slot
	if s.isThrowaway() {
		m.releaseThrowaway(s)
		return
	}
	deadline, err := m.recordDeadline(s)
	if err != nil {
		slog.Warn("cannot record a sandbox's deadline", "sandbox", s.key, "error", err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.leases--; s.leases == 0 {
		s.idleSince = time.Now()
		m.expireAtLocked(s, deadline)
		m.wakeWaitersLocked()
	}
}
