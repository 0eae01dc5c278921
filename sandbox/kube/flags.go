package kube

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/util/validation"

	"deckhand/internal/setting"
	"deckhand/sandbox"
)

// Flags implements [sandbox.DriverFlags].
type Flags struct {
	Kubeconfig   string `env:"KUBECONFIG" placeholder:"FILE" group:"Sandboxes on Kubernetes" help:"The cluster; the one that Deckhand runs in by default."`
	Namespace    string `env:"DECKHAND_NAMESPACE" default:"deckhand-sandboxes" group:"Sandboxes on Kubernetes" help:"Where the sandboxes' pods and claims go."`
	StorageClass string `env:"DECKHAND_STORAGE_CLASS" placeholder:"NAME" group:"Sandboxes on Kubernetes" help:"For the workspaces; the cluster's default class by default."`
}

var errNoImage = errors.New("on Kubernetes DECKHAND_IMAGE must name an image that the nodes can pull. Where there is Docker, run:\n" +
	`  docker tag "$(deckhand image)" REGISTRY/deckhand-sandbox:1 && docker push REGISTRY/deckhand-sandbox:1`)

// Check refuses the names that the cluster would.
func (f *Flags) Check(options sandbox.DriverOptions) error {
	const takes = "a name of lower-case letters, digits and dashes"
	isClass := func(name string) bool { return name == "" || len(validation.IsDNS1123Subdomain(name)) == 0 }
	return errors.Join(
		setting.Require(len(validation.IsDNS1123Label(f.Namespace)) == 0, "DECKHAND_NAMESPACE", f.Namespace, takes),
		setting.Require(isClass(f.StorageClass), "DECKHAND_STORAGE_CLASS", f.StorageClass, takes),
		setting.Require(isClass(options.Runtime), "DECKHAND_RUNTIME", options.Runtime, takes))
}

// Open needs a ready image, since a cluster cannot build one.
func (f *Flags) Open(ctx context.Context, options sandbox.DriverOptions, install string) (sandbox.ConnectedDriver, error) {
	if options.Image == "" {
		return nil, errNoImage
	}
	cluster, err := Connect(ctx, f.Kubeconfig, f.Namespace)
	if err != nil {
		return nil, err
	}
	return &Driver{
		Cluster: cluster, Install: install, Image: options.Image, Limits: options.Limits,
		StorageClass: f.StorageClass, RuntimeClass: options.Runtime,
	}, nil
}
