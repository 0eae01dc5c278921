// Package docker runs sandboxes on a Docker engine.
package docker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/docker/docker/client"

	"deckhand/sandbox"
)

// Engine is a connection to a Docker engine.
type Engine struct {
	client *client.Client
	// Host is its address.
	Host string
	// Version, Memory (in bytes) and CPUs describe the engine's machine.
	Version string
	Memory  int64
	CPUs    int
	// lacksCgroups is so of some rootless engines, which record limits that they never apply.
	lacksCgroups bool
}

// Connect reaches the engine at host, or else the one of the active Docker context.
func Connect(ctx context.Context, host string) (*Engine, error) {
	host = cmp.Or(host, contextHost(), client.DefaultDockerHost)
	api, err := client.NewClientWithOpts(
		client.WithHost(host), client.WithTLSClientConfigFromEnv(), client.WithAPIVersionNegotiation())
	if err != nil {
		return nil, fmt.Errorf("DOCKER_HOST takes an address such as unix:///var/run/docker.sock: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	info, err := api.Info(ctx)
	if err != nil {
		_ = api.Close()
		return nil, fmt.Errorf("no Docker engine answers at %s; start one, or set DOCKER_HOST (%w)", host, err)
	}
	return &Engine{client: api, Host: host, Version: info.ServerVersion, Memory: info.MemTotal, CPUs: info.NCPU, lacksCgroups: info.CgroupDriver == "none"}, nil
}

// Close drops the connection.
func (e *Engine) Close() error { return e.client.Close() }

// Ping asks only whether the engine answers. Its error is [sandbox.ErrEngineDown].
func (e *Engine) Ping(ctx context.Context) error {
	_, err := e.client.Ping(ctx)
	return sandbox.EngineDown(err)
}

// isDown tries a new connection. An engine that is stopping takes none, but
// still answers on the old ones, with errors such as "database not open".
func (e *Engine) isDown(ctx context.Context) bool {
	_ = e.client.Close() // which closes only those that are idle
	_, err := e.client.Ping(ctx)
	return client.IsErrConnectionFailed(err)
}

// contextHost reads the files that `docker context use` writes. Docker Desktop,
// Colima and rootless engines are all found this way.
func contextHost() string {
	home, _ := os.UserHomeDir()
	dir := cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
	var config struct{ CurrentContext string }
	readJSON(filepath.Join(dir, "config.json"), &config)

	name := cmp.Or(os.Getenv("DOCKER_CONTEXT"), config.CurrentContext)
	var meta struct {
		Endpoints struct{ Docker struct{ Host string } }
	}
	readJSON(filepath.Join(dir, "contexts", "meta", fmt.Sprintf("%x", sha256.Sum256([]byte(name))), "meta.json"), &meta)
	return meta.Endpoints.Docker.Host
}

// readJSON leaves value alone if the file is missing or unreadable.
func readJSON(path string, value any) {
	if data, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(data, value)
	}
}
