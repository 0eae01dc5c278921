package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// attachment checks that a file can be read now, while the person can still correct its name.
func attachment(path string) (store.Attachment, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New(terminalNotAFile.In(language))
	}
	if err == nil {
		var file *os.File
		if file, err = os.Open(path); err == nil {
			_ = file.Close()
		}
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return store.Attachment{}, errors.New(terminalNoFile.In(language, path, err))
	}
	absolute, err := filepath.Abs(path)
	return store.Attachment{Name: filepath.Base(path), Size: info.Size(), Ref: absolute}, err
}

// typedPath undoes the quoting that a shell would, or that dropping a file on a terminal adds.
func typedPath(typed string) string {
	if _, err := os.Stat(typed); err == nil {
		return typed
	}
	path := strings.ReplaceAll(strings.Trim(typed, `'"`), `\ `, " ")
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		return home + "/" + rest
	}
	return path
}

// Upload saves a result file, under another name if that one is taken.
func (t *terminal) Upload(_ context.Context, _ store.Thread, name, path string) error {
	saved, err := save(t.outDir, name, path)
	if err != nil {
		t.unsaved.Store(true)
		return &chat.Refusal{Reason: say.Verbatim.With(err.Error())}
	}
	t.screen.note(terminalSaved.In(language, saved))
	return nil
}

func save(dir, name, source string) (string, error) {
	// The name comes from a sandbox. It may not leave the folder, nor plant a file such as .env.
	name = filepath.Base(trim.OneLine(markup.Printable(name)))
	if strings.HasPrefix(name, ".") || name == "/" {
		name = "_" + strings.TrimLeft(name, "./")
	}
	content, err := os.Open(source)
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path, extension := filepath.Join(dir, name), filepath.Ext(name)
	for n := 2; ; n++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err == nil {
			_, err = io.Copy(file, content)
			return path, errors.Join(err, file.Close())
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension))
	}
}
