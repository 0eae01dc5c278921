//go:build kube

package e2e

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"deckhand/e2e/internal/standin"
)

// kubeFront is a load balancer before the real API server. Like some, it passes no WebSocket.
type kubeFront struct {
	mu sync.Mutex
	// up ends, with every connection, when the API server is to seem away.
	up      context.Context
	cut     context.CancelFunc
	refused int
}

func (f *kubeFront) mend() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.up, f.cut = context.WithCancel(context.Background())
}

func (f *kubeFront) refusals() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.refused
}

// start returns the text of a kubeconfig.
func (f *kubeFront) start(t *testing.T) string {
	config := must(clientcmd.BuildConfigFromFlags("", kubeAccount(t)))
	config.NextProtos = []string{"http/1.1"}
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(config.Host)))
	proxy.Transport, proxy.ErrorLog = must(rest.TransportFor(config)), log.New(io.Discard, "", 0)
	f.mend()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		up := f.up
		if up.Err() != nil && strings.Contains(r.URL.Path, "/pods/") {
			f.refused++
		}
		f.mu.Unlock()
		switch {
		case up.Err() != nil:
			http.Error(w, "no healthy upstream", http.StatusBadGateway)
		case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
			http.Error(w, "no WebSockets", http.StatusBadRequest)
		default:
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(up, cancel)()
			proxy.ServeHTTP(w, r.WithContext(ctx))
		}
	}))
	t.Cleanup(front.Close)
	return fmt.Sprintf(`{"current-context": "c", "clusters": [{"name": "c", "cluster": {"server": %q}}],
		"contexts": [{"name": "c", "context": {"cluster": "c"}}]}`, front.URL)
}

func TestKubeAnOutageOfTheAPIServerIsWaitedOut(t *testing.T) {
	t.Parallel()
	var front kubeFront
	kubeconfig := front.start(t)
	s := &server{install: kubeInstall(t, kubePlays), chat: standin.NewSlack(t)}
	s.set(append(s.chat.Env(), "KUBECONFIG="+s.write(standin.File{Name: "kubeconfig", Data: []byte(kubeconfig)}))...)
	ada := s.start().dm("ada")
	kubeMainJob(ada)

	front.cut()
	s.waitForLog("sandbox lost")
	ada.send("again")
	eventually(t, "more tries than any other failure gets", func() bool { return front.refusals() > 10 })
	front.mend()
	ada.see("date,region,product")
}
