package inprocess

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckhand/agent/workspace"
	"deckhand/sandbox"
	"deckhand/store"
)

// sandboxes lends boxes that hold files in memory, and run nothing.
type sandboxes struct{ boxes sync.Map }

func (s *sandboxes) of(owner sandbox.Owner) *box {
	kept, _ := s.boxes.LoadOrStore(owner, newBox())
	return kept.(*box)
}

func (s *sandboxes) Acquire(_ context.Context, owner sandbox.Owner, _ func()) (workspace.Lease, error) {
	return s.of(owner), nil
}

func (*sandboxes) Throwaway(store.Person) (workspace.Lease, error) { return newBox(), nil }
func (*sandboxes) TakeSpare(store.Person) (workspace.Box, func())  { return nil, nil }
func (*sandboxes) Warm(sandbox.Owner, string)                      {}
func (*sandboxes) State(sandbox.Owner, string) sandbox.State       { return sandbox.State{Box: boxID} }

const boxID = "in memory"

// box is its own lease.
type box struct {
	mu    sync.Mutex
	files map[string]file
	// looksAtHidden counts the listings and removals of hidden folders at the top of the workspace.
	looksAtHidden atomic.Int32
}

type file struct {
	content  string
	modified time.Time
}

func newBox() *box { return &box{files: map[string]file{}} }

func (b *box) Container(context.Context) (workspace.Container, error) { return b, nil }
func (*box) Release()                                                 {}
func (*box) Err() error                                               { return nil }
func (*box) SetZone(*time.Location)                                   {}
func (*box) IDs(_, _ string) (box, kernel string)                     { return boxID, "" }
func (*box) CloseSession(_, _ string)                                 {}
func (*box) CheckWhole(context.Context, string) error                 { return nil }

// Shell can only remove a hidden folder.
func (b *box) Shell(_ context.Context, _, script string, _ time.Duration) (sandbox.Outcome, error) {
	folder, removes := strings.CutPrefix(script, "rm -rf ")
	if !removes || !strings.HasPrefix(folder, "/workspace/.") {
		return sandbox.Outcome{}, errors.ErrUnsupported
	}
	b.looksAtHidden.Add(1)
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.files, func(name string, _ file) bool { return strings.HasPrefix(name, folder+"/") })
	return sandbox.Outcome{}, nil
}

func (*box) Profile(context.Context, string, int) (sandbox.FileProfile, error) {
	return sandbox.FileProfile{}, errors.ErrUnsupported
}

func (b *box) snapshot() map[string]file {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.files)
}

func (b *box) Open(_ context.Context, name string) (io.ReadCloser, int64, error) {
	f, exists := b.snapshot()[name]
	if !exists {
		return nil, 0, fs.ErrNotExist
	}
	return io.NopCloser(strings.NewReader(f.content)), int64(len(f.content)), nil
}

func (b *box) Write(_ context.Context, name string, content io.Reader) error {
	data, err := io.ReadAll(content)
	time.Sleep(time.Microsecond) // or else each version of a file would have the same time
	b.mu.Lock()
	defer b.mu.Unlock()
	b.files[name] = file{string(data), time.Now()}
	return err
}

func (b *box) Append(ctx context.Context, name string, content io.Reader) error {
	old, _, err := b.Open(ctx, name)
	if err != nil {
		return err
	}
	return b.Write(ctx, name, io.MultiReader(old, content))
}

func (b *box) Add(ctx context.Context, name string, content io.Reader, _ int64) error {
	return b.Write(ctx, name, content)
}

func (b *box) Find(_ context.Context, _ int, roots ...string) (entries []sandbox.Entry, _ error) {
	if slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(root, "/workspace/.") }) {
		b.looksAtHidden.Add(1)
	}
	files := b.snapshot()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if slices.ContainsFunc(roots, func(root string) bool {
			return name == root || strings.HasPrefix(name, root+"/") && !strings.Contains(name[len(root):], "/.")
		}) {
			entries = append(entries, sandbox.Entry{Path: name, Size: int64(len(files[name].content)), Modified: files[name].modified})
		}
	}
	return entries, nil
}

// noContainers is the driver behind the bot's own commands, such as status and forget. It has nothing, and starts nothing.
type noContainers struct{ sandbox.Driver }

func (noContainers) Ensure(context.Context, string, store.Person) error {
	return errors.ErrUnsupported
}
func (noContainers) List(context.Context) ([]string, error)                     { return nil, nil }
func (noContainers) Workspaces(context.Context, store.Person) ([]string, error) { return nil, nil }
