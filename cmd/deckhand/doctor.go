package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"deckhand/feature"
	"deckhand/internal/doctor"
	"deckhand/sandbox"
	"deckhand/sandbox/egress"
	"deckhand/store"
)

type doctorCommand struct{}

func (doctorCommand) Run(ctx context.Context, s *settings) error {
	logProblemsTo(os.Stderr)
	report := &doctor.Report{Out: os.Stdout}
	report.Check("data", func() (string, error) { return checkData(s) })
	drivers[s.Driver].Doctor(ctx, s.driverOptions(), report, func(work func(*sandbox.Box) error) error { return withThrowawayBox(ctx, s, work) })
	g := &gateway{settings: s}
	defer g.close()
	report.Check("egress", func() (string, error) { return g.checkEgress(ctx) })
	if g.mirror != nil {
		report.Check("packages", func() (string, error) { return g.checkMirror(ctx) })
	}
	checkModels(ctx, s, report)
	if g.egress != nil { // or else its own check has said why
		checkFeatures(ctx, s, g.egress, report)
	}
	checkPlatforms(ctx, s, report)
	return report.Err()
}

func checkFeatures(ctx context.Context, s *settings, proxy *egress.Proxy, report *doctor.Report) {
	host := feature.Host{Transport: proxy.Transport, Version: version}
	if s.Site.PublicURL != "" {
		host.PublicURL, _ = url.Parse(string(s.Site.PublicURL))
	}
	for _, plugin := range s.Features {
		switch checker := plugin.(type) {
		case feature.Doctor:
			checker.Doctor(ctx, version, report)
		case feature.HostDoctor:
			checker.DoctorWith(ctx, host, report)
		}
	}
}

func checkPlatforms(ctx context.Context, s *settings, report *doctor.Report) {
	adapters, err := openAdapters()
	if err != nil || len(adapters) == 0 {
		report.Check("platforms", func() (string, error) { return "none has a token; chat and run work without", err })
	}
	for _, a := range adapters {
		report.Check(a.Traits().Name, func() (string, error) { return a.Check(ctx) })
	}
	if len(adapters) > 0 {
		report.Check("admins", func() (string, error) { return checkAdmins(s) })
	}
}

func checkAdmins(s *settings) (string, error) {
	var admins []string
	for _, admin := range s.Admins {
		admins = append(admins, string(admin))
	}
	st, err := store.Open(s.DataDir)
	if err != nil { // which the check of the data has explained
		return strings.Join(append(admins, "the `users` command lists any made in a chat"), "; "), nil
	}
	accounts, err := store.Read(st, func(tx *store.Tx) ([]store.Account, error) { return tx.Accounts().Admins() })
	for _, account := range accounts {
		if !slices.Contains(s.Admins, account.Person) {
			admins = append(admins, string(account.Person))
		}
	}
	return cmp.Or(strings.Join(admins, ", "), "none yet; send the bot the code that `deckhand serve` prints, or set DECKHAND_ADMINS"),
		errors.Join(err, st.Close())
}

func checkData(s *settings) (string, error) {
	st, err := store.Open(s.DataDir)
	if errors.Is(err, store.ErrBusy) {
		return s.DataDir + ", in use by a running gateway", nil
	}
	if errors.Is(err, store.ErrOldFormat) { // a check must not take away the way back
		return s.DataDir + ", in an older format, which the next start upgrades; take a backup with the old version first", nil
	}
	if err != nil {
		return "", fmt.Errorf("%w\nDECKHAND_DATA_DIR chooses another folder", err)
	}
	return s.DataDir, st.Close()
}

func (g *gateway) checkMirror(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return g.mirror.Check(ctx, "terminal:doctor")
}

// checkEgress opens it. It asks nothing of the network but that the indexes answer, where sandboxes go to them directly.
func (g *gateway) checkEgress(ctx context.Context) (string, error) {
	if err := g.openEgress(); err != nil {
		return "", err
	}
	s := g.settings.Egress
	client := &http.Client{Transport: g.egress.Transport("terminal:doctor"), Timeout: 15 * time.Second}
	findings := []string{string(s.Mode)}
	if len(s.Allow) > 0 {
		findings = append(findings, fmt.Sprintf("%d listed", len(s.Allow)))
	}
	if upstream := s.upstream(); upstream.HTTP != "" || upstream.HTTPS != "" {
		findings = append(findings, "through an upstream proxy")
	}
	if len(s.CACerts.found) > 0 {
		findings = append(findings, fmt.Sprintf("%d more certificates trusted", len(s.CACerts.found)))
	}
	for _, mirror := range []string{string(s.PipIndex), string(s.NpmRegistry)} {
		if mirror == "" || s.hasMirror() {
			continue
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodHead, mirror, nil)
		if err != nil {
			return "", err
		}
		response, err := client.Do(request)
		if err != nil {
			return "", fmt.Errorf("sandboxes cannot reach a mirror: %w", err)
		}
		_ = response.Body.Close()
		findings = append(findings, mirror+" answers")
	}
	return strings.Join(findings, "; "), nil
}
