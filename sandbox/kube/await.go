package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// lookAgain bounds the cost of a watch that has ended or gone quiet.
const lookAgain = time.Second

// collection is a client for pods or for claims.
type collection[T meta.Object] interface {
	Get(ctx context.Context, name string, options meta.GetOptions) (T, error)
	Watch(ctx context.Context, options meta.ListOptions) (watch.Interface, error)
	Delete(ctx context.Context, name string, options meta.DeleteOptions) error
}

// await returns once isDone is true of an object, or with the error of reading it. The
// watch says only when to look, so nothing depends on its seeing every change.
func await[T meta.Object](ctx context.Context, from collection[T], name string, isDone func(T) bool) error {
	watcher, err := from.Watch(ctx, meta.ListOptions{FieldSelector: "metadata.name=" + name})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for changes := watcher.ResultChan(); ; {
		if object, err := from.Get(ctx, name, meta.GetOptions{}); err != nil || isDone(object) {
			return err
		}
		select {
		case _, open := <-changes:
			if !open {
				changes = nil
			}
		case <-time.After(lookAgain):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// remove deletes an object, if there is one, and waits until its name is free.
func remove[T meta.Object](ctx context.Context, from collection[T], name string) error {
	err := from.Delete(ctx, name, meta.DeleteOptions{})
	if err == nil {
		// It ends in "not found", or else with a new object of that name, which is not being deleted.
		err = await(ctx, from, name, func(object T) bool { return object.GetDeletionTimestamp() == nil })
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// awaitRunning gives up at once on a pod that has failed. One that has no node
// or volume is waited for, since a cluster may be making them.
func (c *Cluster) awaitRunning(ctx context.Context, pod *core.Pod, claim *core.PersistentVolumeClaim) error {
	var failed error
	err := await(ctx, c.pods, pod.Name, func(now *core.Pod) bool {
		pod, failed = now, failure(now)
		return failed != nil || now.Status.Phase == core.PodRunning
	})
	switch {
	case apierrors.IsNotFound(err):
		return errPodDeleted
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return c.explainDelay(ctx, pod, claim)
	}
	return cmp.Or(err, failed)
}

var errPodDeleted = errors.New("the pod was deleted while it started")

// failure is nil for a pod that runs, or still may.
func failure(pod *core.Pod) error {
	if pod.DeletionTimestamp != nil {
		return errPodDeleted
	}
	image := pod.Spec.Containers[0].Image
	for _, status := range pod.Status.ContainerStatuses {
		if ended := status.State.Terminated; ended != nil {
			return fmt.Errorf("the pod ended with status %d as it started; check that %s is built on Deckhand's image: %s",
				ended.ExitCode, image, cmp.Or(ended.Message, ended.Reason))
		}
		switch waiting := cmp.Or(status.State.Waiting, &core.ContainerStateWaiting{}); waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
			return fmt.Errorf("the cluster cannot pull %s; check DECKHAND_IMAGE, and that nodes may read its registry: %s", image, waiting.Message)
		case "CreateContainerConfigError", "CreateContainerError":
			return fmt.Errorf("the node cannot create the container: %s", waiting.Message)
		}
	}
	if pod.Status.Phase == core.PodFailed {
		return fmt.Errorf("the node turned the pod away (%s): %s", pod.Status.Reason, pod.Status.Message)
	}
	return nil
}

// explainDelay puts into words what the cluster knows of a pod that did not start in time.
func (c *Cluster) explainDelay(ctx context.Context, pod *core.Pod, claim *core.PersistentVolumeClaim) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	for _, condition := range pod.Status.Conditions {
		if condition.Type == core.PodScheduled && condition.Status == core.ConditionFalse {
			reasons := condition.Message
			if claim.Status.Phase != core.ClaimBound {
				reasons += " " + c.lastEvent(ctx, claim)
			}
			return fmt.Errorf("pod %s cannot be scheduled: %s", pod.Name, strings.TrimSpace(reasons))
		}
	}
	return fmt.Errorf("pod %s did not start in time: %s", pod.Name, cmp.Or(c.lastEvent(ctx, pod), "the cluster gives no reason"))
}

func (c *Cluster) lastEvent(ctx context.Context, about meta.Object) string {
	events, err := c.events.List(ctx, meta.ListOptions{FieldSelector: "involvedObject.uid=" + string(about.GetUID())})
	if err != nil || len(events.Items) == 0 {
		return ""
	}
	slices.SortStableFunc(events.Items, func(a, b core.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return events.Items[len(events.Items)-1].Message
}
