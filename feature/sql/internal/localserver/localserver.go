// Package localserver runs a database's server on loopback for the length of a test.
package localserver

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"
)

// Named returns the program that a variable of the environment names.
func Named(t testing.TB, variable string) string {
	t.Helper()
	program := os.Getenv(variable)
	if program == "" {
		t.Fatalf("%s is not set; run `make test-databases`", variable)
	}
	return program
}

// FreePort returns one of 127.0.0.1.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// Start runs a server, and waits until it answers a ping.
func Start(t testing.TB, server *exec.Cmd, ping func() error) {
	t.Helper()
	var output bytes.Buffer
	server.Stdout, server.Stderr = &output, &output
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-ended
	})
	tick, limit := time.Tick(50*time.Millisecond), time.After(3*time.Minute)
	for err := ping(); err != nil; err = ping() {
		select {
		case <-tick:
		case <-limit:
			_ = server.Process.Kill()
		case <-ended:
			t.Fatalf("%s never answered: %v\n%s", server.Path, err, &output)
		}
	}
}
