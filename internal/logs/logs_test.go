package logs

import (
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"testing"
	"time"

	"deckhand/internal/redact"
)

func TestNoSecretGetsThroughInAnyPartOfALine(t *testing.T) {
	const token = `42:hush"<&/hush`
	for _, asJSON := range []bool{false, true} {
		var out strings.Builder
		log := New(&out, Config{JSON: asJSON, Redactor: redact.New([]string{"", "42:h", token})})
		log.With("bound", token).WithGroup("group").ErrorContext(With(t.Context(), slog.String("context", token)), "message "+token,
			"error", errors.New("GET /bot"+url.PathEscape(token)+"?key="+url.QueryEscape(token)), "bytes", []byte(token),
			"struct", struct{ Key string }{token}, slog.Group("inner", "list", []string{token}))
		if line := out.String(); strings.Contains(line, "ush") || strings.Count(line, "[secret]") != 8 {
			t.Errorf("got %s", line)
		}
	}
}

func TestALineCarriesItsContextsFieldsOnce(t *testing.T) {
	var out strings.Builder
	log := New(&out, Config{JSON: true, Level: slog.LevelWarn, Redactor: redact.New(nil)})
	task := With(t.Context(), slog.String("person", "ada"), slog.String("task", "a-1"))
	log.InfoContext(task, "below the level")
	log.WarnContext(With(task, slog.String("agent", "coder")), "slow", "person", "ada", "took", 1500*time.Millisecond)
	log.WarnContext(task, "later")
	lines := strings.Split(out.String(), "\n")
	for n, want := range []string{
		`"level":"WARN","msg":"slow","person":"ada","took":1.5,"task":"a-1","agent":"coder"}`,
		`"level":"WARN","msg":"later","person":"ada","task":"a-1"}`,
	} {
		if !strings.HasSuffix(lines[n], want) {
			t.Errorf("got %s, want it to end in %s", lines[n], want)
		}
	}
}
