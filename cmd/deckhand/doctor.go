package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/docker/go-units"

	"deckhand/sandbox"
	"deckhand/sandbox/docker"
	"deckhand/store"
)

type doctorCommand struct{}

// examination prints each check as it ends.
type examination struct{ failures int }

func (e *examination) check(name string, examine func() (string, error)) bool {
	finding, err := examine()
	mark := "✓"
	if err != nil {
		mark, finding = "✗", err.Error()
		e.failures++
	}
	fmt.Printf("%s %-9s %s\n", mark, name, strings.ReplaceAll(finding, "\n", "\n            "))
	return err == nil
}

func (doctorCommand) Run(ctx context.Context, s *settings) error {
	logProblemsTo(os.Stderr)
	var e examination
	e.check("data", func() (string, error) { return checkData(s) })
	if s.cluster != nil {
		e.checkCluster(ctx, s)
	} else {
		e.checkDocker(ctx, s)
	}
	e.check("egress", func() (string, error) { return checkEgress(ctx, s.egress) })
	e.checkModels(ctx, s)
	e.checkMCP(ctx, s.mcp)
	e.checkPlatforms(ctx, s)
	if e.failures > 0 {
		return fmt.Errorf("%d of the checks failed", e.failures)
	}
	return nil
}

func (e *examination) checkDocker(ctx context.Context, s *settings) {
	engine, err := docker.Connect(ctx, s.dockerHost)
	if e.check("engine", func() (string, error) {
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Docker %s with %s and %d CPUs; up to %d sandboxes at once", engine.Version,
			units.BytesSize(float64(engine.Memory)), engine.CPUs, cmp.Or(s.maxSandboxes, sandbox.Capacity(engine.Memory, s.limits))), nil
	}) {
		defer func() { _ = engine.Close() }()
		if e.check("image", func() (string, error) { return checkImage(ctx, s, engine) }) {
			e.check("sandbox", func() (string, error) { return checkSandbox(ctx, s) })
		}
	}
}

func (e *examination) checkPlatforms(ctx context.Context, s *settings) {
	adapters, err := s.adapters()
	if err != nil || len(adapters) == 0 {
		e.check("platforms", func() (string, error) { return "none has a token; chat and run work without", err })
	}
	for _, a := range adapters {
		e.check(a.Traits().Name, func() (string, error) { return a.Check(ctx) })
	}
	if len(adapters) > 0 {
		e.check("admins", func() (string, error) { return checkAdmins(s) })
	}
}

func checkAdmins(s *settings) (string, error) {
	var admins []string
	for _, admin := range s.access.Admins {
		admins = append(admins, string(admin))
	}
	st, err := store.Open(s.dataDir)
	if err != nil { // which the check of the data has explained
		return strings.Join(append(admins, "the `users` command lists any made in a chat"), "; "), nil
	}
	err = st.View(func(tx *store.Tx) error {
		accounts, err := tx.Accounts().Admins()
		for _, account := range accounts {
			if !slices.Contains(s.access.Admins, account.Person) {
				admins = append(admins, string(account.Person))
			}
		}
		return err
	})
	return cmp.Or(strings.Join(admins, ", "), "none yet; send the bot the code that `deckhand serve` prints, or set DECKHAND_ADMINS"),
		errors.Join(err, st.Close())
}

func checkData(s *settings) (string, error) {
	st, err := store.Open(s.dataDir)
	if errors.Is(err, store.ErrBusy) {
		return s.dataDir + ", in use by a running gateway", nil
	}
	if err != nil {
		return "", fmt.Errorf("%w\nDECKHAND_DATA_DIR chooses another folder", err)
	}
	return s.dataDir, st.Close()
}

func checkImage(ctx context.Context, s *settings, engine *docker.Engine) (string, error) {
	present, err := engine.HasImage(ctx, s.imageName())
	if err == nil && !present {
		err = fmt.Errorf("the engine does not have %s yet; run `deckhand image`", s.imageName())
	}
	return s.imageName(), err
}

// checkSandbox runs a cell in a real container.
func checkSandbox(ctx context.Context, s *settings) (finding string, err error) {
	err = withThrowawayBox(ctx, s, func(box *sandbox.Box) (err error) {
		finding, err = checkPandas(ctx, box)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("%w\ncheck that DECKHAND_IMAGE, if set, is built on Deckhand's own, that the engine has DECKHAND_RUNTIME, if set, "+
			"and that it can limit memory, CPUs and processes", err)
	}
	return finding, nil
}

func checkPandas(ctx context.Context, box *sandbox.Box) (string, error) {
	cell, err := box.Python(ctx, sandbox.Workspace, "print(pd.__version__)", time.Minute)
	if err == nil && (cell.Raised || cell.KernelDied || cell.Cut != sandbox.NotCut) {
		err = fmt.Errorf("a Python cell failed: %s", cell.Output)
	}
	return "started, and ran pandas " + strings.TrimSpace(cell.Output), err
}

// checkEgress asks nothing of the network but that the mirrors answer, as they must for a sandbox.
func checkEgress(ctx context.Context, s egressSettings) (string, error) {
	proxy, err := s.proxy()
	if err != nil {
		return "", err
	}
	defer proxy.Close()
	client := &http.Client{Transport: proxy.Transport("terminal:doctor"), Timeout: 15 * time.Second}
	findings := []string{string(s.mode)}
	for _, extra := range []struct {
		present bool
		finding string
	}{
		{len(s.allow) > 0, fmt.Sprintf("%d listed", len(s.allow))},
		{s.upstream.HTTP != "" || s.upstream.HTTPS != "", "through an upstream proxy"},
		{len(s.network.Authorities) > 0, fmt.Sprintf("%d more certificates trusted", len(s.network.Authorities))},
	} {
		if extra.present {
			findings = append(findings, extra.finding)
		}
	}
	for _, mirror := range []string{s.network.PipIndex, s.network.NpmRegistry} {
		if mirror == "" {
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
