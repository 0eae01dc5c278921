// Package control is the socket through which a command gets an export from a running gateway, which alone can open the store.
package control

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	// The socket's name is documented, and it serves more than backups.
	socketFolder, socketName = "control", "backup.sock"
	// maxSocketPath is macOS's limit, which is the lower.
	maxSocketPath = 103
	// failureTrailer says why an export ends early.
	failureTrailer = "Deckhand-Failure"
	// readerPatience keeps a client that is suspended from holding a sandbox, and all later exports.
	readerPatience = time.Minute
)

// Export writes one thing, such as a backup. The options are those given to [Fetch].
type Export func(ctx context.Context, options url.Values, to io.Writer) error

// Serve hands exports, by their names, to the data folder's owner until ctx ends or stop is called, which waits for
// those under way to be abandoned. The caller must hold that folder's store, so that no other process serves there.
func Serve(ctx context.Context, dataDir string, exports map[string]Export) (stop func(), err error) {
	// Nobody else can enter the folder, so it does not matter what mode the socket is born with.
	folder := filepath.Join(dataDir, socketFolder)
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err != nil {
		return nil, err
	}
	var listener *net.UnixListener
	if err := withSocketPath(folder, func(path string) (err error) {
		if listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: path}); err == nil {
			listener.SetUnlinkOnClose(false)
			_ = os.Chmod(path, 0o600) // some file systems keep no mode for a socket
		}
		return err
	}); err != nil {
		return nil, err
	}

	var handlers []*handler
	routes := http.NewServeMux()
	for name, export := range exports {
		handlers = append(handlers, &handler{life: ctx, name: name, export: export})
		routes.Handle("POST /"+name, handlers[len(handlers)-1])
	}
	server := &http.Server{Handler: routes, ReadHeaderTimeout: readerPatience, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = server.Serve(listener) }()
	return func() {
		_ = server.Close()
		for _, h := range handlers {
			h.busy.Lock()
		}
		_ = os.RemoveAll(folder)
	}, nil
}

// handler makes one export at a time.
type handler struct {
	life   context.Context
	name   string
	export Export
	busy   sync.Mutex
}

func (h *handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if !h.busy.TryLock() {
		http.Error(w, "another "+h.name+" is under way", http.StatusConflict)
		return
	}
	defer h.busy.Unlock()
	w.Header().Set("Trailer", failureTrailer)
	began := time.Now()
	err := h.export(request.Context(), request.URL.Query(), impatient{w})
	if err == nil {
		slog.Info(h.name+" sent", "took", time.Since(began).Round(time.Millisecond))
		return
	}
	if h.life.Err() != nil {
		err = errors.New("it is shutting down")
	}
	slog.Warn("the "+h.name+" failed", "error", err)
	_, _ = impatient{w}.Write(nil)
	w.Header().Set(failureTrailer, err.Error())
}

type impatient struct{ http.ResponseWriter }

func (w impatient) Write(data []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(readerPatience))
	return w.ResponseWriter.Write(data)
}

// Fetch copies an export from the gateway that serves the data folder.
func Fetch(ctx context.Context, dataDir, name string, options url.Values, to io.Writer) error {
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	transport.DialContext = func(ctx context.Context, _, _ string) (conn net.Conn, err error) {
		err = withSocketPath(filepath.Join(dataDir, socketFolder), func(path string) (err error) {
			conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
			return err
		})
		return conn, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://gateway/"+name+"?"+options.Encode(), nil)
	if err != nil {
		return err
	}
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("a Deckhand process has the store open but hands out no %s, as when it is starting, stopping or not `serve`; try again once it serves or has ended: %w", name, err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(reply.Body, 200))
		return fmt.Errorf("the gateway refused: %s", bytes.TrimSpace(reason))
	}
	if _, err := io.Copy(to, reply.Body); errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the gateway stopped before the %s was complete", name)
	} else if err != nil {
		return err
	}
	if failure := reply.Trailer.Get(failureTrailer); failure != "" {
		return fmt.Errorf("the gateway could not complete the %s: %s", name, failure)
	}
	return nil
}

// withSocketPath lends a path to the folder's socket that is short enough to bind or dial, by a link if need be.
func withSocketPath(folder string, use func(path string) error) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	if path := filepath.Join(folder, socketName); len(path) <= maxSocketPath {
		return use(path)
	}
	private, err := os.MkdirTemp("", "dh")
	if err != nil {
		return fmt.Errorf("the data folder's path is too long for a socket, and no shorter one can be made: %w", err)
	}
	defer func() { _ = os.RemoveAll(private) }()
	link := filepath.Join(private, "d")
	if err := os.Symlink(folder, link); err != nil {
		return err
	}
	return use(filepath.Join(link, socketName))
}
