package kube

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"deckhand/internal/doctor"
	"deckhand/sandbox"
)

// Doctor checks the cluster, the account's access and the image's name, and then a real sandbox and its isolation.
func (f *Flags) Doctor(ctx context.Context, options sandbox.DriverOptions, report *doctor.Report, withBox sandbox.WithBox) {
	cluster, err := Connect(ctx, f.Kubeconfig, f.Namespace)
	if err != nil {
		report.Add("cluster", "", err)
		return
	}
	defer cluster.Close()
	report.Add("cluster", fmt.Sprintf("Kubernetes %s at %s; up to %d sandboxes at once, in %s",
		cluster.Version, cluster.Host, cmp.Or(options.MaxSandboxes, defaultCapacity), cluster.Namespace), nil)
	permitted := report.Check("access", func() (string, error) { return checkAccess(ctx, cluster) })
	if options.Image == "" {
		err = errNoImage
	}
	if !report.Add("image", options.Image, err) || !permitted {
		return
	}
	if err := withBox(func(box *sandbox.Box) error {
		if report.Check("sandbox", func() (string, error) { return sandbox.CheckPython(ctx, box) }) {
			report.Check("network", func() (string, error) { return checkIsolation(ctx, box) })
		}
		return nil
	}); err != nil {
		report.Add("sandbox", "", err)
	}
}

func checkAccess(ctx context.Context, cluster *Cluster) (string, error) {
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
