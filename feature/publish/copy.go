package publish

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/sandbox"
)

const (
	maxFiles, maxBytes = 2000, 100 << 20
	// namesShown is how many of a folder's files are named to the person.
	namesShown = 5
)

var errTooLarge = fmt.Errorf("at most %d files and %d MB can be published; give a folder that holds only the built site", maxFiles, maxBytes>>20)

// copyOut comes before the question, so that what the person approves can no longer change. It returns a note for the model, if there is one.
func (s *Server) copyOut(ctx context.Context, env *agent.ToolEnv, box *sandbox.Box, source string, p *Publication) (note string, err error) {
	tree, err := box.Files.Tree(ctx, source, maxFiles+1)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist; check the path", source)
	} else if err != nil {
		return "", err
	}
	p.Path, p.Files = tree.Root, len(tree.Files)
	for _, file := range tree.Files {
		if p.Size += file.Size; file.Path != "" && len(p.Names) < namesShown {
			p.Names = append(p.Names, file.Path)
		}
	}
	switch {
	case strings.HasPrefix(path.Base(tree.Root), "."):
		return "", fmt.Errorf("%s is hidden, and nothing hidden is published", tree.Root)
	case len(tree.Files)+len(tree.Links) > maxFiles || p.Size > maxBytes:
		return "", errTooLarge
	case !slices.ContainsFunc(tree.Files, func(file sandbox.Entry) bool { return file.Path == "" || file.Path == index }):
		return "", fmt.Errorf("%s has no %s; add one, or give the path of one file", tree.Root, index)
	case len(tree.Links) > 0:
		note = fmt.Sprintf("Symbolic links are left out: %.300s.", strings.Join(tree.Links, ", "))
	}
	return note, s.copies().Create(p.copyName(), p.Size, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, file := range tree.Files {
			if err := addFile(ctx, archive, box, tree.Root, file); err != nil {
				return fmt.Errorf("cannot copy %s: %w", path.Join(tree.Root, file.Path), err)
			}
		}
		return archive.Close()
	})
}

func addFile(ctx context.Context, archive *zip.Writer, box *sandbox.Box, root string, file sandbox.Entry) error {
	content, size, err := box.Files.Open(ctx, path.Join(root, file.Path))
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if size != file.Size {
		return errors.New("it is still being written; try again when that is done")
	}
	name := cmp.Or(file.Path, path.Base(root))
	if file.Path == "" && strings.EqualFold(path.Ext(name), ".html") {
		name = index
	}
	w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	if err == nil {
		_, err = io.CopyBuffer(w, io.LimitReader(content, size), make([]byte, min(size+1, 512<<10)))
	}
	return err
}
