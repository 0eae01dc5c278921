package main

import (
	"context"
	"io"
	"net/url"
	"time"

	"deckhand/control"
	"deckhand/feature/audit"
)

const backupExport, auditExport = "backup", "audit"

// exports are what other commands can have of a gateway that is serving.
func (g *gateway) exports() map[string]control.Export {
	return map[string]control.Export{
		backupExport: func(ctx context.Context, _ url.Values, to io.Writer) error { return g.backupSource().Write(ctx, to) },
		auditExport: func(ctx context.Context, options url.Values, to io.Writer) error {
			since, err := time.Parse(time.RFC3339Nano, options.Get("since"))
			if err != nil {
				return err
			}
			return audit.Export(ctx, g.store, since, to)
		},
	}
}
