package kube

import (
	"context"
	"encoding/json"
	"strings"
)

// needs is every call that the driver makes. deploy/kubernetes grants these and no more.
var needs = []struct{ resource, verbs string }{
	{"pods", "create get list watch delete"},
	{"pods/exec", "create get"},
	{"persistentvolumeclaims", "create get list watch delete"},
	{"events", "list"},
}

// Denied returns what the driver needs and may not do, such as "delete pods".
func (c *Cluster) Denied(ctx context.Context) (denied []string, err error) {
	for _, need := range needs {
		for verb := range strings.FieldsSeq(need.verbs) {
			if allowed, err := c.may(ctx, verb, need.resource); err != nil {
				return nil, err
			} else if !allowed {
				denied = append(denied, verb+" "+need.resource)
			}
		}
	}
	return denied, nil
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
