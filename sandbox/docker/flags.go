package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/docker/go-units"

	"deckhand/internal/doctor"
	"deckhand/sandbox"
)

// Flags implements [sandbox.DriverFlags].
type Flags struct {
	DockerHost string `env:"DOCKER_HOST" placeholder:"ADDRESS" group:"Sandboxes" help:"The engine; the active Docker context's by default."`
}

// Check has nothing to refuse, since only the engine knows which runtimes it has.
func (*Flags) Check(sandbox.DriverOptions) error { return nil }

// Open builds or pulls the image, if the engine lacks it.
func (f *Flags) Open(ctx context.Context, options sandbox.DriverOptions, install string) (sandbox.ConnectedDriver, error) {
	engine, err := Connect(ctx, f.DockerHost)
	if err != nil {
		return nil, err
	}
	if err := engine.ensureImage(ctx, options); err != nil {
		_ = engine.Close()
		return nil, err
	}
	return &Driver{Engine: engine, Install: install, Image: options.ImageName(), Limits: options.Limits, Runtime: options.Runtime}, nil
}

// Doctor checks the engine, the image and a real sandbox, and stops at the first that fails.
func (f *Flags) Doctor(ctx context.Context, options sandbox.DriverOptions, report *doctor.Report, withBox sandbox.WithBox) {
	engine, err := Connect(ctx, f.DockerHost)
	if err != nil {
		report.Add("engine", "", err)
		return
	}
	defer func() { _ = engine.Close() }()
	report.Add("engine", fmt.Sprintf("Docker %s with %s and %d CPUs; up to %d sandboxes at once", engine.Version,
		units.BytesSize(float64(engine.Memory)), engine.CPUs, cmp.Or(options.MaxSandboxes, sandbox.Capacity(engine.Memory, options.Limits))), nil)

	present, err := engine.HasImage(ctx, options.ImageName())
	if err == nil && !present {
		err = fmt.Errorf("the engine does not have %s yet; run `deckhand image`", options.ImageName())
	}
	if !report.Add("image", options.ImageName(), err) {
		return
	}

	var finding string
	if err = withBox(func(box *sandbox.Box) (err error) {
		finding, err = sandbox.CheckPython(ctx, box)
		return err
	}); err != nil && !errors.Is(err, sandbox.ErrUnconfined) {
		err = fmt.Errorf("%w\ncheck that DECKHAND_IMAGE, if set, is built on Deckhand's own, that the engine has DECKHAND_RUNTIME, if set, "+
			"and that it can limit memory, CPUs and processes", err)
	}
	report.Add("sandbox", finding, err)
}
