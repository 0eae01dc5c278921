package main

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"deckhand/agent/model"
	"deckhand/internal/lazy"
	"deckhand/internal/setting"
)

// modelPrice is one entry of DECKHAND_PRICES. One that names no model is for the rest.
type modelPrice struct {
	model string
	price model.Price
}

var priceForm = lazy.Regexp(`^(?:(.+)=)?(\d*\.?\d+)/(\d*\.?\d+)/(\d*\.?\d+)$`)

func (p *modelPrice) UnmarshalText(text []byte) error {
	parts := priceForm().FindStringSubmatch(string(text))
	if parts == nil {
		return setting.Takes("prices for a million tokens as input/cached/output, such as 1.25/0.125/10, each with MODEL= before it if there are several", string(text))
	}
	p.model = parts[1]
	_, _ = fmt.Sscan(strings.Join(parts[2:], " "), &p.price.Input, &p.price.Cached, &p.price.Output)
	return nil
}

// instructionsFile is set by a path, and holds that file's text.
type instructionsFile string

func (f *instructionsFile) UnmarshalText(path []byte) error {
	const most = 20_000
	content, err := os.ReadFile(string(path))
	if err != nil {
		return fmt.Errorf("takes a file of text: %w", err)
	}
	if !utf8.Valid(content) || utf8.RuneCount(content) > most {
		return setting.Takes(fmt.Sprintf("a file of UTF-8 text, of at most %d characters", most), string(path))
	}
	*f = instructionsFile(strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF")))
	return nil
}

// certificatesFile is set by a path. It takes only certificates from the file, so a key kept beside them goes nowhere.
type certificatesFile struct{ found []*x509.Certificate }

func (f *certificatesFile) UnmarshalText(path []byte) error {
	content, err := os.ReadFile(string(path))
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		// As in Go's own pool, one odd certificate does not spoil a bundle.
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil && !slices.ContainsFunc(f.found, certificate.Equal) {
			f.found = append(f.found, certificate)
		}
	}
	if err == nil && len(f.found) == 0 {
		err = fmt.Errorf("%s holds none", path)
	}
	if err != nil {
		return fmt.Errorf("takes a file of PEM certificates: %w", err)
	}
	return nil
}

// mirrorURL is a package mirror, as sandboxes reach it.
type mirrorURL setting.URL

func (m *mirrorURL) UnmarshalText(text []byte) error {
	u, err := url.Parse(string(text))
	if err != nil || strings.Contains(string(text), "@") {
		return errors.New("takes a URL with no user or password, since every sandbox can read it")
	}
	if slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname()) {
		return setting.Takes("another of this machine's addresses, since in a sandbox that one means the sandbox", string(text))
	}
	return (*setting.URL)(m).UnmarshalText(text)
}

type logLevel slog.Level

func (l *logLevel) UnmarshalText(text []byte) error {
	if (*slog.Level)(l).UnmarshalText(text) != nil {
		return setting.Takes("debug, info, warn or error", string(text))
	}
	return nil
}
