package sandbox

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/docker/go-units"
	"github.com/pkg/sftp"
)

const sftpBlock = 128 << 10

// ErrNotRegular is returned for a folder, or for a pipe or device, which could block for ever.
var ErrNotRegular = errors.New("not a regular file")

// errRefused stands for all that SFTP reports as a bare "failure".
var errRefused = errors.New("the file system refused; only " + Workspace + " and /tmp can be written, and they may be full")

func (b *Box) openSFTP() (*sftp.Client, error) {
	// Without concurrent reads, replies are parsed in the caller's goroutine, under withFiles.
	client, err := sftp.NewClient(b.client, sftp.MaxPacketUnchecked(sftpBlock), sftp.UseConcurrentReads(false))
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", b.markLost("it could not start another process"), ErrNotStarted)
	}
	go func() {
		_ = client.Wait()
		_ = b.markLost(causeGone)
	}()
	return client, nil
}

// withFiles makes a short exchange with the sandbox's SFTP server.
func (b *Box) withFiles(exchange func(*sftp.Client) error) (err error) {
	defer b.deadline()()
	defer func() {
		if recover() != nil { // the library trusts its server to send whole packets
			err = b.markLost("it sent a malformed reply")
		}
	}()
	client, err := b.files()
	if err != nil {
		return err
	}
	if err = exchange(client); errors.Is(err, sftp.ErrSSHFxConnectionLost) || err != nil && !b.alive() {
		return b.markLost(causeGone)
	}
	if _, vague := errors.AsType[*sftp.StatusError](err); vague {
		return errRefused
	}
	return err
}

// Open opens a regular file for reading, and returns its size.
func (b *Box) Open(ctx context.Context, name string) (io.ReadCloser, int64, error) {
	remote := &remoteFile{ctx: ctx, box: b}
	var size int64
	err := b.withFiles(func(client *sftp.Client) error {
		info, err := client.Stat(name)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return ErrNotRegular
		}
		size = info.Size()
		remote.file, err = client.Open(name)
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	return remote, size, nil
}

// asOnlyWriter lets one writer at a time replace a file, since all who do so use the same partial file.
func (b *Box) asOnlyWriter(ctx context.Context, name string, write func() error) error {
	for mine := make(chan struct{}); ; {
		theirs, taken := b.writing.LoadOrStore(name, mine)
		if !taken {
			defer close(mine)
			defer b.writing.Delete(name)
			return write()
		}
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Write replaces a file, whole or not at all, and makes the folders above it.
func (b *Box) Write(ctx context.Context, name string, content io.Reader) error {
	return b.asOnlyWriter(ctx, name, func() error { return b.write(ctx, name, content) })
}

func (b *Box) write(ctx context.Context, name string, content io.Reader) error {
	remote := &remoteFile{ctx: ctx, box: b}
	partial := partialBeside(name)
	if err := b.withFiles(func(client *sftp.Client) error {
		old, err := client.Stat(name)
		if err == nil && !old.Mode().IsRegular() {
			return ErrNotRegular
		}
		if err := client.MkdirAll(path.Dir(name)); err != nil {
			return err
		}
		if remote.file, err = client.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC); err != nil || old == nil {
			return err
		}
		return remote.file.Chmod(old.Mode().Perm())
	}); err != nil {
		return err
	}
	_, err := io.CopyBuffer(remote, struct{ io.Reader }{content}, make([]byte, sftpBlock))
	if err = errors.Join(err, remote.Close()); err == nil {
		err = b.withFiles(func(client *sftp.Client) error { return client.PosixRename(partial, name) })
	}
	if err != nil {
		_ = b.withFiles(func(client *sftp.Client) error { return client.Remove(partial) })
	}
	return err
}

// Add is Write for a file that must not replace anything: what has its name
// already is kept as a numbered backup, unless it is the same.
func (b *Box) Add(ctx context.Context, name string, content io.Reader, size int64) error {
	return b.asOnlyWriter(ctx, name, func() error { return b.add(ctx, name, content, size) })
}

func (b *Box) add(ctx context.Context, name string, content io.Reader, size int64) error {
	if room, _ := b.disk.roomLeft(); size > diskSlack || size > room || size > fullFileSize && b.full.Load() {
		if used, ok := b.diskUse(ctx); ok && used+size > b.limits.Disk {
			return fmt.Errorf("the workspace has %s free, so delete files to make room", units.BytesSize(float64(max(0, b.limits.Disk-used))))
		}
	}
	if b.lacks(name) {
		return b.write(ctx, name, content)
	}
	incoming := partialBeside(name)
	if err := b.write(ctx, incoming, content); err != nil {
		return err
	}
	script := fmt.Sprintf("cmp -s %[1]s %[2]s && rm %[1]s || mv -T --backup=numbered %[1]s %[2]s", Quote(incoming), Quote(name))
	outcome, err := b.Shell(ctx, "/", script, callTimeout)
	if err == nil && (outcome.Status != 0 || outcome.Cut != NotCut) {
		return fmt.Errorf("its name is taken: %.200s", outcome.Output)
	}
	return err
}

// lacks reports whether there is surely nothing of that name.
func (b *Box) lacks(name string) bool {
	return errors.Is(b.withFiles(func(client *sftp.Client) error {
		_, err := client.Lstat(name)
		return err
	}), fs.ErrNotExist)
}

// partialBeside is the same on every try, so that what one leaves the next replaces.
func partialBeside(name string) string {
	return path.Join(path.Dir(name), fmt.Sprintf(".partial-%x", crc32.ChecksumIEEE([]byte(name))))
}

// remoteFile puts a deadline on each block of a transfer.
type remoteFile struct {
	ctx  context.Context
	box  *Box
	file *sftp.File
}

func (r *remoteFile) Read(p []byte) (int, error)  { return r.transfer(r.file.Read, p) }
func (r *remoteFile) Write(p []byte) (int, error) { return r.transfer(r.file.Write, p) }

func (r *remoteFile) transfer(move func([]byte) (int, error), p []byte) (n int, err error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	err = r.box.withFiles(func(*sftp.Client) (err error) {
		n, err = move(p)
		return err
	})
	return n, err
}

func (r *remoteFile) Close() error {
	return r.box.withFiles(func(*sftp.Client) error { return r.file.Close() })
}
