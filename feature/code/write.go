package code

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"deckhand/agent"
	"deckhand/agent/workspace"
	"deckhand/store"
)

const maxEditBytes = 4 << 20

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func writeFile(ctx context.Context, env *agent.ToolEnv, a writeArguments) (store.Result, error) {
	if err := env.Sandbox.UseFiles(ctx, func(box workspace.Box) error {
		return workspace.Explain(box.Write(ctx, env.Sandbox.Path(a.Path), strings.NewReader(a.Content)), a.Path)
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

func editFile(ctx context.Context, env *agent.ToolEnv, a editArguments) (store.Result, error) {
	if err := env.Sandbox.UseFiles(ctx, func(box workspace.Box) error {
		file, _, err := box.Open(ctx, env.Sandbox.Path(a.Path))
		if err != nil {
			return workspace.Explain(err, a.Path)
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
		return workspace.Explain(box.Write(ctx, env.Sandbox.Path(a.Path), strings.NewReader(edited)), a.Path)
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
