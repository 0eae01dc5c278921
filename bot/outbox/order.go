package outbox

import (
	"context"
	"sync/atomic"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/async"
	"deckhand/store"
)

const (
	// A try at anything but a text is slow once it has taken slowAfter while the platform answers a ping within promptPing.
	slowAfter, promptPing = 5 * time.Second, 2 * time.Second
	// filePatience is how much longer the next file, or a question that may be about it, waits for a slow upload.
	filePatience = 25 * time.Second
	// maxUploads bounds the files that go to a thread side by side, past slow ones.
	maxUploads = 3
	// cardStrikes is the number of strikes after which later entries go ahead of a card or a draft's removal, whose place matters little.
	cardStrikes = 3
	// idlePause is for a queue that waits only for tries under way, each of which wakes it as it ends.
	idlePause = time.Hour
)

// sending is a try that is under way.
type sending struct {
	cancel context.CancelFunc
	// Once it is slow, texts go ahead of it, and once it is overdue, all else.
	slow, overdue atomic.Bool
}

// watch marks the try as slow and then as overdue. A platform that is slow in all things keeps its order.
func (s *sending) watch(ctx context.Context, c PlatformCall, changed func()) {
	for async.Sleep(ctx, slowAfter, nil) {
		prompt, cancel := context.WithTimeout(ctx, promptPing)
		s.slow.Store(c.isUp(prompt))
		if cancel(); s.slow.Load() {
			changed()
			s.overdue.Store(async.Sleep(ctx, filePatience, nil))
			changed()
			return
		}
	}
}

func isEdit(out store.Outgoing, traits chat.Traits) bool {
	return out.Finished != nil && out.Finished.Card != "" && traits.EditInterval > 0
}

// isPassed reports whether an entry has failed so often that later ones go ahead of it. A text is never passed: it is sent as a file instead.
func isPassed(out store.Outgoing) bool {
	return out.Markdown == "" && (!out.Told.IsZero() || out.File == nil && out.Strikes >= cardStrikes)
}

// nextToSend returns the entry to try now, or else how long to wait. Each entry holds up
// those after it, but for the edit of a card, an entry that is passed, and one whose try is slow.
func nextToSend(queue []store.Outgoing, running map[uint64]*sending, traits chat.Traits) (next *store.Outgoing, wait time.Duration) {
	var edit *store.Outgoing
	var editing bool
	files := newFileOrder(queue, running)
	wait = idlePause
	for i, out := range queue {
		try := running[out.Seq]
		switch due := time.Until(out.NotBefore); {
		case try != nil:
			editing = editing || isEdit(out, traits)
		case files.mustWait(out):
			continue
		case due > 0:
			wait = min(wait, due)
		case !isEdit(out, traits):
			return &queue[i], 0
		case edit == nil:
			edit = &queue[i]
		}
		if files.letsTextsPass(out, try) || isEdit(out, traits) || isPassed(out) || try != nil && try.slow.Load() {
			continue
		}
		if try != nil { // an answer goes ahead of an edit
			return nil, wait
		}
		break
	}
	if editing {
		return nil, wait
	}
	return edit, wait
}

// fileOrder follows a queue from its head, and knows what has to wait for the files so far. Once one
// file is in trouble the next is likely to be, so texts do not wait for each of them in turn.
type fileOrder struct {
	// uploads counts the files that are being sent, and retries those among them that were passed.
	uploads, retries int
	// anySlow is set after a slow upload, and stuck holds the tasks that have a file which was passed.
	anySlow                  bool
	stuck                    map[taskID]bool
	filesWait, questionsWait bool
}

type taskID struct {
	conversation string
	first        uint64
}

func taskOf(out store.Outgoing) taskID { return taskID{out.Conversation, out.Task} }

func newFileOrder(queue []store.Outgoing, running map[uint64]*sending) *fileOrder {
	f := &fileOrder{stuck: map[taskID]bool{}}
	for _, out := range queue {
		if out.File != nil && running[out.Seq] != nil {
			if f.uploads++; isPassed(out) {
				f.retries++
			}
		}
	}
	return f
}

// mustWait reports whether an entry must wait for files. One that does holds up nothing itself.
func (f *fileOrder) mustWait(out store.Outgoing) bool {
	switch {
	case out.File == nil:
		return f.questionsWait && len(out.Buttons) > 0
	case isPassed(out):
		f.stuck[taskOf(out)] = true
		return f.retries > 0
	}
	return f.filesWait || f.uploads-f.retries >= maxUploads
}

// letsTextsPass takes in the next entry, and reports whether it is a file that texts need not wait for.
func (f *fileOrder) letsTextsPass(out store.Outgoing, try *sending) bool {
	switch {
	case out.File == nil:
		return false
	case isPassed(out):
		f.stuck[taskOf(out)] = true
		return true
	case try != nil && !try.overdue.Load():
		f.filesWait, f.questionsWait = true, f.questionsWait || !f.stuck[taskOf(out)]
	}
	f.anySlow = f.anySlow || try != nil && try.slow.Load()
	return f.anySlow || f.stuck[taskOf(out)]
}
