package docker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"deckhand/image"
	"deckhand/internal/setting"
	"deckhand/sandbox"
)

// EnsureImage builds the sandbox image, or pulls the one that the operator named, if the engine lacks it.
func (f *Flags) EnsureImage(ctx context.Context, options sandbox.DriverOptions) error {
	engine, err := Connect(ctx, f.DockerHost)
	if err != nil {
		return err
	}
	defer func() { _ = engine.Close() }()
	return engine.ensureImage(ctx, options)
}

func (e *Engine) ensureImage(ctx context.Context, options sandbox.DriverOptions) error {
	name := options.ImageName()
	if options.Image != "" && len(options.Recipe.Packages) > 0 {
		return errors.New("DECKHAND_PACKAGES adds to the image that Deckhand builds, so it cannot be set with DECKHAND_IMAGE")
	}
	if present, err := e.HasImage(ctx, name); present || err != nil {
		return err
	}
	if options.Image != "" {
		display := showProgress("Pulling " + name + ".")
		defer display.stop()
		if err := e.Pull(ctx, name, display.update); err != nil {
			return fmt.Errorf("DECKHAND_IMAGE names %s, which the engine neither has nor can pull: %w", name, err)
		}
		return nil
	}

	recipe, err := withHostNetwork(options.Recipe)
	if err != nil {
		return err
	}
	display := showProgress("Building the sandbox image. The first build takes a few minutes.")
	defer display.stop()
	if err := e.Build(ctx, recipe, display.update); err != nil {
		advice := "behind a proxy, check HTTPS_PROXY and DECKHAND_CA_CERTS"
		if len(recipe.Packages) > 0 {
			advice = "check the names in DECKHAND_PACKAGES; " + advice
		}
		return fmt.Errorf("cannot build the sandbox image on %s (DECKHAND_BASE_IMAGE); %s: %w", recipe.Base, advice, err)
	}
	return nil
}

// withHostNetwork gives the build this machine's proxies, mirrors and certificates.
func withHostNetwork(recipe image.Recipe) (image.Recipe, error) {
	recipe.Network = map[string]string{}
	pass := func(argument, value string) {
		if value != "" {
			recipe.Network[argument] = value
		}
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "PIP_INDEX_URL"} {
		pass(name, setting.EitherCase(name))
		if strings.HasSuffix(name, "_PROXY") { // apt reads only these
			pass(strings.ToLower(name), setting.EitherCase(name))
		}
	}
	pass("COREPACK_NPM_REGISTRY", strings.TrimSuffix(setting.EitherCase("NPM_CONFIG_REGISTRY"), "/"))
	if bundle := os.Getenv("SSL_CERT_FILE"); bundle != "" {
		certificates, err := os.ReadFile(bundle)
		if err != nil {
			return recipe, fmt.Errorf("SSL_CERT_FILE takes a file of certificates: %w", err)
		}
		recipe.ExtraCA = append(recipe.ExtraCA, certificates...)
	}
	return recipe, nil
}
