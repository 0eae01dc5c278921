package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/docker/go-units"

	"deckhand/agent/workspace"
	"deckhand/bot/markup"
	"deckhand/sandbox"
)

type inspectCommand struct {
	JSON bool   `name:"json" help:"Print every row, the text and the notes, as JSON."`
	File string `arg:"" help:"The file to read."`
}

func (c *inspectCommand) Run(ctx context.Context, s *settings) error {
	logProblemsTo(os.Stderr)
	info, err := os.Stat(c.File)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", c.File)
	case info.Size() > s.maxUpload():
		return fmt.Errorf("%s is over the limit of %s for one file", c.File, units.BytesSize(float64(s.maxUpload())))
	}
	content, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer content.Close()

	return withThrowawayBox(ctx, s, func(box *sandbox.Box) error {
		name := path.Join(sandbox.Workspace, "in", filepath.Base(c.File))
		err := box.Files.Write(ctx, name, content)
		if err == nil {
			err = c.show(ctx, box, name)
		}
		if err != nil {
			return errors.New(markup.Printable(fmt.Sprintf("%s: %v", c.File, err)))
		}
		return nil
	})
}

func (c *inspectCommand) show(ctx context.Context, box *sandbox.Box, name string) error {
	if !c.JSON {
		profile, err := box.Reader.Profile(ctx, name, workspace.ProfileBudget)
		if err == nil {
			_, err = fmt.Println(markup.Printable(strings.TrimSpace(profile.Text)))
		}
		return err
	}
	const result = sandbox.Workspace + "/reading.json"
	if err := box.Reader.Render(ctx, name, sandbox.AsJSON, result); err != nil {
		return err
	}
	rendition, size, err := box.Files.Open(ctx, result)
	if err != nil {
		return err
	}
	defer rendition.Close()
	_, err = io.CopyN(os.Stdout, rendition, size)
	return err
}
