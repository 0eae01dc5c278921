package egress

import (
	"net/http"
	"net/url"
	"strings"

	"deckhand/sandbox"
)

// Service is a site that the gateway itself serves to sandboxes, over plain HTTP at a name under [sandbox.ServiceDomain].
type Service interface {
	Serve(w http.ResponseWriter, request *http.Request, client sandbox.Client)
}

func (t target) isService() bool { return strings.HasSuffix("."+t.host, sandbox.ServiceDomain) }

// serviceFor returns nil for a request that no service takes. If its name is a service's, the policy then refuses it.
func (s *session) serviceFor(request *http.Request) Service {
	t, err := targetOf(request.URL)
	if err != nil || !t.isService() || s.client.Sealed || request.URL.Scheme != "http" || t.port != 80 {
		return nil
	}
	if service := s.proxy.services[t.host]; service != nil {
		return service
	}
	return s.proxy.otherServices
}

// completeServiceURL lets a program that knows nothing of proxies, such as Node's fetch, reach a service by merely connecting to this port.
func completeServiceURL(request *http.Request) {
	if t, err := targetOf(&url.URL{Scheme: "http", Host: request.Host}); err == nil && t.isService() && request.URL.Host == "" && strings.HasPrefix(request.URL.Path, "/") {
		request.URL.Scheme, request.URL.Host = "http", request.Host
	}
}

func noService(t target) *refusalError {
	return &refusalError{
		t.String(), "that name is kept for Deckhand's own services, and none answers this request",
		"Those that exist answer only code: use python or shell, with an address that begins with http:// and has no port",
	}
}
