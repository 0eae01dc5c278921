// Package logs is the server's log: each line says whose work it concerns, and none holds a secret.
package logs

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
)

// Config sets up a log.
type Config struct {
	JSON  bool
	Level slog.Level
	// Redactor is the last guard against a secret that an error quotes.
	Redactor *strings.Replacer
}

// New returns a log that adds to each line what [With] put in its context.
func New(w io.Writer, config Config) *slog.Logger {
	options := &slog.HandlerOptions{Level: config.Level, ReplaceAttr: config.rewrite}
	if config.JSON {
		return slog.New(handler{slog.NewJSONHandler(w, options)})
	}
	return slog.New(handler{slog.NewTextHandler(w, options)})
}

// rewrite sees the message too. It makes text of every value that could hold any, so that an encoder finds nothing unchecked.
func (c Config) rewrite(_ []string, attribute slog.Attr) slog.Attr {
	switch value := attribute.Value; {
	case value.Kind() == slog.KindDuration && c.JSON:
		attribute.Value = slog.Float64Value(value.Duration().Seconds())
	case value.Kind() == slog.KindString, value.Kind() == slog.KindAny:
		format := "%+v"
		if _, isBytes := value.Any().([]byte); isBytes {
			format = "%s"
		}
		attribute.Value = slog.StringValue(c.Redactor.Replace(fmt.Sprintf(format, value.Any())))
	}
	return attribute
}

type fieldsKey struct{}

// With returns a context whose log lines carry more fields.
func With(ctx context.Context, fields ...slog.Attr) context.Context {
	return context.WithValue(ctx, fieldsKey{}, slices.Concat(fieldsOf(ctx), fields))
}

func fieldsOf(ctx context.Context) []slog.Attr {
	fields, _ := ctx.Value(fieldsKey{}).([]slog.Attr)
	return fields
}

type handler struct{ slog.Handler }

// Handle lets a line's own field win over the context's, since JSON takes a key once.
func (h handler) Handle(ctx context.Context, record slog.Record) error {
	fields := slices.Clone(fieldsOf(ctx))
	for own := range record.Attrs {
		fields = slices.DeleteFunc(fields, func(field slog.Attr) bool { return field.Key == own.Key })
	}
	record = record.Clone()
	record.AddAttrs(fields...)
	return h.Handler.Handle(ctx, record)
}

func (h handler) WithAttrs(fields []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(fields)}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }
