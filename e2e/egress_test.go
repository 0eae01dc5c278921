package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/gorilla/websocket"

	"deckhand/sandbox"
	"deckhand/sandbox/docker"
	"deckhand/sandbox/egress"
	"deckhand/sandbox/mirror"
	"deckhand/store"
)

// egressSite serves on a loopback address that a sandbox does not take for its own, with TLS if there is a certificate.
func egressSite(t testing.TB, handler http.Handler, certificate ...tls.Certificate) (url, address string) {
	site := &httptest.Server{
		Listener: must(net.Listen("tcp", "127.0.0.2:0")), TLS: &tls.Config{Certificates: certificate},
		Config: &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)},
	}
	if len(certificate) > 0 {
		site.StartTLS()
	} else {
		site.Start()
	}
	t.Cleanup(site.Close)
	return site.URL, site.Listener.Addr().String()
}

// egressAuthority returns a new authority's file, which holds its key too, and a certificate from it for the sites.
func egressAuthority(t *testing.T) (file string, site tls.Certificate) {
	rootKey, siteKey := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	from, until := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	root := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test authority"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	root = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, root, root, rootKey.Public(), rootKey))))
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test site"}, NotBefore: from, NotAfter: until,
		IPAddresses: []net.IP{{127, 0, 0, 2}}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames: []string{"localhost"}, // the name that npm, behind any proxy, expects of a registry given by its address
	}
	file = filepath.Join(t.TempDir(), "authority.pem")
	content := append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(rootKey))}),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Raw})...)
	if err := os.WriteFile(file, content, 0o600); err != nil {
		t.Fatal(err)
	}
	signed := must(x509.CreateCertificate(rand.Reader, leaf, root, siteKey.Public(), rootKey))
	return file, tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: siteKey}
}

// egressMirror serves a package named tides to pip (/simple), npm (/npm) and git (/git/tides), and a page with a WebSocket.
func egressMirror(t *testing.T) http.Handler {
	mux := http.NewServeMux()
	serve := func(path, kind, content string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", kind)
			_, _ = io.WriteString(w, strings.ReplaceAll(content, "{host}", r.Host))
		})
	}
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text), Mode: 0o644} }

	var wheel bytes.Buffer
	zipped := zip.NewWriter(&wheel)
	_ = zipped.AddFS(fstest.MapFS{
		"tides.py":                     file("high = 'high water'"),
		"tides-1.0.dist-info/METADATA": file("Metadata-Version: 2.1\nName: tides\nVersion: 1.0\n"),
		"tides-1.0.dist-info/WHEEL":    file("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
		"tides-1.0.dist-info/RECORD":   file(""),
	})
	_ = zipped.Close()
	serve("/simple/tides/", "text/html", `<a href="/tides-1.0-py3-none-any.whl">tides-1.0-py3-none-any.whl</a>`)
	serve("/simple/lure/", "text/html", `<a href="http://127.0.0.2:1/lure-1.tar.gz">lure-1.tar.gz</a>`)
	serve("/tides-1.0-py3-none-any.whl", "application/zip", wheel.String())

	var tarball bytes.Buffer
	compressed := gzip.NewWriter(&tarball)
	tarred := tar.NewWriter(compressed)
	_ = tarred.AddFS(fstest.MapFS{
		"package/package.json": file(`{"name": "tides", "version": "1.0.0"}`),
		"package/index.js":     file("exports.low = 'low water'"),
	})
	_, _ = tarred.Close(), compressed.Close()
	serve("/npm/tides", "application/json", `{"name": "tides", "dist-tags": {"latest": "1.0.0"},
		"versions": {"1.0.0": {"name": "tides", "version": "1.0.0", "dist": {"tarball": "https://{host}/tides.tgz"}}}}`)
	serve("/tides.tgz", "application/gzip", tarball.String())

	repositories := t.TempDir()
	git := exec.Command("sh", "-c", "git init -q tides && git -C tides -c user.name=a -c user.email=a@a commit -q --allow-empty -m 'slack water'")
	git.Dir, git.Env = repositories, []string{"PATH=" + os.Getenv("PATH")}
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	mux.Handle("/git/", &cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Root: "/git",
		Env: []string{"GIT_PROJECT_ROOT=" + repositories, "GIT_HTTP_EXPORT_ALL=1"},
	})

	// The image holds the page's load back until the socket has answered.
	answered := make(chan struct{}, 1)
	serve("/page", "text/html", `<p>spring tide</p><img src="/answered"><script>
		const socket = new WebSocket('wss://{host}/socket');
		socket.onmessage = e => { document.body.append(e.data); socket.send('seen') }</script>`)
	mux.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		if socket, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			defer socket.Close()
			_ = socket.WriteMessage(websocket.TextMessage, []byte("neap tide"))
			_, _, _ = socket.ReadMessage()
		}
		answered <- struct{}{}
	})
	mux.HandleFunc("/answered", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-answered:
		case <-r.Context().Done():
		}
	})
	return mux
}

func TestProgramsInstallThroughTheMirrorAndTrustTheOperatorsAuthority(t *testing.T) {
	t.Parallel()
	authority, certificate := egressAuthority(t)
	site, address := egressSite(t, egressMirror(t), certificate)
	index, _ := egressSite(t, egressMirror(t), certificate) // which is not listed, so that only the gateway's mirror reaches it
	chromium := shell("chromium-headless-shell --no-sandbox --proxy-server=$HTTPS_PROXY --proxy-bypass-list='<-loopback>' --dump-dom " + site + "/page")
	i := newInstall(t, plays{
		"install": {
			python("import tides"),
			shell("pip install tides && npm install -g tides && git clone -q " + site + "/git/tides && git -C tides log"),
			python("import tides, urllib.request\nprint(tides.high, urllib.request.urlopen('" + site + "/page').read())"),
			shell("curl -sS " + site + "/page; grep -rl 'PRIVATE KEY' /dev/shm"),
			chromium,
			shell("curl -s " + index + "/simple/tides/; curl -so /dev/null -T /etc/hostname " + mirror.NpmRegistry + "tides; " +
				"curl -so /dev/null " + mirror.PipIndex + "lure/lure-1.tar.gz"),
			says("done"),
		},
		"return": {
			shell(`python -c 'import tides; print(tides.high)'; node -p 'require("tides").low'; curl -sS ` + site + "/page"),
			chromium,
			says("done"),
		},
	}.script)
	i.set("DECKHAND_EGRESS_ALLOW="+address, "DECKHAND_CA_CERTS="+authority,
		"DECKHAND_PIP_INDEX_URL="+index+"/simple", "DECKHAND_NPM_REGISTRY="+index+"/npm")
	i.run("install").wantExit(0)
	results := i.results()
	wantIn(t, results[0], "No module named 'tides'")
	wantIn(t, results[1], "Successfully installed tides-1.0", "added 1 package", "slack water")
	wantIn(t, results[2], "high water", "spring tide")
	wantIn(t, results[3], "spring tide")
	wantNotIn(t, results[3], "/dev/shm")
	wantIn(t, results[4], "spring tide", "neap tide")
	wantIn(t, results[5], strings.TrimPrefix(index, "https://")+": that is a loopback", "read-only", "127.0.0.2:1: that is a loopback")
	wantIn(t, i.command("image").start().wait().wantExit(0).stdout.String(), i.engine.image)

	// In a new container the packages are still there, and an authority that was dropped is not.
	i.waitForNoContainers()
	i.set("DECKHAND_CA_CERTS=")
	i.run("return").wantExit(0)
	results = i.results()
	wantIn(t, results[len(results)-2], "high water", "low water", "SSL certificate problem")
	wantNotIn(t, results[len(results)-1], "spring tide")
}

func TestRefusalsReachTheModelAndItsOwnServersNeedNoProxy(t *testing.T) {
	t.Parallel()
	var reached atomic.Bool
	site, address := egressSite(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	results := perform(t, []string{"HTTPS_PROXY=http://ops:hunter2@" + address},
		shell("curl -sS "+site),
		shell("curl -sS https://"+address),
		shell("git clone https://"+address+"/tides"),
		shell("pip install --retries 1 --index-url https://"+address+"/simple tides"),
		python("import urllib.request\nurllib.request.urlopen('https://"+address+"')"),
		shell("curl -sS --noproxy '*' "+site),
		shell("echo mine > page; python -m http.server 8000 &>/dev/null &\n"+
			"curl -sS --retry 60 --retry-delay 1 --retry-connrefused localhost:8000/page 127.0.0.1:8000/page"),
		shell("cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>/dev/null | grep -ac 'hunter[2]'"),
	)
	for _, result := range results[:5] {
		wantIn(t, result, "that is a loopback address", "add "+address+" to DECKHAND_EGRESS_ALLOW")
	}
	wantIn(t, results[5], "Failed to connect")
	wantIn(t, results[6], "mine\nmine")
	if reached.Load() || !strings.HasPrefix(results[7], "0\n") {
		t.Errorf("the site was reached (%v), or the upstream proxy's password is in the sandbox (%q)", reached.Load(), results[7])
	}
}

func TestAFloodOfConnectionsLeavesTheSandboxWorking(t *testing.T) {
	t.Parallel()
	const size = 64 << 20
	site, address := egressSite(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, size)) }))
	rule, _ := egress.ParseRule(address)
	e, st := needEngine(t), must(store.Open(t.TempDir()))
	defer st.Close()
	defer e.erase(t, st.Install())
	limits := sandbox.Limits{Memory: 1 << 30, Disk: 1 << 30, CPUs: 1}
	m := must(sandbox.NewManager(t.Context(), sandbox.Config{
		Driver: &docker.Driver{Engine: e.Engine, Install: st.Install(), Image: e.image, Limits: limits},
		Egress: must(egress.New(egress.Config{Mode: egress.Allowlist, Allow: []egress.Rule{rule}})),
		Store:  st, Limits: limits, Capacity: 1, Starts: 1, IdleTimeout: time.Hour,
	}))
	defer m.Close()

	use(m, "ada", func(box *sandbox.Box) {
		run := func(script string) string {
			return must(box.Commands.Shell(t.Context(), sandbox.Workspace, script, patience)).Output
		}
		refusals := box.Network.WatchRefusals()
		// The first connection asks for much and reads none of it, and the last is past the limit.
		run(`exec 3<>/dev/tcp/127.0.0.1/3128; printf 'GET ` + site + ` HTTP/1.0\r\n\r\n' >&3
			for n in {1..200}; do exec {last}<>/dev/tcp/127.0.0.1/3128; done; cat <&$last; sleep 999 &>/dev/null &`)
		wantIn(t, strings.Join(refusals(), "\n"), "already had 128 open")
		wantIn(t, run("pkill -xf 'sleep 999' && echo alive"), "alive")
		wantIn(t, run("curl -sp --retry 60 --retry-delay 1 --retry-all-errors "+site+" | wc -c"), fmt.Sprint(size))

		refusals = box.Network.WatchRefusals()
		run("curl -s https://127.0.0.2:1 https://127.0.0.2:1")
		if got := refusals(); len(got) != 1 || !strings.Contains(got[0], "127.0.0.2:1: that is a loopback address") {
			t.Errorf("the refusals since are %q", got)
		}
	})
}
