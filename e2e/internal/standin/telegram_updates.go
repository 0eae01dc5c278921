package standin

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"
)

var errDropped = errors.New("dropped")

type update struct {
	id        int64
	messageID string
	body      object
}

// updateQueue holds the updates that the bot has yet to confirm.
type updateQueue struct {
	pending   []update
	lastID    int64
	allowed   []string
	listening bool
	// endPoll ends the newest poll, if it is still open.
	endPoll context.CancelCauseFunc
}

func (q *updateQueue) push(kind, messageID string, content object) {
	if len(q.allowed) > 0 && !slices.Contains(q.allowed, kind) {
		return
	}
	q.lastID++
	q.pending = append(q.pending, update{q.lastID, messageID, object{"update_id": q.lastID, kind: content}})
}

func (q *updateQueue) confirm(offset int64) {
	const farPastTheEnd = 10
	switch {
	case offset < 0:
		q.pending = q.pending[max(0, int64(len(q.pending))+offset):]
	case offset <= q.lastID+farPastTheEnd:
		q.pending = slices.DeleteFunc(q.pending, func(u update) bool { return u.id < offset })
	}
}

func (q *updateQueue) interrupt(cause error) {
	if q.endPoll != nil {
		q.endPoll(cause)
	}
}

// WaitConnected implements [Chat].
func (t *Telegram) WaitConnected() {
	t.tb.Helper()
	t.await("a poll", func() bool { return read(&t.server, func() bool { return t.queue.listening }) })
}

// Drop implements [Chat].
func (t *Telegram) Drop() {
	t.locked(func() {
		t.queue.interrupt(errDropped)
		t.queue.listening = false
	})
}

// WaitAcked implements [Chat].
func (t *Telegram) WaitAcked(id string) {
	t.tb.Helper()
	t.await("the confirmation of message "+id, func() bool {
		return read(&t.server, func() bool {
			return !slices.ContainsFunc(t.queue.pending, func(u update) bool { return u.messageID == id })
		})
	})
}

func (t *Telegram) poll(request context.Context, args form) (any, error) {
	var allowed []string
	if args.Has("allowed_updates") && json.Unmarshal([]byte(args.Get("allowed_updates")), &allowed) != nil {
		return nil, badRequest("can't parse allowed updates")
	}
	limit := number(args.Get("limit"))
	if limit < 1 || limit > 100 {
		limit = 100
	}
	open, end := context.WithCancelCause(request)
	defer end(nil)
	t.locked(func() {
		t.queue.interrupt(errRivalPoll)
		t.queue.endPoll, t.queue.listening = end, true
		if allowed != nil {
			t.queue.allowed = allowed
		}
		t.queue.confirm(number(args.Get("offset")))
	})

	waiting, cancel := context.WithTimeout(open, time.Duration(min(number(args.Get("timeout")), 50))*time.Second)
	defer cancel()
	updates := []object{}
	take := func() bool {
		for _, u := range t.queue.pending[:min(limit, int64(len(t.queue.pending)))] {
			updates = append(updates, u.body)
		}
		return len(updates) > 0
	}
	t.until(waiting, func() bool { return read(&t.server, take) })
	if errors.Is(context.Cause(open), context.Canceled) {
		t.locked(func() { t.queue.listening = false })
		return nil, errDropped
	}
	return updates, context.Cause(open)
}

func (t *Telegram) pressLocked(at place, by User, post Post, button Button) {
	id := strconv.Itoa(t.nextLocked())
	t.queries[id] = by
	t.queue.push("callback_query", "", object{
		"id": id, "from": t.describeUserLocked(by), "chat_instance": at.chat, "data": button.Value,
		"message": t.describePostLocked(at, post),
	})
}
