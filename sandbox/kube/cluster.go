// Package kube runs sandboxes on a Kubernetes cluster: a pod and a volume claim each.
//
// [Connect] gives a [Cluster], on which a [Driver] works. spec.go has all that a pod is allowed, and confine.go checks that it got no more.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"deckhand/sandbox"
)

// Cluster is a connection to one namespace of a cluster.
type Cluster struct {
	// Host is the API server's URL, and Version its release.
	Host, Version, Namespace string

	config     *rest.Config
	http       *http.Client
	api        *rest.RESTClient
	parameters runtime.ParameterCodec
	// These are the typed core client's own parts. Its package is not imported,
	// since that links every API group, and registers them all at each start.
	pods   *gentype.ClientWithList[*core.Pod, *core.PodList]
	claims *gentype.ClientWithList[*core.PersistentVolumeClaim, *core.PersistentVolumeClaimList]
	events *gentype.ClientWithList[*core.Event, *core.EventList]
}

// silenceLibrary keeps client-go off standard error, where it reports every stream that is closed.
var silenceLibrary = sync.OnceFunc(func() { klog.SetLogger(klog.Logger{}) })

// Connect reaches the cluster that kubeconfig names, a list of files as in
// KUBECONFIG, or else the one that this process runs in.
func Connect(ctx context.Context, kubeconfig, namespace string) (*Cluster, error) {
	silenceLibrary()
	config, err := loadConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	c, err := newCluster(config, namespace)
	if err != nil {
		return nil, fmt.Errorf("the cluster's credentials cannot be used: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	var version struct{ GitVersion string }
	if err := decode(c.api.Get().AbsPath("/version").Do(ctx), &version); err != nil {
		_ = c.Close()
		if apierrors.IsUnauthorized(err) {
			return nil, fmt.Errorf("the cluster at %s refuses the credentials, which may have expired (%w)", c.Host, err)
		}
		return nil, fmt.Errorf("no Kubernetes API server answers at %s (%w)", c.Host, err)
	}
	c.Version = version.GitVersion
	return c, nil
}

// loadConfig never falls back on ~/.kube/config, whose context is whichever cluster someone last worked on.
func loadConfig(kubeconfig string) (*rest.Config, error) {
	if kubeconfig == "" {
		config, err := rest.InClusterConfig()
		if err != nil {
			return nil, fmt.Errorf("set KUBECONFIG, or run Deckhand in a pod that has a service account's token (%w)", err)
		}
		return config, nil
	}
	rules := &clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(kubeconfig)}
	merged, err := rules.Load()
	var config *rest.Config
	if err == nil {
		config, err = clientcmd.NewDefaultClientConfig(*merged, nil).ClientConfig()
	}
	if clientcmd.IsEmptyConfig(err) {
		err = errors.New("it is missing, or names no cluster")
	}
	if err != nil {
		return nil, fmt.Errorf("KUBECONFIG takes a kubeconfig file, not %q: %w", kubeconfig, err)
	}
	return config, nil
}

func newCluster(config *rest.Config, namespace string) (*Cluster, error) {
	scheme := runtime.NewScheme()
	err := core.AddToScheme(scheme)
	if err != nil {
		return nil, err
	}
	config.APIPath, config.GroupVersion, config.UserAgent = "/api", &core.SchemeGroupVersion, "deckhand"
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	// The default of five calls a second would outlast a shutdown. The server has limits of its own.
	config.QPS = -1

	c := &Cluster{Host: config.Host, Namespace: namespace, config: config, parameters: runtime.NewParameterCodec(scheme)}
	if c.http, err = rest.HTTPClientFor(config); err != nil {
		return nil, err
	}
	if c.api, err = rest.RESTClientForConfigAndClient(config, c.http); err != nil {
		return nil, err
	}
	c.pods = gentype.NewClientWithList("pods", c.api, c.parameters, namespace, empty[core.Pod], empty[core.PodList])
	c.claims = gentype.NewClientWithList("persistentvolumeclaims", c.api, c.parameters, namespace,
		empty[core.PersistentVolumeClaim], empty[core.PersistentVolumeClaimList])
	c.events = gentype.NewClientWithList("events", c.api, c.parameters, namespace, empty[core.Event], empty[core.EventList])
	return c, nil
}

func empty[T any]() *T { return new(T) }

func decode(result rest.Result, value any) error {
	body, err := result.Raw()
	if err != nil {
		return err
	}
	return json.Unmarshal(body, value)
}

// Close drops the connection.
func (c *Cluster) Close() error {
	utilnet.CloseIdleConnectionsFor(c.http.Transport)
	return nil
}

// Ping asks only whether the API server is ready. Its error is [sandbox.ErrEngineDown].
func (c *Cluster) Ping(ctx context.Context) error {
	return sandbox.EngineDown(c.api.Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error())
}

// markOutage adds [sandbox.ErrEngineDown] to an error that is worth waiting out.
func (c *Cluster) markOutage(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	if _, broken := errors.AsType[*net.OpError](err); broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		apierrors.IsTooManyRequests(err) || apierrors.IsServiceUnavailable(err) {
		return sandbox.EngineDown(err)
	}
	// A server that is starting refuses everyone until it has read its roles, so
	// only its own word tells that from a refusal which will last.
	if unready := c.Ping(ctx); unready != nil && !apierrors.IsUnauthorized(unready) && ctx.Err() == nil {
		return sandbox.EngineDown(err)
	}
	return err
}
