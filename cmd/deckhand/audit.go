package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"deckhand/control"
	"deckhand/feature/audit"
	"deckhand/internal/setting"
	"deckhand/store"
)

type auditCommand struct {
	Since moment `placeholder:"WHEN" help:"Leave out what is older: a date, a time such as 2026-03-01T09:00:00Z, or an age such as 24h or 7d."`
}

func (c *auditCommand) Run(ctx context.Context, s *settings) error {
	if _, err := os.Stat(filepath.Join(s.DataDir, store.Database)); err != nil { // opening would make an empty one
		return fmt.Errorf("there is no store to read; check DECKHAND_DATA_DIR: %w", err)
	}
	st, err := store.Open(s.DataDir)
	switch {
	case errors.Is(err, store.ErrBusy):
		return control.Fetch(ctx, s.DataDir, auditExport, url.Values{"since": {c.Since.at.Format(time.RFC3339Nano)}}, os.Stdout)
	case errors.Is(err, store.ErrOldFormat):
		return errors.New("the version that last used this store kept no audit; it begins at the next `deckhand serve`")
	case err != nil:
		return err
	}
	defer st.Close()
	return audit.Export(ctx, st, c.Since.at, os.Stdout)
}

// moment is a time in the past. A bare date begins at midnight UTC, as the export's times are in UTC.
type moment struct{ at time.Time }

func (m *moment) UnmarshalText(text []byte) (err error) {
	count, isDays := strings.CutSuffix(string(text), "d")
	if days, err := strconv.ParseUint(count, 10, 16); err == nil && isDays {
		m.at = time.Now().UTC().AddDate(0, 0, -int(days))
		return nil
	}
	if age, err := time.ParseDuration(string(text)); err == nil && age >= 0 {
		m.at = time.Now().Add(-age)
		return nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if m.at, err = time.Parse(layout, string(text)); err == nil {
			return nil
		}
	}
	return setting.Takes("a date such as 2026-03-01, a time such as 2026-03-01T09:00:00Z, or an age such as 24h or 7d", string(text))
}
