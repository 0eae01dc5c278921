package kube

import (
	"context"
	"errors"
	"fmt"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"deckhand/sandbox"
	"deckhand/store"
)

// Driver is a [sandbox.Driver] for one installation.
type Driver struct {
	*Cluster
	Install string
	Image   string
	Limits  sandbox.Limits
	// StorageClass and RuntimeClass are the cluster's defaults when empty.
	StorageClass, RuntimeClass string
}

// name is the pod's and the claim's.
func (d *Driver) name(key string) string { return "deckhand-" + d.Install + "-" + key }

func (d *Driver) ours() meta.ListOptions {
	return meta.ListOptions{LabelSelector: installLabel + "=" + d.Install}
}

// A cluster's size cannot be seen from one namespace, and its starts mostly wait on volumes, on many nodes.
const defaultCapacity, startsAtOnce = 100, 16

// Capacity is the same for every cluster.
func (d *Driver) Capacity() (sandboxes, starts int) { return defaultCapacity, startsAtOnce }

// Ensure implements [sandbox.Driver]. A pod that has not started when ctx ends
// is left, so that a node or an image that is on its way is there next time.
func (d *Driver) Ensure(ctx context.Context, key string, person store.Person) error {
	err := d.ensure(ctx, key, person)
	if errors.Is(err, sandbox.ErrUnconfined) {
		return errors.Join(err, d.Remove(ctx, key))
	}
	return d.markOutage(ctx, err)
}

func (d *Driver) ensure(ctx context.Context, key string, person store.Person) error {
	// First, since a claim that is being deleted lasts as long as its pod.
	if err := d.Remove(ctx, key); err != nil {
		return err
	}
	claim, err := d.ensureClaim(ctx, key, person)
	if err != nil {
		return fmt.Errorf("claiming a volume: %w", err)
	}
	pod, err := d.pods.Create(ctx, d.pod(key, person), meta.CreateOptions{})
	if err != nil {
		return fmt.Errorf("creating a pod: %w", err)
	}
	if err := checkMemoryLimit(pod); err != nil {
		return err
	}
	if err := d.awaitRunning(ctx, pod, claim); err != nil {
		return err
	}
	return d.checkNetwork(ctx, key)
}

// ensureClaim looks before it creates, because a quota that is used up refuses even a claim that exists.
func (d *Driver) ensureClaim(ctx context.Context, key string, person store.Person) (*core.PersistentVolumeClaim, error) {
	claim, err := d.claims.Get(ctx, d.name(key), meta.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
	case err != nil || claim.DeletionTimestamp == nil:
		return claim, err
	default:
		if err := d.Erase(ctx, key); err != nil {
			return nil, err
		}
	}
	return d.claims.Create(ctx, d.claim(key, person), meta.CreateOptions{})
}

// List implements [sandbox.Driver].
func (d *Driver) List(ctx context.Context) (keys []string, err error) {
	pods, err := d.pods.List(ctx, d.ours())
	if err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		keys = append(keys, pod.Labels[sandboxLabel])
	}
	return keys, nil
}

// Remove implements [sandbox.Driver]. It never forces a pod out: on a node that
// is only cut off, that would leave two pods writing to one volume.
func (d *Driver) Remove(ctx context.Context, key string) error {
	err := remove(ctx, d.pods, d.name(key))
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("pod %s has not ended; its node may be down: %w", d.name(key), err)
	}
	return err
}

// Erase implements [sandbox.Driver].
func (d *Driver) Erase(ctx context.Context, key string) error {
	return remove(ctx, d.claims, d.name(key))
}

// Workspaces implements [sandbox.Driver].
func (d *Driver) Workspaces(ctx context.Context, person store.Person) ([]string, error) {
	theirs := d.ours()
	theirs.LabelSelector += "," + personLabel + "=" + digest(person)
	return d.workspaces(ctx, theirs)
}

func (d *Driver) workspaces(ctx context.Context, which meta.ListOptions) (keys []string, err error) {
	claims, err := d.claims.List(ctx, which)
	if err != nil {
		return nil, err
	}
	for _, claim := range claims.Items {
		keys = append(keys, claim.Labels[sandboxLabel])
	}
	return keys, nil
}

// RemoveWorkspaces erases every volume of an installation that was only temporary.
func (d *Driver) RemoveWorkspaces(ctx context.Context) error {
	keys, err := d.workspaces(ctx, d.ours())
	for _, key := range keys { // without waiting, which a pod that is stuck would make endless
		err = errors.Join(err, d.claims.Delete(ctx, d.name(key), meta.DeleteOptions{}))
	}
	return err
}
