package main

import (
	"net/http"

	"deckhand/internal/logs"
	"deckhand/internal/metrics"
	"deckhand/internal/redact"
)

type opsFlags struct {
	MetricsListen string `env:"DECKHAND_METRICS_LISTEN" placeholder:"HOST:PORT" help:"A private address for /metrics and /healthz; off by default."`
	LogFormat     string `env:"DECKHAND_LOG_FORMAT" default:"text" help:"The form of serve's log: text or json."`
	LogLevel      string `env:"DECKHAND_LOG_LEVEL" default:"info" help:"The least that it logs: debug, info, warn or error."`
}

type opsSettings struct {
	metricsListen string
	log           logs.Config
}

// settings must come after all that read a secret.
func (f opsFlags) settings(c *checker) opsSettings {
	s := opsSettings{
		metricsListen: c.address("DECKHAND_METRICS_LISTEN", f.MetricsListen),
		log:           logs.Config{JSON: f.LogFormat == "json", Redactor: redact.New(c.secrets)},
	}
	c.require(s.log.JSON || f.LogFormat == "text", "DECKHAND_LOG_FORMAT", f.LogFormat, "text or json")
	c.require(s.log.Level.UnmarshalText([]byte(f.LogLevel)) == nil, "DECKHAND_LOG_LEVEL", f.LogLevel, "debug, info, warn or error")
	return s
}

// serveMetrics does nothing on a nil site.
func (g *gateway) serveMetrics(private *site, meters *metrics.Meters, health *health) {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", meters.Handler(metrics.Sources{Store: g.store, Sandboxes: g.sandboxes, Health: health.byPart}))
	private.serve("metrics", health.before(mux))
}
