package api

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"time"

	"deckhand/feature/connection"
	"deckhand/internal/doctor"
)

const doctorPatience = 15 * time.Second

// Doctor implements [feature.Doctor].
func (p *Plugin) Doctor(ctx context.Context, _ string, report *doctor.Report) {
	for _, c := range apisAmong(p.Connections.All()) {
		finding, err := p.check(ctx, c)
		if err != nil {
			err = fmt.Errorf("%s: %s", c.Name, secretsOf(c.With("").Secrets).hideIn(err.Error()))
		}
		report.Add("api", fmt.Sprintf("%s: %s; writes: %s", c.Name, finding, c.Writes), err)
	}
}

// check gets the connection's own URL, since no other is known to be harmless.
func (p *Plugin) check(ctx context.Context, c *connection.Connection) (string, error) {
	patience := min(c.Timeout, doctorPatience)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request := &http.Request{Method: http.MethodGet, URL: c.URL, Header: http.Header{}}
	if !c.IsPersonal() {
		request.Header = c.With("").Headers
	}
	response, err := p.transport("terminal:doctor").RoundTrip(request.WithContext(ctx))
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return "", fmt.Errorf("%w\nIf your own authority signed its certificate, name that in DECKHAND_CA_CERTS", err)
	} else if err != nil && ctx.Err() != nil {
		return "", fmt.Errorf("no answer in %s\nCheck that a firewall lets this machine reach it, and HTTPS_PROXY and NO_PROXY", patience)
	} else if err != nil {
		return "", fmt.Errorf("%w\nCheck its \"url\", that it is up, and HTTPS_PROXY and NO_PROXY", err)
	}
	defer response.Body.Close()
	answers := fmt.Sprintf("answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch status, outside := response.StatusCode, redirectOutside(c, response); {
	case status >= http.StatusInternalServerError:
		return "", fmt.Errorf("it %s\nThe fault is at its end, or in a proxy before it", answers)
	case outside != nil && outside.Scheme == "https" && c.URL.Scheme == "http":
		return "", errors.New("it redirects to HTTPS, which is outside the connection\nBegin its \"url\" with https://")
	case c.IsPersonal():
		return answers + " with no sign-in; each person gives their own", nil
	case status == http.StatusUnauthorized:
		return "", fmt.Errorf("it %s\nCheck its \"headers\", and that the token has not expired", answers)
	case status >= http.StatusMultipleChoices:
		return answers + " at its root, as a git host or an API with no index may, so the sign-in is unproven", nil
	}
	return answers, nil
}
