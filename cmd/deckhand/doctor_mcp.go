package main

import (
	"context"
	"fmt"
	"strings"

	"deckhand/feature/mcp"
	"deckhand/internal/doctor"
)

func checkMCP(ctx context.Context, s mcpSettings, report *doctor.Report) {
	servers := mcp.Connect(s.servers, version)
	defer servers.Close()
	for _, server := range s.servers {
		report.Check("mcp", func() (string, error) {
			census, err := servers.Count(ctx, server.Name)
			if err == nil && len(census.Unknown) > 0 {
				err = fmt.Errorf(`"trust" names tools that it does not have: %s`, strings.Join(census.Unknown, ", "))
			}
			if err != nil {
				return "", fmt.Errorf("%s: %w", server.Name, err)
			}
			return fmt.Sprintf("%s: %d tools, with approval needed for %d", server.Name, census.Tools, census.NeedApproval), nil
		})
	}
}
