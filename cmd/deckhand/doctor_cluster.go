package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"deckhand/sandbox"
	"deckhand/sandbox/kube"
)

func (e *examination) checkCluster(ctx context.Context, s *settings) {
	cluster, err := kube.Connect(ctx, s.cluster.Kubeconfig, s.cluster.Namespace)
	if !e.check("cluster", func() (string, error) {
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Kubernetes %s at %s; up to %d sandboxes at once, in %s",
			cluster.Version, cluster.Host, cmp.Or(s.maxSandboxes, clusterCapacity), cluster.Namespace), nil
	}) {
		return
	}
	defer cluster.Close()
	permitted := e.check("access", func() (string, error) { return checkAccess(ctx, cluster) })
	named := e.check("image", func() (string, error) {
		if s.image == "" {
			return "", errNoClusterImage
		}
		return s.image, nil
	})
	if !permitted || !named {
		return
	}
	if err := withThrowawayBox(ctx, s, func(box *sandbox.Box) error {
		if e.check("sandbox", func() (string, error) { return checkPandas(ctx, box) }) {
			e.check("network", func() (string, error) { return checkIsolation(ctx, box) })
		}
		return nil
	}); err != nil {
		e.check("sandbox", func() (string, error) { return "", err })
	}
}

func checkAccess(ctx context.Context, cluster *kube.Cluster) (string, error) {
	denied, err := cluster.Denied(ctx)
	if err == nil && len(denied) > 0 {
		err = fmt.Errorf("in %s this account may not: %s\napply deploy/kubernetes/sandboxes.yaml, or check DECKHAND_NAMESPACE",
			cluster.Namespace, strings.Join(denied, ", "))
	}
	return "may do all that it needs with pods, claims and events", err
}

// isolationProbe opens a connection to the cluster's own API server, and sends
// nothing. Every pod is told that address, which only its first process keeps.
const isolationProbe = `python - <<'END'
import socket
told = dict(entry.partition("=")[::2] for entry in open("/proc/1/environ").read().split("\0"))
host, port = told["KUBERNETES_SERVICE_HOST"], told["KUBERNETES_SERVICE_PORT"]
try:
    socket.create_connection((host, int(port)), timeout=4).close()
    print("open", f"{host}:{port}")
except OSError:
    print("closed", f"{host}:{port}")
END`

// checkIsolation tries the network, since a cluster accepts a policy whether or not anything enforces it.
func checkIsolation(ctx context.Context, box *sandbox.Box) (string, error) {
	outcome, err := box.Shell(ctx, "/", isolationProbe, time.Minute)
	if err != nil {
		return "", err
	}
	switch verdict, address, _ := strings.Cut(strings.TrimSpace(outcome.Output), " "); verdict {
	case "closed":
		return "a sandbox could not connect to the API server at " + address + ", as under an enforced deny-all policy", nil
	case "open":
		return "", fmt.Errorf("sandboxes have a network: one connected to the API server at %s\n"+
			"the deny-all policy is missing or not enforced, so a model's code can reach the cluster and bypass DECKHAND_EGRESS\n"+
			"apply deploy/kubernetes/sandboxes.yaml, and use a network plugin that enforces policies, such as Calico or Cilium", address)
	}
	return "", fmt.Errorf("cannot tell whether sandboxes have a network: %s", outcome.Output)
}
