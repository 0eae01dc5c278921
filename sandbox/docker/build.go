package docker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/build"
	dockerimage "github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/network"

	"deckhand/image"
)

// HasImage reports whether the engine holds an image.
func (e *Engine) HasImage(ctx context.Context, name string) (bool, error) {
	_, err := e.client.ImageInspect(ctx, name)
	if errdefs.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// Pull fetches an image from its registry, and passes on each line of progress.
func (e *Engine) Pull(ctx context.Context, name string, progress func(line string)) error {
	messages, err := e.client.ImagePull(ctx, name, dockerimage.PullOptions{})
	if err != nil {
		return err
	}
	return follow(messages, progress)
}

// Build builds the sandbox image, and passes on each line of progress.
func (e *Engine) Build(ctx context.Context, recipe image.Recipe, progress func(line string)) error {
	archive, err := recipe.Context()
	if err != nil {
		return err
	}
	options := build.ImageBuildOptions{
		Tags: []string{recipe.Tag()}, BuildArgs: recipe.Arguments(),
		Version: build.BuilderV1, Remove: true, ForceRemove: true,
	}
	// An engine without a bridge gives builds no network of their own, and a
	// proxy on the host's loopback cannot be reached from one.
	_, err = e.client.NetworkInspect(ctx, network.NetworkBridge, network.InspectOptions{})
	if errdefs.IsNotFound(err) || usesLoopback(recipe) {
		options.NetworkMode = network.NetworkHost
	}
	response, err := e.client.ImageBuild(ctx, archive, options)
	if err != nil {
		return err
	}
	return follow(response.Body, progress)
}

func usesLoopback(recipe image.Recipe) bool {
	for name, value := range recipe.Network {
		if !strings.EqualFold(name, "NO_PROXY") && (strings.Contains(value, "localhost") || strings.Contains(value, "127.0.0.1")) {
			return true
		}
	}
	return false
}

// follow reads the engine's messages. A failure comes with the lines that led to it.
func follow(messages io.ReadCloser, progress func(line string)) error {
	defer func() { _ = messages.Close() }()
	var recent []string
	for decoder := json.NewDecoder(messages); ; {
		var message struct{ Stream, Status, Error string }
		if err := decoder.Decode(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if message.Error != "" {
			return fmt.Errorf("%.200s\n\t%s", message.Error, strings.Join(recent, "\n\t"))
		}
		for line := range strings.Lines(message.Stream + message.Status) {
			if line = strings.TrimSpace(line); line != "" {
				progress(line)
				recent = append(recent[max(0, len(recent)-11):], line)
			}
		}
	}
}
