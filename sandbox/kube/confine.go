package kube

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	core "k8s.io/api/core/v1"

	"deckhand/sandbox"
)

// A pod counts as cut off once it has failed to connect for probeQuiet on end. It has probePatience
// to get there, since some network plugins apply a policy only moments after a pod starts.
const probeQuiet, probePatience = 2 * time.Second, 10 * time.Second

// probeScript opens connections to the cluster's own API server, and sends nothing. That is the one address which
// every pod is told and which is known to be up, as the probe's own stream comes through it. So a refusal is a plugin's.
const probeScript = `
import errno, os, socket, sys, time
quiet, patience = map(float, sys.argv[1:])
host, port = os.environ["KUBERNETES_SERVICE_HOST"], int(os.environ["KUBERNETES_SERVICE_PORT"])
blocked = {errno.ECONNREFUSED, errno.EHOSTUNREACH, errno.ENETUNREACH, errno.EACCES, errno.EPERM}
began = reached = time.monotonic()
while time.monotonic() - reached < quiet:
    try:
        socket.create_connection((host, port), timeout=quiet / 2).close()
        reached = time.monotonic()
    except OSError as error:
        if not isinstance(error, TimeoutError) and error.errno not in blocked:
            raise
    if reached - began > patience:
        print("open", f"{host}:{port}")
        sys.exit()
    time.sleep(0.05)
print("closed", f"{host}:{port}")
`

// probeCommand has -I and -S so that Python loads nothing from the workspace, which would be the model's code.
func probeCommand(quiet, patience time.Duration) []string {
	return []string{"python3", "-I", "-S", "-c", probeScript, fmt.Sprint(quiet.Seconds()), fmt.Sprint(patience.Seconds())}
}

// checkNetwork tries the network, since a cluster accepts a policy whether or not anything enforces it.
func (d *Driver) checkNetwork(ctx context.Context, key string) error {
	probe, err := d.Attach(ctx, key, probeCommand(probeQuiet, probePatience))
	if err != nil {
		return judgeProbe(nil, err)
	}
	defer func() { _ = probe.Close() }()
	defer context.AfterFunc(ctx, func() { _ = probe.Close() })()
	return judgeProbe(io.ReadAll(io.LimitReader(probe, 200)))
}

func judgeProbe(output []byte, err error) error {
	switch verdict, address, _ := strings.Cut(strings.TrimSpace(string(output)), " "); {
	case err != nil:
		return fmt.Errorf("cannot tell whether the pod has a network, so it is not used: %w", err)
	case verdict == "closed":
		return nil
	case verdict == "open":
		return fmt.Errorf("%w: pods have a network, and this one still reached the API server at %s after %s\n"+
			"the deny-all policy is missing, not enforced, or undone by another that allows traffic\n"+
			"apply deploy/kubernetes/sandboxes.yaml, keep other policies out of that namespace, "+
			"and use a network plugin that enforces policies, such as Calico or Cilium", sandbox.ErrUnconfined, address, probePatience)
	}
	return fmt.Errorf("cannot tell whether the pod has a network, so it is not used: its probe said %q", output)
}

// checkMemoryLimit takes the pod as the cluster admitted it, which may not be as it was sent.
func checkMemoryLimit(pod *core.Pod) error {
	if slices.ContainsFunc(pod.Spec.Containers, func(c core.Container) bool { return c.Name == containerName && !c.Resources.Limits.Memory().IsZero() }) {
		return nil
	}
	return fmt.Errorf("%w: the cluster took away the pod's memory limit\nexempt %s from the admission webhook or policy that does so", sandbox.ErrUnconfined, pod.Namespace)
}
