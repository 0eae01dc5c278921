package sandbox

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/pkg/sftp"
)

// Append adds to the end of a file, which must exist.
func (f *Files) Append(ctx context.Context, name string, content io.Reader) error {
	return f.asOnlyWriter(ctx, name, func() error {
		remote := &remoteFile{ctx: ctx, fs: f.fs}
		if err := f.fs.exchange(func(client *sftp.Client) error {
			old, err := client.Stat(name)
			if err != nil {
				return err
			} else if !old.Mode().IsRegular() {
				return ErrNotRegular
			}
			if remote.file, err = client.OpenFile(name, os.O_WRONLY); err == nil {
				_, err = remote.file.Seek(old.Size(), io.SeekStart)
			}
			return err
		}); err != nil {
			return err
		}
		_, err := io.Copy(remote, content)
		return errors.Join(err, remote.Close())
	})
}
