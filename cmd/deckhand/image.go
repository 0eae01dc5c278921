package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"deckhand/image"
	"deckhand/sandbox/docker"
)

type imageCommand struct{}

func (imageCommand) Run(ctx context.Context, s *settings) error {
	if s.cluster != nil {
		s.image = "" // which names the copy in a registry; this builds the one to push there
	}
	engine, err := docker.Connect(ctx, s.dockerHost)
	if err != nil {
		return err
	}
	defer func() { _ = engine.Close() }()
	name, err := ensureImage(ctx, s, engine)
	if err == nil {
		_, err = fmt.Println(name)
	}
	return err
}

func (s *settings) recipe() image.Recipe {
	return image.Recipe{Base: s.baseImage, Packages: s.egress.packages}
}

func (s *settings) imageName() string { return cmp.Or(s.image, s.recipe().Tag()) }

// ensureImage builds the sandbox image, or pulls the one that the operator named, if the engine lacks it.
func ensureImage(ctx context.Context, s *settings, engine *docker.Engine) (string, error) {
	name := s.imageName()
	if s.image != "" && len(s.egress.packages) > 0 {
		return "", errors.New("DECKHAND_PACKAGES adds to the image that Deckhand builds, so it cannot be set with DECKHAND_IMAGE")
	}
	if present, err := engine.HasImage(ctx, name); present || err != nil {
		return name, err
	}
	if s.image != "" {
		display := showProgress("Pulling " + name + ".")
		defer display.stop()
		if err := engine.Pull(ctx, name, display.update); err != nil {
			return "", fmt.Errorf("DECKHAND_IMAGE names %s, which the engine neither has nor can pull: %w", name, err)
		}
		return name, nil
	}

	recipe, err := recipeHere(s)
	if err != nil {
		return "", err
	}
	display := showProgress("Building the sandbox image. The first build takes a few minutes.")
	defer display.stop()
	if err := engine.Build(ctx, recipe, display.update); err != nil {
		advice := "behind a proxy, check HTTPS_PROXY and DECKHAND_CA_CERTS"
		if len(recipe.Packages) > 0 {
			advice = "check the names in DECKHAND_PACKAGES; " + advice
		}
		return "", fmt.Errorf("cannot build the sandbox image on %s (DECKHAND_BASE_IMAGE); %s: %w", s.baseImage, advice, err)
	}
	return name, nil
}

// recipeHere lets the build reach its packages as this machine does.
func recipeHere(s *settings) (image.Recipe, error) {
	recipe := s.recipe()
	recipe.Network, recipe.ExtraCA = map[string]string{}, s.egress.network.AuthoritiesPEM()
	pass := func(argument, value string) {
		if value != "" {
			recipe.Network[argument] = value
		}
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "PIP_INDEX_URL"} {
		pass(name, eitherCase(name))
		if strings.HasSuffix(name, "_PROXY") { // apt reads only these
			pass(strings.ToLower(name), eitherCase(name))
		}
	}
	pass("COREPACK_NPM_REGISTRY", strings.TrimSuffix(eitherCase("NPM_CONFIG_REGISTRY"), "/"))
	if bundle := os.Getenv("SSL_CERT_FILE"); bundle != "" {
		certificates, err := os.ReadFile(bundle)
		if err != nil {
			return recipe, fmt.Errorf("SSL_CERT_FILE takes a file of certificates: %w", err)
		}
		recipe.ExtraCA = append(recipe.ExtraCA, certificates...)
	}
	return recipe, nil
}
