package kube

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/rest"

	"deckhand/sandbox"
)

// `make test-kube` uses a real cluster. These are for what one cannot be made to do on cue, or needs none.

func TestOnlyAServerThatIsAwayOrNotReadyIsDown(t *testing.T) {
	for name, c := range map[string]struct {
		// call is zero for a server that has stopped.
		call, readiness int
		down            bool
	}{
		"refusing":     {http.StatusForbidden, http.StatusOK, false},
		"bad webhook":  {http.StatusInternalServerError, http.StatusOK, false},
		"stale token":  {http.StatusUnauthorized, http.StatusUnauthorized, false},
		"starting":     {http.StatusForbidden, http.StatusInternalServerError, true},
		"without etcd": {http.StatusInternalServerError, http.StatusInternalServerError, true},
		"overloaded":   {http.StatusTooManyRequests, http.StatusOK, true},
		"stopped":      {down: true},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			status := c.call
			if r.URL.Path == "/readyz" {
				status = c.readiness
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = fmt.Fprintf(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","message":%q,"code":%d}`, name, status)
		}))
		if c.call == 0 {
			server.Close()
		}
		cluster, err := newCluster(&rest.Config{Host: server.URL}, "test")
		if err != nil {
			t.Fatal(err)
		}
		driver := &Driver{Cluster: cluster, Install: "test"}
		_, attaching := driver.Attach(t.Context(), "key", []string{"true"})
		if err := driver.Ensure(t.Context(), "key", "terminal:ada"); err == nil || errors.Is(err, sandbox.ErrEngineDown) != c.down {
			t.Errorf("%s: Ensure gave %v", name, err)
		}
		if attaching == nil || errors.Is(attaching, sandbox.ErrEngineDown) != c.down {
			t.Errorf("%s: Attach gave %v", name, attaching)
		}
		if err := driver.Ping(t.Context()); errors.Is(err, sandbox.ErrEngineDown) == (c.readiness == http.StatusOK) {
			t.Errorf("%s: Ping gave %v", name, err)
		}
		server.Close()
	}
}

func TestTheShippedRoleGrantsWhatIsNeededAndNoMore(t *testing.T) {
	manifest, err := os.ReadFile("../../deploy/kubernetes/sandboxes.yaml")
	if err != nil {
		t.Fatal(err)
	}
	granted := map[string][]string{}
	for document := range strings.SplitSeq(string(manifest), "\n---\n") {
		var role struct {
			Rules []struct{ Resources, Verbs []string }
		}
		if err := yaml.Unmarshal([]byte(document), &role); err != nil {
			t.Fatal(err)
		}
		for _, rule := range role.Rules {
			for _, resource := range rule.Resources {
				granted[resource] = append(granted[resource], rule.Verbs...)
			}
		}
	}
	for _, need := range needs {
		if !slices.Equal(granted[need.resource], strings.Fields(need.verbs)) {
			t.Errorf("on %s the role grants %s, and the driver needs %s", need.resource, granted[need.resource], need.verbs)
		}
	}
	if len(granted) != len(needs) {
		t.Errorf("the role grants %v", granted)
	}
}
