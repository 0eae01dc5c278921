package sandbox

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path"
	"sync"

	"github.com/pkg/sftp"
)

// Files reads, writes and lists a box's files.
type Files struct {
	fs       *remoteFS
	launcher *launcher
	disk     *diskWatch
	// writing maps each file that is being replaced to a channel that is closed when it has been.
	writing sync.Map
}

// Open opens a regular file for reading, and returns its size.
func (f *Files) Open(ctx context.Context, name string) (io.ReadCloser, int64, error) {
	return f.fs.open(ctx, name)
}

// Read returns up to limit bytes of a regular file, and whether it has more.
func (f *Files) Read(ctx context.Context, name string, limit int64) (content []byte, cut bool, err error) {
	file, size, err := f.Open(ctx, name)
	if err != nil {
		return nil, false, err
	}
	content, err = io.ReadAll(io.LimitReader(file, limit))
	return content, size > limit, errors.Join(err, file.Close())
}

// asOnlyWriter lets one writer at a time replace a file, since all who do so use the same partial file.
func (f *Files) asOnlyWriter(ctx context.Context, name string, write func() error) error {
	for mine := make(chan struct{}); ; {
		theirs, taken := f.writing.LoadOrStore(name, mine)
		if !taken {
			defer close(mine)
			defer f.writing.Delete(name)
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
func (f *Files) Write(ctx context.Context, name string, content io.Reader) error {
	return f.asOnlyWriter(ctx, name, func() error { return f.write(ctx, name, content) })
}

func (f *Files) write(ctx context.Context, name string, content io.Reader) error {
	remote := &remoteFile{ctx: ctx, fs: f.fs}
	partial := partialBeside(name)
	if err := f.fs.exchange(func(client *sftp.Client) error {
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
		err = f.fs.exchange(func(client *sftp.Client) error { return client.PosixRename(partial, name) })
	}
	if err != nil {
		_ = f.fs.exchange(func(client *sftp.Client) error { return client.Remove(partial) })
	}
	return err
}

// Add is Write for a file that must not replace anything: what has its name
// already is kept as a numbered backup, unless it is the same.
func (f *Files) Add(ctx context.Context, name string, content io.Reader, size int64) error {
	return f.asOnlyWriter(ctx, name, func() error { return f.add(ctx, name, content, size) })
}

func (f *Files) add(ctx context.Context, name string, content io.Reader, size int64) error {
	if err := f.disk.checkRoomFor(ctx, size); err != nil {
		return err
	}
	if f.fs.lacks(name) {
		return f.write(ctx, name, content)
	}
	incoming := partialBeside(name)
	if err := f.write(ctx, incoming, content); err != nil {
		return err
	}
	script := fmt.Sprintf("cmp -s %[1]s %[2]s && rm %[1]s || mv -T --backup=numbered %[1]s %[2]s", Quote(incoming), Quote(name))
	outcome, err := f.launcher.script(ctx, script)
	if err == nil && (outcome.Status != 0 || outcome.Cut != NotCut) {
		return fmt.Errorf("its name is taken: %.200s", outcome.Output)
	}
	return err
}

// partialBeside is the same on every try, so that what one leaves the next replaces.
func partialBeside(name string) string {
	return path.Join(path.Dir(name), fmt.Sprintf(".partial-%x", crc32.ChecksumIEEE([]byte(name))))
}
