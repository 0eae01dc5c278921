package mcp

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/feature/signin"
)

var errElsewhere = errors.New(`it redirects to another site, where its headers are not sent; if that is right, make that its "url"`)

// errUnauthorized means that the server turned a message away unread, for want of a person's own sign-in.
var errUnauthorized = errors.New("it wants a sign-in")

func remoteTransport(c *Config, transport http.RoundTripper) sdk.Transport {
	client := &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > 5 || next.Method != earlier[0].Method {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	if c.legacy {
		return &sdk.SSEClientTransport{Endpoint: c.url.String(), HTTPClient: client}
	}
	// These retries resume the stream of an answer. They send no call again.
	return &sdk.StreamableClientTransport{Endpoint: c.url.String(), HTTPClient: client, MaxRetries: 2, MaxEventSize: maxMessage}
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// site adds the operator's headers and the person's, and so sends nothing to any other origin.
type site struct {
	*Config
	direct http.RoundTripper
	// A person's own client has their account. The shared one has challenge, in which it notes a demand to sign in.
	account   *account
	challenge *atomic.Pointer[[]string]
}

func (s site) RoundTrip(request *http.Request) (*http.Response, error) {
	headers, err := s.headersFor(request, nil)
	if err != nil && request.Body != nil {
		_ = request.Body.Close()
	}
	var response *http.Response
	if err == nil {
		response, err = s.send(request, headers)
	}
	if err == nil && response.StatusCode == http.StatusUnauthorized && s.account != nil && (request.Body == nil || request.GetBody != nil) {
		_ = response.Body.Close()
		response, err = s.sendAgain(request, headers)
	}
	if err == nil && response.StatusCode == http.StatusUnauthorized && s.noteChallenge(response) {
		_ = response.Body.Close()
		response, err = nil, errUnauthorized
	}
	// A stream that cannot be resumed belongs to a call that the server did take.
	if errors.Is(err, errUnauthorized) && request.Method != http.MethodPost && !s.legacy {
		err = errors.New("the sign-in is no longer good")
	}
	return response, err
}

func (s site) headersFor(request *http.Request, rejected http.Header) (http.Header, error) {
	if !sameOrigin(request.URL, s.url) {
		return nil, errElsewhere
	} else if s.account != nil {
		return s.account.headers(request.Context(), rejected)
	}
	operators := maps.Clone(s.headers)
	maps.DeleteFunc(operators, func(_, value string) bool { return hasPlaceholder(value) })
	headers, _ := signin.Headers(operators, "")
	return headers, nil
}

func (s site) send(request *http.Request, headers http.Header) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, headers)
	response, err := s.direct.RoundTrip(request)
	// The SDK bounds each event of a stream, but reads the whole of a refusal, whatever its type.
	if err == nil && (response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")) {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
	}
	return response, err
}

// sendAgain tries once with a renewed token, since one may be revoked before its time.
func (s site) sendAgain(request *http.Request, rejected http.Header) (*http.Response, error) {
	headers, err := s.headersFor(request, rejected)
	if request = request.Clone(request.Context()); err == nil && request.Body != nil {
		request.Body, err = request.GetBody()
	}
	if err != nil {
		return nil, err
	}
	return s.send(request, headers)
}

// noteChallenge reports whether a refusal is one that a person's sign-in could mend. One of the operator's own key is not.
func (s site) noteChallenge(refusal *http.Response) bool {
	challenge := refusal.Header.Values("WWW-Authenticate")
	offersOAuth := strings.Contains(strings.Join(challenge, " "), "resource_metadata") || len(s.secrets) == 0
	switch {
	case s.account != nil:
		return true
	case s.form == signin.Browser && (offersOAuth || s.isPersonal()):
		s.challenge.Store(&challenge)
		return true
	}
	return s.isPersonal()
}
