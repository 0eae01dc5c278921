package egress

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"deckhand/sandbox"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

// publicAddress is never dialled: like every address here, it is only a key to a loopback server.
const publicAddress = "93.184.216.34"

// rig is a proxy with a made-up network. Whatever it dials ends at one server of the test's.
type rig struct {
	*Proxy
	t     *testing.T
	names map[string]string
	site  string

	lookups, dials, refusals notes
}

func newRig(t *testing.T, config Config, allow string) *rig {
	t.Helper()
	for entry := range strings.FieldsSeq(allow) {
		rule, ok := ParseRule(entry)
		if !ok {
			t.Fatalf("%q is not a rule", entry)
		}
		config.Allow = append(config.Allow, rule)
	}
	r := &rig{Proxy: must(New(config)), t: t, names: map[string]string{"site.example": publicAddress}}
	t.Cleanup(r.Close)
	r.lookup = func(_ context.Context, _, host string) (found []netip.Addr, err error) {
		r.lookups.add(host)
		for address := range strings.FieldsSeq(r.names[host]) {
			found = append(found, netip.MustParseAddr(address))
		}
		if found == nil {
			err = &net.DNSError{Err: "no such host", Name: host, Server: "10.0.0.53:53", IsNotFound: true}
		}
		return found, err
	}
	r.dial = func(_ context.Context, network, address string) (net.Conn, error) {
		if r.dials.add(address); r.site == "" {
			return nil, errors.New("nobody is there")
		}
		return net.Dial(network, r.site)
	}
	return r
}

func (r *rig) serveHTTP(handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	r.t.Cleanup(server.Close)
	r.site = server.Listener.Addr().String()
}

func (r *rig) serveTCP(handle func(*net.TCPConn)) {
	listener := r.listen()
	r.site = listener.Addr().String()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn.(*net.TCPConn))
			}()
		}
	}()
}

func (r *rig) listen() net.Listener {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	r.t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// sandbox returns the port that a sandbox would see.
func (r *rig) sandbox() net.Listener {
	listener := r.listen()
	go r.Serve(listener, sandbox.Client{Person: "terminal:ada", Refused: r.refusals.add})
	return listener
}

// client speaks to the proxy in raw bytes.
type client struct {
	net.Conn
	*bufio.Reader
}

func (r *rig) send(port net.Listener, text string) client {
	conn := must(net.Dial("tcp", port.Addr().String()))
	r.t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	c := client{conn, bufio.NewReader(conn)}
	c.say(text)
	return c
}

func (c client) say(text string) {
	_, _ = io.WriteString(c.Conn, strings.ReplaceAll(text, "\n", "\r\n"))
}

// through reads up to the end of a text, or of the connection.
func (c client) through(end string) (text string) {
	for !strings.HasSuffix(text, end) {
		b, err := c.ReadByte()
		if err != nil {
			break
		}
		text += string(b)
	}
	return text
}

func (c client) rest() string { return string(must(io.ReadAll(c.Reader))) }

func (r *rig) fetch(url string) (string, error) {
	response, err := (&http.Client{Transport: r.Transport("terminal:ada")}).Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

type notes struct {
	mu    sync.Mutex
	lines []string
}

func (n *notes) add(line string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lines = append(n.lines, line)
}

func (n *notes) Write(line []byte) (int, error) {
	n.add(string(line))
	return len(line), nil
}

func (n *notes) all() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.lines)
}

func (n *notes) String() string { return strings.Join(n.all(), " ") }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// want checks that each part is in the text, or is not if it begins with "!".
func want(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, absent := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == absent {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
