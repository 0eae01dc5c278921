package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"
)

// cutOffBinary names the built binary to a test that was started by [cutOff].
const cutOffBinary = "DECKHAND_TEST_CUT_OFF"

func init() {
	if path := os.Getenv(cutOffBinary); path != "" {
		binary = func() string { return path }
	}
}

// cutOff runs the test again in namespaces that have no network but loopback, and reports whether this is that run.
// The gateway looks up every name, even behind a proxy, so only there can a test use real ones.
func cutOff(t *testing.T) bool {
	if os.Getenv(cutOffBinary) != "" {
		socket, loopback := must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)), must(unix.NewIfreq("lo"))
		defer unix.Close(socket)
		loopback.SetUint16(unix.IFF_UP)
		must(0, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
		return true
	}
	if !strings.HasPrefix(needEngine(t).Host, "unix:") {
		t.Skip("this test needs an engine on a Unix socket")
	}
	if output, err := exec.Command("unshare", "-Urnm", "true").CombinedOutput(); err != nil {
		t.Skipf("this test needs user namespaces: %v %s", err, output)
	}
	again := exec.Command("unshare", "-Urnm", must(os.Executable()), "-test.run=^"+t.Name()+"$", "-test.v="+strconv.FormatBool(testing.Verbose()))
	again.Env = append(os.Environ(), cutOffBinary+"="+binary())
	if output, err := again.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	} else {
		t.Logf("%s", output)
	}
	return false
}

// pretendWeb is the whole public web for a test that is [cutOff]: a proxy that answers for every name,
// and a name server that knows none. It speaks no TLS, and writes down all that reaches either.
type pretendWeb struct {
	// env makes it an installation's way out.
	env []string
	// seen has each request whole, the bytes of each tunnel, and each name that was looked up.
	seen transcript
}

// newPretendWeb may be called once in a test. The handler tells the sites apart by the request's Host.
func newPretendWeb(t *testing.T, sites http.Handler) *pretendWeb {
	web := &pretendWeb{}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		whole, _ := httputil.DumpRequest(r, r.Method != http.MethodConnect)
		if _, _ = web.seen.Write(whole); r.Method != http.MethodConnect {
			sites.ServeHTTP(w, r)
			return
		}
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		first := make([]byte, 4096)
		n, _ := buffered.Read(first)
		_, _ = web.seen.Write(first[:n])
	}))
	t.Cleanup(proxy.Close)

	names, settings := must(net.ListenPacket("udp", "127.0.0.53:53")), filepath.Join(t.TempDir(), "resolv.conf")
	t.Cleanup(func() { _ = names.Close() })
	must(0, os.WriteFile(settings, []byte("nameserver 127.0.0.53\n"), 0o600))
	must(0, unix.Mount(settings, "/etc/resolv.conf", "", unix.MS_BIND, ""))
	go web.knowNoNames(names)

	web.env = []string{
		"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "DECKHAND_PROXY_RESOLVES=true",
		"GODEBUG=netdns=go", // the C library might ask a daemon outside the namespaces
	}
	return web
}

func (web *pretendWeb) knowNoNames(conn net.PacketConn) {
	for packet := make([]byte, 1500); ; {
		n, from, err := conn.ReadFrom(packet)
		if err != nil {
			return
		}
		var query dnsmessage.Message
		if query.Unpack(packet[:n]) != nil || len(query.Questions) == 0 {
			continue
		}
		fmt.Fprintln(&web.seen, "lookup", query.Questions[0].Name)
		query.Response, query.RecursionAvailable, query.RCode = true, true, dnsmessage.RCodeNameError
		_, _ = conn.WriteTo(must(query.Pack()), from)
	}
}
