package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"deckhand/backup"
	"deckhand/control"
	"deckhand/feature/schedule"
	"deckhand/migrate"
	"deckhand/sandbox"
	"deckhand/store"
)

// errIncomplete has an exit status of its own, since all else was done.
var errIncomplete = errors.New("all is there but for the workspaces named above")

const incompleteStatus = 2

type backupCommand struct {
	File string `arg:"" help:"The archive to write, such as deckhand.tar.gz. It must not exist."`
}

func (c *backupCommand) Run(ctx context.Context, s *settings) error {
	logProblemsTo(os.Stderr)
	contents, err := backup.Save(ctx, c.File, migrate.IsPart, func(to io.Writer) error { return writeBackup(ctx, s, to) })
	if err != nil {
		return err
	}
	fmt.Printf("Wrote %s. Store files: %d. Workspaces: %d.\n", c.File, contents.Parts, len(contents.Workspaces))
	return nameIncomplete(contents.Workspaces)
}

func writeBackup(ctx context.Context, s *settings, to io.Writer) error {
	if _, err := os.Stat(filepath.Join(s.DataDir, store.Database)); err != nil { // opening would make an empty one
		return fmt.Errorf("there is no store to back up; check DECKHAND_DATA_DIR: %w", err)
	}
	g := &gateway{settings: s}
	defer g.close()
	if err := g.openStore(s.DataDir); errors.Is(err, store.ErrBusy) {
		return control.Fetch(ctx, s.DataDir, backupExport, nil, to)
	} else if err != nil {
		return err
	}
	if err := g.openSandboxes(ctx); err != nil {
		return err
	}
	return g.backupSource().Write(ctx, to)
}

func (g *gateway) backupSource() backup.Source {
	return backup.Source{Store: g.store, Sandboxes: g.sandboxes, Version: version}
}

func nameIncomplete(workspaces []backup.Workspace) (err error) {
	for _, w := range workspaces {
		if w.Problem == "" {
			continue
		}
		state := "incomplete"
		if w.Size == 0 {
			state = "missing"
		}
		fmt.Fprintf(os.Stderr, "The workspace %s of %s is %s: %s\n", w.Key, w.Person, state, w.Problem)
		err = errIncomplete
	}
	return err
}

type restoreCommand struct {
	File string `arg:"" help:"An archive that backup wrote."`
}

func (c *restoreCommand) Run(ctx context.Context, s *settings) error {
	logProblemsTo(os.Stderr)
	var due int
	r, err := backup.Restore(ctx, c.File, s.DataDir, backup.Migration{IsPart: migrate.IsPart, Open: migrate.Open}, func(st *store.Store) (*sandbox.Manager, func(), error) {
		due, _ = store.Read(st, schedule.CountDue) // the gateway reports a damaged record when it meets one
		g := &gateway{settings: s, store: st}
		err := g.openSandboxes(ctx)
		return g.sandboxes, g.close, err
	})
	if err != nil {
		return err
	}
	fmt.Printf("Restored the backup of %s into %s. Store files: %d. Workspaces: %d.\n", r.Taken.Format(time.RFC3339), s.DataDir, r.Parts, len(r.Workspaces))
	fmt.Printf("This is the installation %s. The original, %s, is untouched: stop it before serving with the same tokens.\n", r.NewInstall, r.Install)
	if r.Tasks+r.Messages+r.Posts+due > 0 {
		fmt.Printf("The next start takes up work that the original may have done since. Tasks: %d. Waiting messages: %d. Unsent posts: %d. Due schedules: %d.\n",
			r.Tasks, r.Messages, r.Posts, due)
	}
	return nameIncomplete(r.Workspaces)
}
