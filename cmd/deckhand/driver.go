package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"deckhand/sandbox"
	"deckhand/sandbox/docker"
	"deckhand/sandbox/kube"
)

// A cluster's size cannot be seen from one namespace, and its starts mostly wait on volumes, on many nodes.
const clusterCapacity, clusterStarts = 100, 16

// driver is Docker's or Kubernetes's.
type driver interface {
	sandbox.Driver
	// Ping is cheap, and its error is [sandbox.ErrEngineDown].
	Ping(ctx context.Context) error
	RemoveWorkspaces(ctx context.Context) error
	Close() error
}

type clusterFlags struct {
	Kubeconfig   string `env:"KUBECONFIG" placeholder:"FILE" help:"The cluster; the one that Deckhand runs in by default."`
	Namespace    string `env:"DECKHAND_NAMESPACE" default:"deckhand-sandboxes" help:"Where the sandboxes' pods and claims go."`
	StorageClass string `env:"DECKHAND_STORAGE_CLASS" placeholder:"NAME" help:"For the workspaces; the cluster's default class by default."`
}

const (
	namespaceForm = `^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`
	classForm     = `^([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?)?$`
)

func (f clusterFlags) checked(c *checker, runtime string) *clusterFlags {
	const takes = "a name of lower-case letters, digits and dashes"
	c.require(matches(namespaceForm, f.Namespace), "DECKHAND_NAMESPACE", f.Namespace, takes)
	c.require(matches(classForm, f.StorageClass), "DECKHAND_STORAGE_CLASS", f.StorageClass, takes)
	c.require(matches(classForm, runtime), "DECKHAND_RUNTIME", runtime, takes)
	return &f
}

var errNoClusterImage = errors.New("on Kubernetes DECKHAND_IMAGE must name an image that the nodes can pull. Where there is Docker, run:\n" +
	`  docker tag "$(deckhand image)" REGISTRY/deckhand-sandbox:1 && docker push REGISTRY/deckhand-sandbox:1`)

// openDriver fills in a manager's driver, and how much that can take.
func openDriver(ctx context.Context, s *settings, install string, config *sandbox.Config) (d driver, err error) {
	if s.cluster != nil {
		d, err = openCluster(ctx, s, install, config)
	} else {
		d, err = openDocker(ctx, s, install, config)
	}
	if err == nil {
		config.Driver = d
		slog.Info("sandboxes are ready", "image", s.imageName(), "capacity", config.Capacity, "egress", s.egress.mode)
	}
	return d, err
}

func openDocker(ctx context.Context, s *settings, install string, config *sandbox.Config) (driver, error) {
	engine, err := docker.Connect(ctx, s.dockerHost)
	if err != nil {
		return nil, err
	}
	image, err := ensureImage(ctx, s, engine)
	if err != nil {
		_ = engine.Close()
		return nil, err
	}
	config.Capacity, config.Starts = cmp.Or(s.maxSandboxes, sandbox.Capacity(engine.Memory, s.limits)), max(2, engine.CPUs)
	return &docker.Driver{Engine: engine, Install: install, Image: image, Limits: s.limits, Runtime: s.runtime}, nil
}

func openCluster(ctx context.Context, s *settings, install string, config *sandbox.Config) (driver, error) {
	if s.image == "" {
		return nil, errNoClusterImage
	}
	cluster, err := kube.Connect(ctx, s.cluster.Kubeconfig, s.cluster.Namespace)
	if err != nil {
		return nil, err
	}
	config.Capacity, config.Starts = cmp.Or(s.maxSandboxes, clusterCapacity), clusterStarts
	return &kube.Driver{
		Cluster: cluster, Install: install, Image: s.image, Limits: s.limits,
		StorageClass: s.cluster.StorageClass, RuntimeClass: s.runtime,
	}, nil
}
