package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// serveAs answers for these hosts in a test that is [cutOff], and returns the settings that allow and trust them.
func serveAs(t *testing.T, handler http.Handler, hosts ...string) []string {
	const address = "127.0.0.2:443"
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{DNSNames: hosts, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	authority, names := filepath.Join(t.TempDir(), "authority.pem"), filepath.Join(t.TempDir(), "hosts")
	must(0, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	must(0, os.WriteFile(names, []byte("127.0.0.1 localhost\n127.0.0.2 "+strings.Join(hosts, " ")+"\n"), 0o600))
	must(0, unix.Mount(names, "/etc/hosts", "", unix.MS_BIND, ""))
	site := &httptest.Server{
		Listener: must(net.Listen("tcp", address)), Config: &http.Server{Handler: handler},
		TLS: &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}},
	}
	site.StartTLS()
	t.Cleanup(site.Close)
	return []string{
		"DECKHAND_EGRESS=allowlist", "DECKHAND_EGRESS_ALLOW=" + address + "," + strings.Join(hosts, ","), "DECKHAND_CA_CERTS=" + authority,
		"GODEBUG=netdns=go", // the C library might ask a daemon outside the namespaces
	}
}

func TestFetchReadsSharingLinksAsTheirExports(t *testing.T) {
	t.Parallel()
	if !cutOff(t) {
		return
	}
	const open, closed, upload = "1OpenToAll_x-y", "1OnlyForUs_x-y", "export it and upload it"
	cases := [][2]string{
		{"docs.google.com/spreadsheets/d/" + open + "/edit?usp=sharing", "Hawser"},
		{"docs.google.com/document/d/" + open + "/edit", "Costs fell"},
		{"drive.google.com/file/d/" + open + "/view", "Revenue rose"},
		{"www.dropbox.com/scl/fi/" + open + "/stock.csv?rlkey=k&dl=0", "Shackle"},
		{"docs.google.com/spreadsheets/d/" + closed + "/edit", upload},
		{"docs.google.com/document/d/" + closed + "/edit", upload},
		{"drive.google.com/file/d/" + closed + "/view", upload},
		{"www.dropbox.com/scl/fi/" + closed + "/stock.csv?dl=0", upload},
	}
	moves := []move{python(`save_excel(pd.DataFrame({'item': ['Hawser'], 'n': [3]}), '/tmp/a.xlsx'); save_docx('Costs fell.', '/tmp/a.docx')`)}
	for _, c := range cases {
		moves = append(moves, calls("fetch", args{"url": "https://" + c[0]}))
	}
	i := newInstall(t, plays{"go": append(moves, says("Done"))}.script)

	// Only an export's exact address leads to the file. All else leads to a sign-in page.
	moved := map[string]string{
		"docs.google.com/spreadsheets/d/" + open + "/export?format=xlsx": "doc-0s.googleusercontent.com/export/sheet",
		"docs.google.com/document/d/" + open + "/export?format=docx":     "doc-0s.googleusercontent.com/export/memo",
		"www.dropbox.com/scl/fi/" + open + "/stock.csv?dl=1&rlkey=k":     "uc1.dl.dropboxusercontent.com/cd/0/get/file",
	}
	i.set(serveAs(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		attach := func(name, content string) {
			w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
			fetchServes("application/binary", content)(w, r)
		}
		switch asked := r.Host + r.URL.RequestURI(); {
		case moved[asked] != "":
			http.Redirect(w, r, "https://"+moved[asked], http.StatusTemporaryRedirect)
		case r.URL.Path == "/export/sheet":
			attach("Stock.xlsx", i.engine.exec(i.containers()[0].ID, "cat", "/tmp/a.xlsx"))
		case r.URL.Path == "/export/memo":
			attach("Memo.docx", i.engine.exec(i.containers()[0].ID, "cat", "/tmp/a.docx"))
		case r.URL.Path == "/cd/0/get/file":
			attach("stock.csv", "item,n\nShackle,4\n")
		case asked == "drive.usercontent.google.com/download?confirm=t&export=download&id="+open:
			attach("Report.pdf", fetchPDF("Revenue rose by 12.5 percent in the third quarter of the year."))
		case r.URL.Path == "/login":
			fetchServes("text/html", "<title>Sign in</title><form>Email <input></form>")(w, r)
		case r.Host == "www.dropbox.com":
			http.Redirect(w, r, "/login", http.StatusFound)
		default:
			http.Redirect(w, r, "https://accounts.google.com/login", http.StatusFound)
		}
	}), "docs.google.com", "drive.usercontent.google.com", "doc-0s.googleusercontent.com", "accounts.google.com", "www.dropbox.com", "uc1.dl.dropboxusercontent.com")...)

	i.run("go").wantExit(0)
	results := i.results()[1:]
	for n, c := range cases {
		wantIn(t, results[n], c[1])
	}
	for n, extension := range []string{".xlsx", ".docx", ".pdf", ".csv"} {
		wantIn(t, results[n], extension+"\n", "URL: https://"+cases[n][0])
	}
}
