// Package e2e drives the built binary, on real containers, against stand-ins
// for the model and the chat platforms.
package e2e

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/client"

	"deckhand/sandbox/docker"
)

// patience is how long any condition may take to come true. It only bounds a failure.
const patience = 3 * time.Minute

var scratch string

func TestMain(m *testing.M) {
	flag.Parse()
	slog.SetLogLoggerLevel(slog.LevelWarn)
	var err error
	if scratch, err = os.MkdirTemp("", "deckhand-e2e-"); err != nil {
		panic(err)
	}
	code := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(code)
}

// binary is built with the race detector when the tests are, and otherwise as it is shipped.
var binary = sync.OnceValue(func() string {
	path := filepath.Join(scratch, "deckhand")
	mode, env := "-trimpath", append(os.Environ(), "CGO_ENABLED=0")
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		mode, env = "-race", nil
	}
	build := exec.Command("go", "build", mode, "-ldflags=-w", "-o", path, "../cmd/deckhand")
	build.Env = env
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	return path
})

// engine is the Docker engine that the tests share, with the sandbox image on it.
type engine struct {
	*docker.Engine
	api   *client.Client
	image string
}

var findEngine = sync.OnceValues(func() (*engine, error) {
	connected, err := docker.Connect(context.Background(), os.Getenv("DOCKER_HOST"))
	if err != nil {
		return nil, err
	}
	api, err := client.NewClientWithOpts(client.WithHost(connected.Host), client.WithAPIVersionNegotiation())
	if err != nil {
		return nil, err
	}
	build := exec.Command(binary(), "image")
	build.Stderr = os.Stderr
	tag, err := build.Output()
	if err != nil {
		panic(fmt.Sprint("cannot build the sandbox image: ", err))
	}
	return &engine{connected, api, strings.TrimSpace(string(tag))}, nil
})

func needEngine(tb testing.TB) *engine {
	tb.Helper()
	if testing.Short() {
		tb.Skip("this test needs containers")
	}
	e, err := findEngine()
	if err != nil && os.Getenv("DECKHAND_TEST_ENGINE") == "required" {
		tb.Fatal(err)
	} else if err != nil {
		tb.Skipf("this test needs a Docker engine, which `make test` provides: %v", err)
	}
	return e
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// eventually waits for a condition that has nothing to signal it.
func eventually(tb testing.TB, what string, condition func() bool) {
	tb.Helper()
	pollEvery(tb, 20*time.Millisecond, what, condition)
}

// engineRest is the pause between questions to the engine, each of which costs it milliseconds of CPU.
const engineRest = 200 * time.Millisecond

func pollEvery(tb testing.TB, pause time.Duration, what string, condition func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(pause) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

func wantIn(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func wantNotIn(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			tb.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}
