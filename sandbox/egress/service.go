package egress

import (
	"net/http"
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
	if err != nil || s.client.Sealed || request.URL.Scheme != "http" || t.port != 80 {
		return nil
	}
	return s.proxy.services[t.host]
}

func noService(t target) *refusalError {
	return &refusalError{t.String(), "that name is kept for Deckhand's own services, and none answers this request", "Those that exist take plain http:// requests from code"}
}
