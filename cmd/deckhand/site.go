package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"deckhand/internal/lazy"
	"deckhand/internal/setting"
)

type siteFlags struct {
	Listen        setting.Address `env:"DECKHAND_LISTEN" placeholder:"HOST:PORT" help:"Where task pages, published work and /healthz are served; off by default, and a port on localhost for chat."`
	PublicURL     setting.URL     `name:"public-url" env:"DECKHAND_PUBLIC_URL" placeholder:"URL" help:"The address at which people reach that."`
	LinkLife      time.Duration   `name:"page-link-lifetime" env:"DECKHAND_PAGE_LINK_LIFETIME" default:"168h" help:"How long a link to a task's page works."`
	PreviewDomain domain          `env:"DECKHAND_PREVIEW_DOMAIN" placeholder:"DOMAIN" help:"Each published app gets a random host under it; localhost for chat."`
}

type siteSettings struct {
	listen, previewDomain string
	// url is nil unless it is set.
	url      *url.URL
	linkLife time.Duration
}

// domain is a host's name in lower case, with or without a port.
type domain string

var domainForm = lazy.Regexp(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*(:\d{1,5})?$`)

func (d *domain) UnmarshalText(text []byte) error {
	if *d = domain(strings.ToLower(string(text))); !domainForm().MatchString(string(*d)) {
		return setting.Takes("a domain such as example-previews.net", string(text))
	}
	return nil
}

func (f siteFlags) settings() siteSettings {
	s := siteSettings{listen: string(f.Listen), previewDomain: string(f.PreviewDomain), linkLife: f.LinkLife}
	if f.PublicURL != "" {
		s.url, _ = url.Parse(strings.TrimRight(string(f.PublicURL), "/"))
	}
	return s
}

// site is the gateway's own web server. A gateway that has none has a nil one.
type site struct {
	siteSettings
	listener net.Listener
	server   *http.Server
}

// openSite listens for serve, if that is set.
func (s siteSettings) openSite() (*site, error) {
	if s.listen == "" && (s.url != nil || s.previewDomain != "") {
		return nil, errors.New("DECKHAND_PUBLIC_URL and DECKHAND_PREVIEW_DOMAIN need DECKHAND_LISTEN, the address to serve them from, such as 127.0.0.1:8080")
	}
	return s.open("DECKHAND_LISTEN")
}

// open returns nil if the setting of that name gave no address.
func (s siteSettings) open(variable string) (*site, error) {
	if s.listen == "" {
		return nil, nil
	}
	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variable, err)
	}
	return &site{siteSettings: s, listener: listener}, nil
}

// openLocalSite listens for chat. The settings are serve's, which may be running beside it.
func openLocalSite() (*site, error) {
	s, err := siteSettings{listen: "127.0.0.1:0"}.openSite()
	if err == nil {
		_, port, _ := net.SplitHostPort(s.listener.Addr().String())
		s.url, s.previewDomain = &url.URL{Scheme: "http", Host: "localhost:" + port}, "localhost:"+port
	}
	return s, err
}

// previewURL has the scheme of the public URL, and the domain under which published work gets its hosts. It is nil if there is none.
func (s *site) previewURL() *url.URL {
	if s == nil || s.previewDomain == "" {
		return nil
	}
	return &url.URL{Scheme: cmp.Or(s.url, &url.URL{Scheme: "https"}).Scheme, Host: s.previewDomain}
}

func (s *site) serve(what string, handler http.Handler) {
	if s == nil {
		return
	}
	s.server = &http.Server{
		Handler: handler, ReadHeaderTimeout: 20 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	slog.Info("serving "+what, "address", s.listener.Addr())
	go func() {
		if err := s.server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error(what+" are no longer served", "error", err)
		}
	}()
}

func (s *site) close() {
	if s != nil && s.server != nil {
		_ = s.server.Close()
	} else if s != nil {
		_ = s.listener.Close()
	}
}
