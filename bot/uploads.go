package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/docker/go-units"

	"deckhand/bot/internal/say"
	"deckhand/bot/markup"
	"deckhand/store"
)

const downloadTries = 4

// uploads is what came of fetching a message's files.
type uploads struct {
	kept   []store.File
	failed []failedUpload
}

type failedUpload struct{ name, reason string }

func (u uploads) apologise(tx *store.Tx, to store.Thread) (err error) {
	for _, failure := range u.failed {
		err = errors.Join(err, reply(tx, to, say.UploadFailed.With(markup.Escape(failure.name), markup.Escape(failure.reason))))
	}
	return err
}

// fetch downloads a message's files into the store. It fails only at shutdown,
// when the message stays in the inbox.
func (j *journal) fetch(ctx context.Context, in store.Inbound) (uploads, error) {
	files, done := j.fetched[in.Seq]
	if done || len(in.Files) == 0 {
		return files, nil
	}
	taken := map[string]bool{"outputs": true}
	for _, event := range j.events {
		if event.Message != nil {
			for _, file := range event.Message.Uploads {
				taken[file.Name] = true
			}
		}
	}
	for _, attachment := range in.Files {
		name := safeName(attachment.Name)
		file, err := j.downloadWhenItFits(ctx, in.Thread, attachment, freeName(name, taken))
		refusal, refused := errors.AsType[*Refusal](err)
		switch {
		case err == nil:
			taken[file.Name] = true
			files.kept = append(files.kept, file)
		case j.bot.life.Err() != nil:
			return files, err
		case ctx.Err() != nil:
			files.failed = append(files.failed, failedUpload{name, say.UploadStopped.With()})
		case refused:
			files.failed = append(files.failed, failedUpload{name, refusal.Reason})
		default:
			slog.Warn("cannot download a file", "person", in.Person, "error", err)
			files.failed = append(files.failed, failedUpload{name, say.UploadBroke.With()})
		}
	}
	j.fetched = map[uint64]uploads{in.Seq: files}
	return files, nil
}

// downloadWhenItFits waits, having said so, while the disk has no room for the file.
func (j *journal) downloadWhenItFits(ctx context.Context, from store.Thread, attachment store.Attachment, name string) (store.File, error) {
	for try := 1; ; try++ {
		file, err := j.download(ctx, attachment, name)
		if !errors.Is(err, store.ErrFull) || ctx.Err() != nil {
			return file, err
		}
		if try == 1 {
			slog.Error("an upload waits for room on the data folder's disk", "bytes", attachment.Size)
			if err := j.bot.store.Update(func(tx *store.Tx) error { return reply(tx, from, say.UploadWaits.With(markup.Escape(name))) }); err != nil {
				return file, err
			}
			j.bot.send(from)
		}
		// It backs off as well, since a size may be unknown, and a quota does not show in the free space.
		wait, _ := retryIn(err, try)
		for sleep(ctx, wait, nil) && !j.bot.store.HasRoom(attachment.Size) {
			wait = time.Second
		}
	}
}

func (j *journal) download(ctx context.Context, attachment store.Attachment, name string) (store.File, error) {
	limit := j.bot.config.MaxUpload
	tooLarge := &Refusal{Reason: say.UploadTooLarge.With(units.BytesSize(float64(limit)))}
	if attachment.Size > limit {
		return store.File{}, tooLarge
	}
	for try := 1; ; try++ {
		var file store.File
		if !j.bot.store.HasRoom(attachment.Size) {
			return file, store.ErrFull
		}
		content, err := j.platform.Download(ctx, attachment)
		if err == nil {
			file, err = j.bot.store.Keep(j.conversation.ID, name, content, limit)
			_ = content.Close()
		}
		if errors.Is(err, store.ErrTooLarge) {
			return file, tooLarge
		}
		wait, retry := retryIn(err, try)
		if !retry || errors.Is(err, store.ErrFull) || try == downloadTries || wait > time.Minute || !sleep(ctx, wait, nil) {
			return file, err
		}
	}
}

// safeName keeps a file's own name as far as one entry of a folder can.
func safeName(name string) string {
	const maxBytes = 200
	name = path.Base(strings.Map(func(r rune) rune {
		switch {
		case r == '\\':
			return '/'
		case unicode.IsControl(r):
			return -1
		}
		return r
	}, name))
	if name = strings.TrimSpace(name); strings.Trim(name, "./") == "" {
		return "upload"
	}
	if len(name) > maxBytes { // the end has the extension
		name = strings.ToValidUTF8(name[:maxBytes-20], "") + strings.ToValidUTF8(name[len(name)-20:], "")
	}
	return name
}

func freeName(name string, taken map[string]bool) string {
	extension := path.Ext(name)
	free := name
	for n := 2; taken[free]; n++ {
		free = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension)
	}
	return free
}
