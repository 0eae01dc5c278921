package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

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
	defer func() { _ = cluster.Close() }()
	report.Add("cluster", fmt.Sprintf("Kubernetes %s at %s; up to %d sandboxes at once, in %s",
		cluster.Version, cluster.Host, cmp.Or(options.MaxSandboxes, defaultCapacity), cluster.Namespace), nil)
	permitted := report.Check("access", func() (string, error) { return cluster.checkAccess(ctx) })
	if options.Image == "" {
		err = errNoImage
	}
	if !report.Add("image", options.Image, err) || !permitted {
		return
	}
	if err := withBox(func(box *sandbox.Box) error {
		// The driver hands over no pod that could connect.
		report.Add("network", "a sandbox could not connect to the API server, as under an enforced deny-all policy", nil)
		report.Check("sandbox", func() (string, error) { return sandbox.CheckPython(ctx, box) })
		return nil
	}); err != nil {
		report.Add("sandbox", "", err)
	}
}

// needs is every call that the driver makes. deploy/kubernetes grants these and no more.
var needs = []struct{ resource, verbs string }{
	{"pods", "create get list watch delete"},
	{"pods/exec", "create get"},
	{"persistentvolumeclaims", "create get list watch delete"},
	{"events", "list"},
}

func (c *Cluster) checkAccess(ctx context.Context) (string, error) {
	var denied []string
	for _, need := range needs {
		for verb := range strings.FieldsSeq(need.verbs) {
			if allowed, err := c.may(ctx, verb, need.resource); err != nil {
				return "", err
			} else if !allowed {
				denied = append(denied, verb+" "+need.resource)
			}
		}
	}
	if len(denied) > 0 {
		return "", fmt.Errorf("in %s this account may not: %s\napply deploy/kubernetes/sandboxes.yaml, or check DECKHAND_NAMESPACE",
			c.Namespace, strings.Join(denied, ", "))
	}
	return "may do all that it needs with pods, claims and events", nil
}

func (c *Cluster) may(ctx context.Context, verb, resource string) (bool, error) {
	resource, subresource, _ := strings.Cut(resource, "/")
	question, err := json.Marshal(map[string]any{"spec": map[string]any{"resourceAttributes": map[string]string{
		"namespace": c.Namespace, "verb": verb, "resource": resource, "subresource": subresource,
	}}})
	if err != nil {
		return false, err
	}
	var answer struct{ Status struct{ Allowed bool } }
	err = decode(c.api.Post().AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews").
		SetHeader("Content-Type", "application/json").Body(question).Do(ctx), &answer)
	return answer.Status.Allowed, err
}
