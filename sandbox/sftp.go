package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/pkg/sftp"
)

const sftpBlock = 128 << 10

// ErrNotRegular is returned for a folder, or for a pipe or device, which could block for ever.
var ErrNotRegular = errors.New("not a regular file")

// errRefused stands for all that SFTP reports as a bare "failure".
var errRefused = errors.New("the file system refused; only " + Workspace + " and /tmp can be written, and they may be full")

// remoteFS is a box's file system over SFTP, which needs no new process for a request.
type remoteFS struct {
	conn   *connection
	client func() (*sftp.Client, error)
}

func newRemoteFS(conn *connection) *remoteFS {
	r := &remoteFS{conn: conn}
	r.client = sync.OnceValues(r.connect)
	return r
}

func (r *remoteFS) connect() (*sftp.Client, error) {
	// Without concurrent reads, replies are parsed in the caller's goroutine, under exchange.
	client, err := sftp.NewClient(r.conn.client, sftp.MaxPacketUnchecked(sftpBlock), sftp.UseConcurrentReads(false))
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", r.conn.markLost("it could not start another process"), ErrNotStarted)
	}
	go func() {
		_ = client.Wait()
		_ = r.conn.markLost(causeGone)
	}()
	return client, nil
}

// exchange makes a short exchange with the sandbox's SFTP server.
func (r *remoteFS) exchange(talk func(*sftp.Client) error) (err error) {
	defer r.conn.deadline()()
	defer func() {
		if recover() != nil { // the library trusts its server to send whole packets
			err = r.conn.markLost("it sent a malformed reply")
		}
	}()
	client, err := r.client()
	if err != nil {
		return err
	}
	if err = talk(client); errors.Is(err, sftp.ErrSSHFxConnectionLost) || err != nil && !r.conn.alive() {
		return r.conn.markLost(causeGone)
	}
	if _, vague := errors.AsType[*sftp.StatusError](err); vague {
		return errRefused
	}
	return err
}

func (r *remoteFS) open(ctx context.Context, name string) (io.ReadCloser, int64, error) {
	remote := &remoteFile{ctx: ctx, fs: r}
	var size int64
	err := r.exchange(func(client *sftp.Client) error {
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

// lacks reports whether there is surely nothing of that name.
func (r *remoteFS) lacks(name string) bool {
	return errors.Is(r.exchange(func(client *sftp.Client) error {
		_, err := client.Lstat(name)
		return err
	}), fs.ErrNotExist)
}

func (r *remoteFS) free() (free int64, ok bool) {
	err := r.exchange(func(client *sftp.Client) error {
		stat, err := client.StatVFS(Workspace)
		if err == nil {
			free = int64(stat.Bavail * stat.Frsize)
		}
		return err
	})
	return free, err == nil
}

// remoteFile puts a deadline on each block of a transfer.
type remoteFile struct {
	ctx  context.Context
	fs   *remoteFS
	file *sftp.File
}

func (r *remoteFile) Read(p []byte) (int, error)  { return r.transfer(r.file.Read, p) }
func (r *remoteFile) Write(p []byte) (int, error) { return r.transfer(r.file.Write, p) }

func (r *remoteFile) transfer(move func([]byte) (int, error), p []byte) (n int, err error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	err = r.fs.exchange(func(*sftp.Client) (err error) {
		n, err = move(p)
		return err
	})
	return n, err
}

func (r *remoteFile) Close() error {
	return r.fs.exchange(func(*sftp.Client) error { return r.file.Close() })
}
