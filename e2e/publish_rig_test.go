package e2e

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"deckhand/e2e/internal/standin"
)

// previewApp is as particular about Host and Origin as a development server, and asks for more than it should.
const previewApp = `import base64, hashlib, socket, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
PAGE = b"""<body><form method=post action=/form><button>Go</button></form><script>
const socket = new WebSocket('ws://' + location.host + '/socket')
socket.onopen = () => socket.send('ahoy')
socket.onmessage = e => document.body.append('echo: ' + e.data)
socket.onclose = () => document.body.append(' closed')</script>"""
class App(BaseHTTPRequestHandler):
    protocol_version = 'HTTP/1.1'
    def answer(self, status, headers, body=b''):
        self.send_response(status)
        for header in headers.items(): self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = True
    def do_GET(self):
        if self.headers['Host'] != 'localhost:8000' or self.headers['Origin'] not in (None, 'http://localhost:8000'):
            self.answer(400, {}, b'wrong host or origin')
        elif self.path == '/socket':
            key = hashlib.sha1((self.headers['Sec-WebSocket-Key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11').encode()).digest()
            self.answer(101, {'Upgrade': 'websocket', 'Connection': 'Upgrade', 'Sec-WebSocket-Accept': base64.b64encode(key).decode()})
            while (head := self.rfile.read(6)) and head[0] == 0x81:
                text = self.rfile.read(head[1] & 127)
                self.wfile.write(bytes([0x81, len(text)] + [c ^ head[2 + i % 4] for i, c in enumerate(text)]))
        elif self.path == '/stream':
            self.answer(200, {'Content-Type': 'text/plain'}, b'first')
            time.sleep(600)
        elif self.path == '/greedy':
            self.answer(302, {'Location': 'http://localhost:8000/next?a=1', 'Set-Cookie': 'a=domain; DOMAIN =localhost; Path=/', 'X-Accel-Redirect': '/x',
                'Access-Control-Allow-Origin': '*', 'Clear-Site-Data': '"*"', 'Referrer-Policy': 'unsafe-url', 'Cache-Control': 'public, max-age=999'})
        else:
            self.answer(200, {'Content-Type': 'text/html', 'Access-Control-Allow-Origin': '*'}, b'posted' if self.command == 'POST' else PAGE)
    do_POST = do_GET
class Server(ThreadingHTTPServer): request_queue_size = 128
Server(('127.0.0.1', 8000), App).serve_forever()
`

// startsApp leaves nothing that would hold the sandbox by itself, as a background process does.
var startsApp = shell("cat > app.py <<'END'\n" + previewApp + "END\npython app.py >/dev/null 2>&1 &")

var buildsSite = shell(`mkdir -p site/assets site/guide site/.git; cd site
echo '<!doctype html><link rel=stylesheet href=/assets/a.css><h1>The harbour has nine berths for visiting boats.</h1><script type=module src=/assets/a.mjs></script>' > index.html
echo 'h1 { color: rgb(1, 2, 3) }' > assets/a.css
echo 'document.body.append(await (await fetch("/assets/潮 汐.csv")).text())' > assets/a.mjs
printf 'tide,0123456789' > 'assets/潮 汐.csv'; echo guide > guide/index.html
echo secret | tee .env .git/config ../private.txt; ln -s ../private.txt link.txt; ln -s .. up; mkfifo pipe`)

func publishes(arguments args) move { return calls("publish", arguments) }

// previewServer returns one that has not started, and its port.
func previewServer(t *testing.T, chat standin.Chat, p plays, settings ...string) (*server, string) {
	s := newServer(t, chat, p)
	port := s.withPages("")
	s.set(append(settings, "DECKHAND_PREVIEW_DOMAIN=localhost:"+port)...)
	return s, port
}

var previewLink = regexp.MustCompile(`Published:\s+(http://[a-z2-7]{26}\.localhost:\d+/)`)

// approveLink sends a message that leads to a request to publish, approves that, and returns the link.
func approveLink(t *testing.T, at place, message string) string {
	t.Helper()
	asked, links := strings.Count(at.shown(), "Shall I publish"), len(previewLink.FindAllString(at.shown(), -1))
	at.send(message)
	seeTimes(t, at, "Shall I publish", asked+1)
	at.choose("Approve")
	seeTimes(t, at, "Result: Published", links+1)
	return previewLink.FindAllStringSubmatch(at.shown(), -1)[links][1]
}

// dialPreview stands for the wildcard DNS record.
func dialPreview(ctx context.Context, network, address string) (net.Conn, error) {
	_, port, _ := net.SplitHostPort(address)
	return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
}

var previewTransport = &http.Transport{DialContext: dialPreview, DisableKeepAlives: true}

// wantPreview takes the request's headers as names and values, and returns the reply's.
func wantPreview(t *testing.T, address string, status int, text string, headers ...string) http.Header {
	t.Helper()
	request := must(http.NewRequest(http.MethodGet, address, nil))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := previewTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if body := string(must(io.ReadAll(reply.Body))); reply.StatusCode != status || !strings.Contains(body, text) {
		t.Errorf("%s gave %d %q, want %d %q", address, reply.StatusCode, body, status, text)
	}
	return reply.Header
}

func previewSocket(t *testing.T, link string) *websocket.Conn {
	t.Helper()
	socket, reply, err := (&websocket.Dialer{NetDialContext: dialPreview}).Dial("ws"+strings.TrimPrefix(link, "http")+"socket", nil)
	if err != nil {
		t.Fatal(err)
	}
	_ = reply.Body.Close()
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func (s *server) waitForSiteCopies(count int) {
	s.tb.Helper()
	eventually(s.tb, "the copies of sites to go", func() bool {
		return len(must(os.ReadDir(filepath.Join(s.dir, "data", "folders", "published")))) == count
	})
}
