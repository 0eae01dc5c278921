package clickhouse_test

import (
	"context"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	driver "github.com/ClickHouse/clickhouse-go/v2"

	"deckhand/feature/sql/clickhouse"
	"deckhand/feature/sql/database"
	"deckhand/feature/sql/database/databasetest"
)

// native is a result in the format in which the driver asks its own questions.
func native(t *testing.T, columns ...proto.InputColumn) []byte {
	var buffer proto.Buffer
	if err := (proto.Block{Columns: len(columns), Rows: columns[0].Data.Rows()}).EncodeBlock(&buffer, driver.ClientTCPProtocolVersion, columns); err != nil {
		t.Error(err)
	}
	return buffer.Buf
}

func text(name string, values ...string) proto.InputColumn {
	var column proto.ColStr
	column.AppendArr(values)
	return proto.InputColumn{Name: name, Data: column}
}

// These are the replies that the real server in our other tests does not give: an older version's, and a proxy's.
func TestAReplyThatIsNoWholeResultIsAnError(t *testing.T) {
	const begun, pinned = "n\nString\na\n", "http_write_exception_in_output_format"
	for _, c := range []struct {
		status       int
		reply, words string
		fault        database.Fault
	}{
		{http.StatusOK, begun + "Code: 159. DB::Exception: Timeout exceeded. (TIMEOUT_EXCEEDED) (version 24.3.1.1)\n", "Timeout exceeded. (TIMEOUT_EXCEEDED)", database.Slow},
		{http.StatusOK, begun + "__exception__\r\nCode: 241. DB::Exception: Out of\nmemory (version 25.3.1.1)\n", "Out of\nmemory", database.Other},
		{http.StatusOK, begun + "half a ro", "unexpected EOF", database.Down},
		{http.StatusOK, "", "the reply is not a result from ClickHouse", database.Down},
		{http.StatusRequestTimeout, begun + strings.Repeat("a\n", 1<<16) + "Code: 159. DB::Exception: Timeout exceeded.", "the query failed midway, with error 159", database.Slow},
		{http.StatusBadGateway, "no upstream", `[HTTP 502] response body: "no upstream"`, database.Down},
		{http.StatusTemporaryRedirect, "moved", "[HTTP 307] " + driver.ErrHTTPRedirectNotAllowed.Error(), database.Down},
	} {
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			statement, _ := io.ReadAll(r.Body)
			switch {
			case strings.Contains(string(statement), "displayName()"):
				_, _ = w.Write(native(t, text("name", "old"), text("version", "24.3.1"), proto.InputColumn{Name: "revision", Data: proto.ColUInt32{driver.ClientTCPProtocolVersion}},
					text("zone", "UTC"), proto.InputColumn{Name: "readonly", Data: proto.ColUInt8{0}}))
			case strings.Contains(string(statement), "system.settings"):
				_, _ = w.Write(native(t, text("Name", "readonly", "cancel_http_readonly_queries_on_client_close", pinned), text("Value", "0", "0", "1"),
					text("Fixed", "0", "0", "1"), text("Version", "24.3.1", "24.3.1", "24.3.1")))
			case r.URL.Query().Get("readonly") != "1" || r.URL.Query().Get(pinned) != "1" || r.URL.Path != "/" || r.Header.Get("X-ClickHouse-SSL-Certificate-Auth") != "off":
				t.Errorf("got %s", r.URL)
			case strings.HasPrefix(string(statement), "EXPLAIN AST"):
				_, _ = io.WriteString(w, "explain\nString\nSelectWithUnionQuery (children 1)\n")
			default:
				w.Header().Set("Location", "/elsewhere")
				if c.status == http.StatusRequestTimeout {
					w.Header().Set("X-ClickHouse-Exception-Code", "159")
				}
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.reply)
			}
		}))
		defer server.Close()
		root := filepath.Join(t.TempDir(), "root.pem")
		if err := os.WriteFile(root, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
			t.Fatal(err)
		}
		target := database.Target{URL: &url.URL{Host: server.Listener.Addr().String(), RawQuery: url.Values{"sslrootcert": {root}}.Encode()}, Timeout: time.Minute}
		_, err := databasetest.Subject{Engine: clickhouse.Engine}.Query(t, target, "SELECT n FROM t")
		if got, ok := errors.AsType[*database.Error](err); !ok || got.Fault != c.fault || got.Words != c.words {
			t.Errorf("%q gives %#v", c.reply, err)
		}
	}
}

func TestANativePortIsNotTriedAndTheOneForHTTPIsNamed(t *testing.T) {
	for native, want := range map[string]string{"9000": "HTTP, which is usually 8123", "9440": "HTTP, which is usually 8443"} {
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := clickhouse.Engine.Open(ended, database.Target{URL: &url.URL{Host: "127.0.0.1:" + native}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("port %s gives %v", native, err)
		}
	}
}
