package main

import (
	"log/slog"
	"net/http"

	"deckhand/internal/logs"
	"deckhand/internal/metrics"
	"deckhand/internal/redact"
	"deckhand/internal/setting"
)

type opsFlags struct {
	MetricsListen setting.Address `env:"DECKHAND_METRICS_LISTEN" placeholder:"HOST:PORT" help:"A private address for /metrics and /healthz; off by default."`
	LogFormat     string          `env:"DECKHAND_LOG_FORMAT" default:"text" enum:"text,json" help:"The form of serve's log: text or json."`
	LogLevel      logLevel        `env:"DECKHAND_LOG_LEVEL" default:"info" help:"The least that it logs: debug, info, warn or error."`
}

type opsSettings struct {
	metricsListen string
	log           logs.Config
}

type logLevel slog.Level

func (l *logLevel) UnmarshalText(text []byte) error {
	if (*slog.Level)(l).UnmarshalText(text) != nil {
		return setting.Takes("debug, info, warn or error", string(text))
	}
	return nil
}

func (f opsFlags) settings(secrets []string) opsSettings {
	return opsSettings{
		metricsListen: string(f.MetricsListen),
		log:           logs.Config{JSON: f.LogFormat == "json", Level: slog.Level(f.LogLevel), Redactor: redact.New(secrets)},
	}
}

// serveMetrics does nothing on a nil site.
func (g *gateway) serveMetrics(private *site, meters *metrics.Meters, health *health) {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", meters.Handler(metrics.Sources{Store: g.store, Sandboxes: g.sandboxes, Health: health.byPart}))
	private.serve("metrics", health.before(mux))
}
