// Package versions keeps what each task changed in its conversation's folder, so that it can be taken back, sent as it was, or handed to a colleague.
//
// The [Archive] (archive.go) holds each conversation's ledger (ledger.go) and contents, and folder.go moves files between it and a sandbox.
// The [Keeper] (keep.go) decides when. timeline.go works out what to put back, and share.go what colleagues have changed.
// People reach those by undo.go and retry.go, and the model by tool.go.
package versions

import (
	"context"
	"sync"

	"deckhand/agent"
	"deckhand/bot"
	"deckhand/bot/command"
	"deckhand/feature"
	"deckhand/internal/setting"
)

// Plugin is the keeping of versions, with undo, retry and the versions tool.
type Plugin struct {
	Size setting.Size `name:"versions-size" env:"DECKHAND_VERSIONS_SIZE" default:"200m" group:"Sandboxes" min:"1m" help:"Room for the versions of each conversation's files. The latest take at most half."`

	// Archive and Keeper are set by Start, for the features that start after it.
	Archive *Archive `kong:"-"`
	Keeper  *Keeper  `kong:"-"`
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	life, end := context.WithCancel(context.Background())
	p.Archive = &Archive{
		store: host.Store, blobs: host.Store.Folder("versions"), colleagues: colleagues{store: host.Store},
		room: int64(p.Size), retention: host.Retention, secrets: &host.Agent.Secrets,
	}
	p.Keeper = &Keeper{archive: p.Archive, sandboxes: host.Agent.Sandboxes, life: life}
	host.Agent.BeforeSandbox = p.Keeper.beforeUse
	c := commands{host.Store, p.Archive, p.Keeper}
	return feature.Feature{
		Tools: []agent.Tool{newTool(p.Archive, p.Keeper)},
		Close: func() {
			end()
			p.Keeper.background.Wait()
		},
		Extension: bot.Extension{
			OnTaskEnd: p.Keeper.keepInBackground, OnPrune: p.Archive.prune,
			Commands: []command.Command{
				{Name: undoCommand, Aliases: []string{"undo that", "撤销", "撤銷"}, Interrupts: true, Help: doesUndo, Prepare: c.undo},
				{Name: command.Retry, Aliases: []string{"重试", "重試"}, Interrupts: true, Help: doesRetry, Prepare: c.retry},
			},
		},
	}, nil
}

// ShareBy is for the Start of a later feature. Without it every conversation is alone.
func (p *Plugin) ShareBy(sharing Sharing) { p.Archive.colleagues.sharing = sharing }

// turns is a lock for each conversation's versions, which is granted in the order in which it was asked for.
type turns struct {
	mu   sync.Mutex
	last map[string]chan struct{}
}

// queue does not wait. The turn begins when ready is closed, and done must be called after that.
func (t *turns) queue(conversation string) (ready <-chan struct{}, done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last == nil {
		t.last = map[string]chan struct{}{}
	}
	before, mine := t.last[conversation], make(chan struct{})
	if t.last[conversation] = mine; before == nil {
		before = make(chan struct{})
		close(before)
	}
	return before, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if close(mine); t.last[conversation] == mine {
			delete(t.last, conversation)
		}
	}
}

// take does work in a conversation's turn.
func (t *turns) take(ctx context.Context, conversation string, work func() error) error {
	ready, done := t.queue(conversation)
	select {
	case <-ready:
		defer done()
		return work()
	case <-ctx.Done():
		go func() {
			<-ready
			done()
		}()
		return ctx.Err()
	}
}

// await returns once the work that is queued for a conversation is done.
func (t *turns) await(ctx context.Context, conversation string) error {
	return t.take(ctx, conversation, func() error { return nil })
}
