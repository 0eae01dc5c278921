package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/docker/go-units"

	"deckhand/store"
)

const (
	// A transfer may keep the gateway waiting for transferGrace, and for a second more with each slowestTransfer bytes.
	transferGrace   = 2 * time.Minute
	slowestTransfer = 256 << 10

	// maxOvershoot is how many times its limit a workspace's archive may take: tar adds headers, and a writer may have overshot.
	maxOvershoot = 2

	// The workspace's own folder is left out, as is a file system's lost+found: on some volumes they are root's.
	packScript = `export LC_ALL=C; cd ` + Workspace + ` && [ -r . ] || { echo "its top folder cannot be read" >&2; exit 2; }
/usr/bin/find . -mindepth 1 -maxdepth 1 ! \( -name lost+found -uid 0 \) -print0 |
/usr/bin/tar --create --file - --format=posix --sparse --warning=none --null --files-from -`
	unpackScript = `LC_ALL=C exec /usr/bin/tar --extract --file - --directory ` + Workspace +
		` --preserve-permissions --no-same-owner --delay-directory-restore --warning=none`

	// tarChanged is tar's status when a file changed as it was read, and tarSkippedSome its last line when it skipped some.
	tarChanged     = 1
	tarSkippedSome = "Exiting with failure status due to previous errors"
)

var (
	// ErrErased means that a workspace has gone since it was listed.
	ErrErased = errors.New("the workspace has been erased")
	// ErrSomeFiles means that a transfer ran to its end, but without some of the files.
	ErrSomeFiles = errors.New("some files are left out")

	errTooSlow = errors.New("the sandbox was too slow")
	keyForm    = regexp.MustCompile(`^[0-9a-f]{16}(` + sealedSuffix + `)?$`)
)

// IsKey reports whether a lasting workspace could have that key.
func IsKey(key string) bool { return keyForm.MatchString(key) }

// Workspaces returns the keys of a person's lasting workspaces, in order. A sealed container's volume counts as one.
func (t *Transfers) Workspaces(ctx context.Context, person store.Person) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	keys, err := volumesOf(ctx, t.manager.config, person)
	if err != nil {
		return nil, fmt.Errorf("listing workspaces: %w", err)
	}
	slices.Sort(keys)
	return slices.DeleteFunc(keys, func(key string) bool { return !IsKey(key) }), nil
}

// Export writes a workspace as a tar archive. The sandbox makes that, so nothing but another sandbox may unpack it.
// It moves [Config.Secrets] out first, which may make the sealed container's volume.
func (t *Transfers) Export(ctx context.Context, person store.Person, key string, to io.Writer) error {
	return t.withLease(ctx, person, key, func(lease *Lease) error { return t.export(ctx, lease, to) })
}

func (t *Transfers) export(ctx context.Context, lease *Lease, to io.Writer) error {
	if keys, err := t.Workspaces(ctx, lease.person); err != nil {
		return err
	} else if !slices.Contains(keys, lease.slot.key) { // starting its sandbox would make it anew
		return ErrErased
	}
	if err := lease.moveSecrets(ctx); err != nil {
		return err
	}
	limit := maxOvershoot * t.manager.config.Limits.Disk
	status, complaint, err := lease.transfer(ctx, packScript, func(tar io.ReadWriter, _ func() error) error {
		size, err := io.Copy(to, io.LimitReader(tar, limit+1))
		if size > limit {
			return fmt.Errorf("it takes over %s, which is twice what a workspace may hold", units.BytesSize(float64(limit)))
		}
		return err
	})
	switch {
	case err != nil || status <= tarChanged:
		return err
	case strings.HasSuffix(complaint, tarSkippedSome):
		return someFiles(complaint)
	}
	return fmt.Errorf("tar failed with status %d: %.300q", status, complaint)
}

// Import unpacks what Export wrote, into a workspace that it makes if need be.
func (t *Transfers) Import(ctx context.Context, person store.Person, key string, from io.Reader) error {
	return t.withLease(ctx, person, key, func(lease *Lease) error {
		status, complaint, err := lease.transfer(ctx, unpackScript, func(tar io.ReadWriter, endInput func() error) error {
			_, err := io.Copy(tar, from)
			_ = endInput()
			if errors.Is(err, io.EOF) { // tar has stopped reading, and its status says why
				return nil
			}
			return err
		})
		if err == nil && status != 0 {
			return someFiles(complaint)
		}
		return err
	})
}

// someFiles quotes the first complaint, since names of files in it are the sandbox's choice.
func someFiles(complaint string) error {
	first, _, _ := strings.Cut(complaint, "\n")
	return fmt.Errorf("%w: %.300q", ErrSomeFiles, strings.TrimPrefix(first, "/usr/bin/tar: "))
}

// transfer runs a script while move writes its input or reads its output, and returns its status and the ends of its standard error.
func (l *Lease) transfer(ctx context.Context, script string, move func(tar io.ReadWriter, endInput func() error) error) (int, string, error) {
	box, err := l.liveBox(ctx)
	if err != nil {
		return 0, "", err
	}
	box.watchdog.disk.restoring.Store(script == unpackScript)
	defer box.watchdog.disk.restoring.Store(false)
	p, err := box.launcher.launch("/", "", script)
	if err != nil {
		return 0, "", err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	tar := &minRateStream{process: p, allowed: transferGrace, giveUp: func() { cancel(errTooSlow) }}
	done := make(chan struct{})
	defer close(done)
	defer func() { _ = tar.Close() }()
	defer context.AfterFunc(ctx, func() {
		_ = tar.Close()
		defer box.conn.deadline()() // for a sandbox that keeps the stream open all the same
		<-done
	})()

	complaints, complained := newCapture(), make(chan struct{})
	go func() {
		defer close(complained)
		if _, err := io.CopyN(complaints, p.channel.Stderr(), MaxOutput); err == nil {
			cancel(errors.New("tar complained without end"))
		}
	}()
	if err = move(tar, p.channel.CloseWrite); err == nil {
		_, _ = tar.wait(func() (int, error) {
			<-p.exited
			<-complained
			return 0, nil
		})
	}
	switch {
	case ctx.Err() != nil:
		return 0, "", context.Cause(ctx)
	case box.Err() != nil:
		return 0, "", box.Err()
	case err != nil:
		return 0, "", err
	case p.signal != "":
		return 0, "", fmt.Errorf("tar was killed by the signal %q", p.signal)
	}
	return p.status, strings.TrimSpace(complaints.take()), nil
}

// minRateStream gives up on a script that is too slow. Time spent waiting for the other end of the transfer is not held against it.
type minRateStream struct {
	*process
	allowed time.Duration
	giveUp  func()
}

func (p *minRateStream) Read(data []byte) (int, error) {
	return p.wait(func() (int, error) { return p.process.Read(data) })
}

func (p *minRateStream) Write(data []byte) (int, error) {
	return p.wait(func() (int, error) { return p.process.Write(data) })
}

func (p *minRateStream) wait(move func() (int, error)) (int, error) {
	defer time.AfterFunc(p.allowed, p.giveUp).Stop()
	began := time.Now()
	n, err := move()
	p.allowed = min(transferGrace, p.allowed-time.Since(began)+time.Duration(n)*time.Second/slowestTransfer)
	return n, err
}
