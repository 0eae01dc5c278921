package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/feature"
	"deckhand/feature/signin"
	"deckhand/internal/doctor"
)

// DoctorWith implements [feature.HostDoctor].
func (p *Plugin) DoctorWith(ctx context.Context, host feature.Host, report *doctor.Report) {
	servers := p.connect(host)
	defer servers.Close()
	for _, one := range servers.all {
		finding, err := one.check(ctx)
		if errors.Is(err, errUnauthorized) {
			finding, err = one.checkSignIn(ctx, host.PublicURL)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", one.Name, err)
		}
		report.Add("mcp", one.Name+": "+finding, err)
	}
}

// check counts a server's tools, and fails if the operator trusts one that it lacks.
func (s *server) check(ctx context.Context) (string, error) {
	c, tools, err := s.shared.reach(ctx)
	if err != nil {
		return "", err
	}
	if c.users.Done(); s.isPersonal() {
		return "", errUnauthorized
	}
	if unknown := slices.DeleteFunc(slices.Clone(s.trusted), func(name string) bool { return named(tools, name) != nil }); len(unknown) > 0 {
		return "", fmt.Errorf(`"trust" names tools that it does not have: %s`, strings.Join(unknown, ", "))
	}
	asking := slices.DeleteFunc(slices.Clone(tools), func(tool *sdk.Tool) bool { return !s.needsApproval(tool) })
	return fmt.Sprintf("%d tools, with approval needed for %d", len(tools), len(asking)), nil
}

var errOnlyChecking = errors.New("nobody is signing in")

// checkSignIn goes as far as the link that a person would be sent.
func (s *server) checkSignIn(ctx context.Context, site *url.URL) (string, error) {
	if s.form == signin.Token {
		return "it answers, and each person gives their own token with `connect " + s.Name + "`", nil
	}
	callback := signin.Callback(&url.URL{Scheme: "http", Host: "localhost"}, s.Name)
	if site != nil {
		callback = signin.Callback(site, s.Name)
	}
	var service *url.URL
	_, err := s.authorize(ctx, "terminal:doctor", callback, func(link string) (url.Values, error) {
		service, _ = url.Parse(link)
		return nil, errOnlyChecking
	})
	if service == nil {
		return "", fmt.Errorf("it wants each person's sign-in, which cannot begin: %w", err)
	}
	finding := fmt.Sprintf("each person signs in at %s with `connect %s`", service.Host, s.Name)
	if site == nil {
		return "", errors.New(finding + ", but their browser has nowhere to come back to\nset DECKHAND_LISTEN and DECKHAND_PUBLIC_URL for serve; chat and run work without")
	}
	return finding + ", and comes back to " + callback, nil
}
