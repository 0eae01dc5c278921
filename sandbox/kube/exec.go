package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/httpstream"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/util/exec"

	"deckhand/sandbox/internal/stderr"
)

// Attach implements [sandbox.Driver].
func (d *Driver) Attach(ctx context.Context, key string, command []string) (io.ReadWriteCloser, error) {
	// A pod's spec has no ulimits, and one call can allocate a huge file faster than any poll would notice.
	limited := append([]string{"prlimit", fmt.Sprint("--fsize=", d.Limits.Disk), "--core=0", "--"}, command...)
	executor, err := d.executor(d.name(key), limited)
	if err != nil {
		return nil, err
	}

	life, end := context.WithCancel(context.WithoutCancel(ctx))
	stdin, toStdin := io.Pipe()
	fromStdout, stdout := io.Pipe()
	s := &stream{fromStdout, toStdin, end}
	// The library reads the input only once the command has its streams.
	outcome := make(chan error, 2)
	input := announcingReader{stdin, sync.OnceFunc(func() { outcome <- nil })}
	go func() {
		defer end()
		var complaints stderr.Head
		err := executor.StreamWithContext(life, remotecommand.StreamOptions{Stdin: input, Stdout: stdout, Stderr: &complaints})
		outcome <- err
		if said := complaints.Err(); said != nil {
			err = said
		}
		stdout.CloseWithError(err)
		_ = stdin.Close()
	}()

	select {
	case err = <-outcome:
	case <-ctx.Done():
		err = ctx.Err()
	}
	// The error of a command that was quick to fail is the stream's to report.
	if _, hasRun := errors.AsType[exec.ExitError](err); err != nil && !hasRun {
		_ = s.Close()
		return nil, d.markOutage(ctx, err)
	}
	return s, nil
}

// executor speaks WebSocket, or SPDY to a server or proxy that will not.
func (c *Cluster) executor(pod string, command []string) (remotecommand.Executor, error) {
	address := c.api.Post().Namespace(c.Namespace).Resource("pods").Name(pod).SubResource("exec").VersionedParams(
		&core.PodExecOptions{Container: containerName, Command: command, Stdin: true, Stdout: true, Stderr: true}, c.parameters).URL()
	webSocket, err := remotecommand.NewWebSocketExecutor(c.config, http.MethodGet, address.String())
	if err != nil {
		return nil, err
	}
	spdy, err := remotecommand.NewSPDYExecutor(c.config, http.MethodPost, address)
	if err != nil {
		return nil, err
	}
	return remotecommand.NewFallbackExecutor(webSocket, spdy, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
}

type announcingReader struct {
	reader   io.Reader
	announce func()
}

func (r announcingReader) Read(p []byte) (int, error) {
	r.announce()
	return r.reader.Read(p)
}

type stream struct {
	*io.PipeReader
	*io.PipeWriter
	end context.CancelFunc
}

func (s *stream) Close() error {
	s.end()
	_ = s.PipeWriter.Close()
	return s.PipeReader.Close()
}
