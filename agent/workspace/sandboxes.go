package workspace

import (
	"context"
	"io"
	"time"

	"deckhand/sandbox"
	"deckhand/store"
)

// Sandboxes lends containers. [Managed] is the real one; tests of the loop have their own.
type Sandboxes interface {
	// Acquire calls queued if it has to wait.
	Acquire(ctx context.Context, owner sandbox.Owner, queued func()) (Lease, error)
	Throwaway(person store.Person) (Lease, error)
	// TakeSpare returns nil if none is ready. See [sandbox.Manager.TakeSpare].
	TakeSpare(person store.Person) (box Box, erase func())
	Warm(owner sandbox.Owner, folder string)
	State(owner sandbox.Owner, folder string) sandbox.State
}

// Lease is a hold on one sandbox.
type Lease interface {
	// Container returns the running one, which is new if the last was lost.
	Container(ctx context.Context) (Container, error)
	Release()
}

// Box is what, of the parts of a [sandbox.Box], the loop's own work with files needs.
type Box interface {
	Err() error
	Open(ctx context.Context, name string) (io.ReadCloser, int64, error)
	Write(ctx context.Context, name string, content io.Reader) error
	Append(ctx context.Context, name string, content io.Reader) error
	Add(ctx context.Context, name string, content io.Reader, size int64) error
	Find(ctx context.Context, limit int, roots ...string) ([]sandbox.Entry, error)
	Survey(ctx context.Context, folder string, limit int, skip []string) (map[string]sandbox.Surveyed, error)
	Remove(name string) error
	MakeExecutable(name string) error
	CheckWhole(ctx context.Context, name string) error
	Shell(ctx context.Context, folder, script string, timeout time.Duration) (sandbox.Outcome, error)
	Profile(ctx context.Context, name string, budget int) (sandbox.FileProfile, error)
}

// Container is a Box with the state that outlasts a call.
type Container interface {
	Box
	SetZone(zone *time.Location)
	// IDs names this container, and an agent's Python in it if that is running.
	IDs(folder, session string) (box, kernel string)
	CloseSession(folder, session string)
}

// Managed lends a manager's sandboxes.
func Managed(manager *sandbox.Manager) Sandboxes { return managed{manager} }

type (
	managed       struct{ *sandbox.Manager }
	realLease     struct{ *sandbox.Lease }
	realContainer struct {
		*sandbox.Box
		*sandbox.Files
		*sandbox.Commands
		*sandbox.Reader
	}
)

func (m managed) Acquire(ctx context.Context, owner sandbox.Owner, queued func()) (Lease, error) {
	lease, err := m.Manager.Acquire(ctx, owner, queued)
	return realLease{lease}, err
}

func (m managed) Throwaway(person store.Person) (Lease, error) {
	lease, err := m.Manager.Throwaway(person)
	return realLease{lease}, err
}

func (m managed) TakeSpare(person store.Person) (Box, func()) {
	if box, erase := m.Manager.TakeSpare(person); box != nil {
		return Real(box), erase
	}
	return nil, nil
}

func (l realLease) Container(ctx context.Context) (Container, error) {
	box, err := l.Box(ctx)
	if err != nil {
		return nil, err
	}
	return Real(box), nil
}

// Real joins the parts of a box that make up a [Container].
func Real(box *sandbox.Box) Container { return realContainer{box, box.Files, box.Commands, box.Reader} }

func (c realContainer) IDs(folder, session string) (box, kernel string) {
	return c.ID, c.Kernels.Session(folder, session).KernelID()
}

func (c realContainer) CloseSession(folder, session string) {
	c.Kernels.Session(folder, session).Close()
}
