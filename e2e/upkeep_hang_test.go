package e2e

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
)

// mutedWriter drops what is written once it is muted, as a peer that hangs does.
type mutedWriter struct {
	io.Writer
	muted *atomic.Bool
}

func (w mutedWriter) Write(data []byte) (int, error) {
	if w.muted.Load() {
		return len(data), nil
	}
	return w.Writer.Write(data)
}

// muteEngineWhen puts a relay of the test's own between the bot and the engine.
func (i *install) muteEngineWhen(muted *atomic.Bool) {
	socket := filepath.Join(must(os.MkdirTemp(scratch, "")), "relay")
	listener := must(net.Listen("unix", socket))
	var relays sync.WaitGroup
	i.tb.Cleanup(func() {
		_ = listener.Close()
		relays.Wait()
	})
	relays.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far := must(i.engine.api.Dialer()(context.Background()))
			for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
				relays.Go(func() {
					_, _ = io.Copy(mutedWriter{ends[0], muted}, ends[1])
					_ = ends[0].Close()
				})
			}
		}
	})
	i.set("DOCKER_HOST=unix://" + socket)
}

func TestSIGTERMEndsInTimeThoughTheEngineAndThePlatformHang(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), plays{"go": {shell("sleep 999"), reports}})
	var hanging atomic.Bool
	s.muteEngineWhen(&hanging)
	s.interceptTelegram(func(r *http.Request) {
		if hanging.Load() {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}
	})
	ada := s.start().dm("ada")
	ada.send("go")
	s.waitForProcess("sleep 999")
	hanging.Store(true)

	_, allowed, _ := strings.Cut(string(must(os.ReadFile("../deploy/compose.yaml"))), "stop_grace_period:")
	killed := time.Now().Add(must(time.ParseDuration(strings.Fields(allowed)[0])))
	wantIn(t, s.process.signal(syscall.SIGTERM).output(), "holding up the shutdown")
	if time.Now().After(killed) {
		t.Error("Compose would have killed it")
	}
	hanging.Store(false)
	s.start()
	ada.see("Result: ")
	wantIn(t, s.results()[0], "unknown")
}
