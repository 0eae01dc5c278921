package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"deckhand/image"
	"deckhand/internal/doctor"
	"deckhand/store"
)

// ErrEngineDown marks a driver's failure to reach its engine, which is worth waiting out.
var ErrEngineDown = errors.New("the engine does not answer")

// ErrUnconfined marks a container that lacks a limit, or has a network. The driver removes it, and its error says how to mend the engine.
var ErrUnconfined = errors.New("the sandbox would not be confined, so no code runs")

// EngineDown marks an error, unless it is nil, as [ErrEngineDown].
func EngineDown(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrEngineDown, err)
}

// Driver runs containers for one installation. Each is known by an opaque key.
type Driver interface {
	// Ensure starts a fresh container, in place of any that has the key, on the
	// key's volume, which it creates if need be. Its error may be [ErrEngineDown] or [ErrUnconfined].
	Ensure(ctx context.Context, key string, person store.Person) error
	// Attach runs a command in the container and returns its standard input and
	// output. The stream outlives ctx.
	Attach(ctx context.Context, key string, command []string) (io.ReadWriteCloser, error)
	// List returns the keys of the containers that exist, running or not.
	List(ctx context.Context) ([]string, error)
	// Remove removes the container, if there is one, and keeps the volume.
	Remove(ctx context.Context, key string) error
	// Erase removes the volume, if there is one, of a key that has no container.
	Erase(ctx context.Context, key string) error
	// Workspaces returns the keys of a person's volumes.
	Workspaces(ctx context.Context, person store.Person) ([]string, error)
}

// ConnectedDriver is a [Driver] with what the gateway needs of it besides.
type ConnectedDriver interface {
	Driver
	// Capacity returns how many sandboxes may exist at once, unless the operator says otherwise, and how many may be starting.
	Capacity() (sandboxes, starts int)
	// Ping is cheap, and its error is [ErrEngineDown].
	Ping(ctx context.Context) error
	// RemoveWorkspaces erases every volume of an installation that was only temporary.
	RemoveWorkspaces(ctx context.Context) error
	Close() error
}

// DriverFlags is how a driver plugs in: a pointer to a struct of its own settings, as package setting describes.
// The methods are called only on the driver that the operator chose.
type DriverFlags interface {
	// Check names each setting that this driver cannot work with. It contacts nothing.
	Check(options DriverOptions) error
	// Open connects, for the installation with that id.
	Open(ctx context.Context, options DriverOptions, install string) (ConnectedDriver, error)
	// Doctor adds the driver's checks to the report.
	Doctor(ctx context.Context, options DriverOptions, report *doctor.Report, withBox WithBox)
}

// WithBox starts a temporary sandbox, runs work in it, and erases it.
type WithBox func(work func(*Box) error) error

// DriverOptions are the settings that all drivers share.
type DriverOptions struct {
	// Image is a ready image that the operator named. If it is empty, one is built from Recipe.
	Image  string
	Recipe image.Recipe
	// Runtime is empty for the engine's default.
	Runtime string
	Limits  Limits
	// MaxSandboxes is zero if it is left to the driver.
	MaxSandboxes int
}

// ImageName names the image that sandboxes run.
func (o DriverOptions) ImageName() string { return cmp.Or(o.Image, o.Recipe.Tag()) }

// CheckPython runs a cell, as a check for [DriverFlags.Doctor].
func CheckPython(ctx context.Context, box *Box) (finding string, err error) {
	cell, err := box.Kernels.Python(ctx, Workspace, "print(pd.__version__)", time.Minute)
	if err == nil && (cell.Raised || cell.KernelDied || cell.Cut != NotCut) {
		err = fmt.Errorf("a Python cell failed: %s", cell.Output)
	}
	return "started, and ran pandas " + strings.TrimSpace(cell.Output), err
}
