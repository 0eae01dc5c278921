package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"

	"deckhand/internal/lazy"
)

// Upstream is the proxy, if any, through which the operator's network reaches the internet.
type Upstream struct {
	// HTTP, HTTPS and Except are the values of HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
	HTTP, HTTPS, Except string
	// Resolves leaves the names that cannot be looked up here to the proxy's judgement.
	Resolves bool
}

var proxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// chooser refuses what httpproxy would silently take for no proxy, or for a host named after the scheme.
func (u Upstream) chooser() (func(*url.URL) (*url.URL, error), error) {
	for name, value := range map[string]string{"HTTP_PROXY": u.HTTP, "HTTPS_PROXY": u.HTTPS} {
		if value == "" {
			continue
		}
		if !strings.Contains(value, "://") {
			value = "http://" + value
		}
		if parsed, err := url.Parse(value); err != nil || parsed.Hostname() == "" || proxyPorts[parsed.Scheme] == "" {
			// The value may hold a password, so it is not shown.
			return nil, fmt.Errorf("%s takes an http://, https:// or socks5:// URL, with any password percent-encoded", name)
		}
	}
	return (&httpproxy.Config{HTTPProxy: u.HTTP, HTTPSProxy: u.HTTPS, NoProxy: u.Except}).ProxyFunc(), nil
}

// upstreamLookup is short because, where only the proxy has DNS, every lookup here may hang.
const upstreamLookup = 2 * time.Second

var internalName = lazy.Regexp(`^[^.]+$|\.(internal|intranet|local|localdomain|lan|home|corp|private|svc|arpa)$`)

// route returns the upstream proxy for a target, which it has then checked, or nil if there is none.
// The proxy may choose any of a name's addresses, so all must pass.
func (p *Proxy) route(ctx context.Context, scheme string, t target) (*url.URL, error) {
	via, err := p.upstreamFor(&url.URL{Scheme: scheme, Host: t.String()})
	if via == nil || err != nil || t.isLocalhost() {
		return nil, err
	}
	if slices.Contains(p.policy.chosen, t) {
		return via, nil
	}
	patience := dialTimeout
	if p.upstreamResolves {
		patience = upstreamLookup
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err = p.allowedAddresses(ctx, t)
	if _, unknown := errors.AsType[*lookupError](err); !unknown {
		return via, err
	}
	switch {
	case p.policy.listsName(t):
		return via, nil
	case internalName().MatchString(t.host):
		return nil, unlisted(t, "that is a name on a private network")
	case !p.upstreamResolves:
		return nil, &refusalError{
			t.String(), "its name was not found, so its address cannot be checked",
			"Check the spelling; if no name is ever found, the operator can set DECKHAND_PROXY_RESOLVES=true",
		}
	case t.port == smtpPort:
		return nil, unlisted(t, forMail)
	}
	return via, nil
}

// upstreamError passes on none of the proxy's own words, which may repeat the credentials.
func upstreamError(status int) error {
	if status == http.StatusProxyAuthRequired {
		return errors.New("the operator's upstream proxy wants other credentials than those in HTTPS_PROXY or HTTP_PROXY")
	}
	return fmt.Errorf("the operator's upstream proxy answered %d %s", status, http.StatusText(status))
}

// isUpstreamsOwn tells the proxy's error from a site's answer. Squid's pages can quote the request's headers.
func isUpstreamsOwn(response *http.Response) bool {
	return response.StatusCode == http.StatusProxyAuthRequired || response.Header.Get("X-Squid-Error") != ""
}

// connect opens a tunnel's far end.
func (p *Proxy) connect(ctx context.Context, t target) (net.Conn, error) {
	scheme := "https"
	if t.port == 80 {
		scheme = "http"
	}
	via, err := p.route(ctx, scheme, t)
	if err != nil {
		return nil, err
	}
	if via == nil {
		return p.dialDirect(ctx, t)
	}

	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := p.dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), proxyPorts[via.Scheme])))
	if err != nil {
		return nil, fmt.Errorf("the operator's upstream proxy cannot be reached: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	tunnel := conn
	switch via.Scheme {
	case "https":
		config := p.tls.Clone()
		config.ServerName = via.Hostname()
		tunnel = tls.Client(conn, config)
		fallthrough
	case "http":
		err = askToConnect(tunnel, via.User, t)
	default:
		var socks proxy.Dialer
		if socks, err = proxy.FromURL(via, dialled{conn}); err == nil {
			_, err = socks.Dial("tcp", t.String())
		}
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return tunnel, nil
}

// dialled hands a connection that is already open to the SOCKS client.
type dialled struct{ conn net.Conn }

func (d dialled) Dial(string, string) (net.Conn, error) { return d.conn, nil }

func askToConnect(conn net.Conn, user *url.Userinfo, t target) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: t.String()}, Host: t.String(), Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return fmt.Errorf("the operator's upstream proxy cannot be reached: %w", err)
	}
	//nolint:bodyclose // the body is the tunnel
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{io.LimitReader(conn, maxHeaderBytes)}), request)
	if err != nil {
		return errors.New("the operator's upstream proxy gave no proper answer")
	}
	if response.StatusCode/100 != 2 {
		return upstreamError(response.StatusCode)
	}
	return nil
}

// byteByByte keeps a buffer from taking what follows the headers: a server may speak first.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(1, len(p))]) }
