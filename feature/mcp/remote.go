package mcp

import (
	"errors"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

var errElsewhere = errors.New(`it redirects to another site, where its headers are not sent; if that is right, make that its "url"`)

func remoteTransport(c *Config) sdk.Transport {
	client := &http.Client{Transport: site{c}, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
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

// site adds the operator's headers, and so sends nothing to any other origin.
type site struct{ *Config }

func (s site) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != s.url.Scheme || !strings.EqualFold(request.URL.Host, s.url.Host) {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, errElsewhere
	}
	request = request.Clone(request.Context())
	for name, value := range s.headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	// The SDK bounds each event of a stream, but reads the whole of a refusal, whatever its type.
	if err == nil && (response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")) {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
	}
	return response, err
}
