package dialect_test

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"

	"deckhand/feature/sql/internal/dialect"
	"deckhand/feature/sql/internal/localserver"
)

func TestTLSOptions(t *testing.T) {
	root, key := localserver.Certificate(t, "127.0.0.1")
	other, otherKey := localserver.Certificate(t, "127.0.0.1")
	own, err := tls.LoadX509KeyPair(root, key)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{own}, ClientAuth: tls.RequestClientCert})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	outcome := func(host, options string) string {
		config, _, err := dialect.TLS(&url.URL{Host: host, RawQuery: options}, "disable", "require", "verify-ca", "verify-full")
		if err != nil {
			return err.Error()
		} else if config == nil {
			return "in the clear"
		}
		shown := make(chan int, 1)
		go func() {
			conn, _ := listener.Accept()
			defer conn.Close()
			_ = conn.(*tls.Conn).Handshake()
			shown <- len(conn.(*tls.Conn).ConnectionState().PeerCertificates)
		}()
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if err := tls.Client(conn, config).Handshake(); err != nil {
			return err.Error()
		}
		return fmt.Sprintf("encrypted, with %d of ours", <-shown)
	}
	const rightHost, wrongHost = "127.0.0.1", "localhost"
	for _, c := range [][3]string{
		{rightHost, "", "in the clear"},
		{wrongHost, "sslmode=require", "encrypted, with 0"},
		{wrongHost, "sslmode=require&sslcert=" + other + "&sslkey=" + otherKey, "encrypted, with 1"},
		{rightHost, "sslmode=require&sslrootcert=" + other, "unknown authority"},
		{wrongHost, "sslmode=verify-ca&sslrootcert=" + root, "encrypted"},
		{rightHost, "sslmode=verify-ca&sslrootcert=" + other, "unknown authority"},
		{rightHost, "sslrootcert=" + root, "encrypted"},
		{wrongHost, "sslrootcert=" + root, "wanted to match localhost"},
		{rightHost, "sslrootcert=" + key, "has no certificate"},
		{rightHost, "sslmode=prefer", "takes one of"},
		{rightHost, "sslmode=require;x", "malformed"},
		{rightHost, "readonly=0", `cannot have the option "readonly"`},
	} {
		if got := outcome(c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%s?%s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
