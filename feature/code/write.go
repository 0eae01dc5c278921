package code

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"deckhand/agent"
	"deckhand/sandbox"
	"deckhand/store"
)

const maxEditBytes = 4 << 20

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func writeFile(ctx context.Context, desk *agent.Desk, a writeArguments) (store.Result, error) {
	if err := desk.Use(ctx, func(box *sandbox.Box) error {
		return explain(box.Write(ctx, desk.Path(a.Path), strings.NewReader(a.Content)), a.Path)
	}); err != nil {
		return store.Result{}, err
	}
	return store.Result{Text: fmt.Sprintf("Wrote %d bytes to %s.", len(a.Content), a.Path)}, nil
}

type editArguments struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func editFile(ctx context.Context, desk *agent.Desk, a editArguments) (store.Result, error) {
	if err := desk.Use(ctx, func(box *sandbox.Box) error {
		file, _, err := box.Open(ctx, desk.Path(a.Path))
		if err != nil {
			return explain(err, a.Path)
		}
		content, err := io.ReadAll(io.LimitReader(file, maxEditBytes+1))
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
		if len(content) > maxEditBytes {
			return fmt.Errorf("%s is over %d MB; edit it with python", a.Path, maxEditBytes>>20)
		}
		edited, err := replaceOnce(string(content), a.Old, a.New)
		if err != nil {
			return err
		}
		return explain(box.Write(ctx, desk.Path(a.Path), strings.NewReader(edited)), a.Path)
	}); err != nil {
		return store.Result{}, err
	}
	return store.Result{Text: "Edited " + a.Path + "."}, nil
}

func replaceOnce(content, old, replacement string) (string, error) {
	if old == "" {
		return "", errors.New("old is empty; give the text to replace, or use write_file")
	}
	// A model writes plain line ends even when the file came from Windows.
	if windows := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n"); !strings.Contains(content, old) {
		old, replacement = windows.Replace(old), windows.Replace(replacement)
	}
	switch count := strings.Count(content, old); count {
	case 1:
		return strings.Replace(content, old, replacement, 1), nil
	case 0:
		return "", errors.New("old is not in the file; read the file, and copy the text exactly")
	default:
		return "", fmt.Errorf("old occurs %d times; include more of the text around the one you mean", count)
	}
}
