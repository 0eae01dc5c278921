package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/docker/go-units"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

const downloadTries = 4

// contents is what came of fetching all that a message brings.
type contents struct {
	kept []store.File
	// heard is the words of its voice notes, and quoted what it follows or refers to.
	heard, quoted string
	// crowded is set if some of that came from another person.
	crowded bool
	// notices are for the model, and replies for the person.
	notices []store.Event
	replies []say.Text
}

func (c contents) isEmpty() bool { return len(c.kept) == 0 && c.heard == "" && c.quoted == "" }

// settle takes a message out of the inbox, and says what there is to say about its contents.
func (j *journal) settle(tx *store.Tx, in store.Inbound, c contents) error {
	err := errors.Join(tx.Inbox().Delete(in), noteLanguage(tx, in.Person, say.Detect(c.heard)))
	for _, text := range c.replies {
		err = errors.Join(err, j.bot.tell(tx, in.Seat, text))
	}
	if c.crowded && !in.Thread.Private {
		err = errors.Join(err, tx.Spoke(store.Seat{Person: store.Everyone, Thread: in.Thread}))
	}
	return err
}

// fetch downloads a message's files into the store, with those of what it refers to.
// It fails only at shutdown, when the message stays in the inbox.
func (j *journal) fetch(ctx context.Context, in store.Inbound) (contents, error) {
	c, done := j.fetched[in.Seq]
	if done {
		return c, nil
	}
	taken := map[string]bool{"outputs": true}
	for _, event := range j.events {
		if event.Message != nil {
			for _, file := range event.Message.Uploads {
				taken[file.Name] = true
			}
		}
	}
	// The person's own come first, so that they keep their names.
	for i, attachment := range slices.Concat(in.Files, j.quote(ctx, in, &c)) {
		own := i < len(in.Files)
		if attachment.Voice && j.bot.config.Transcriber == nil && own {
			c.replies = append(c.replies, say.VoiceOff.With())
			continue
		}
		if question := agent.Pending(j.events); attachment.Voice && question != nil && question.Result.Question.SecretFor != "" {
			c.replies = append(c.replies, say.PasswordSpoken.With())
			continue
		}
		name := safeName(attachment.Name)
		file, err := j.downloadWhenItFits(ctx, in.Seat, attachment, freeName(name, taken))
		switch {
		case err != nil:
			reason := whyNotFetched(ctx, in.Person, err)
			c.notices = append(c.notices, agent.UploadFailed(name, reason.String()))
			c.replies = append(c.replies, say.UploadFailed.With(markup.Escape(name), markup.Escape(reason.In(j.task.Language))))
		case attachment.Voice && j.bot.config.Transcriber != nil:
			if words := j.hear(ctx, file, &c); own {
				c.heard = agent.Lines(c.heard, words)
			} else if words != "" {
				c.quoted += fmt.Sprintf("\nThe voice note %q says: %s", name, clipRemark(words, chat.MaxMessageRunes/maxQuotedFiles))
			}
		default:
			taken[file.Name], c.kept = true, append(c.kept, file)
		}
	}
	if j.progress == nil { // a task keeps the language in which it began
		j.task.Language = cmp.Or(say.Detect(c.heard), j.task.Language)
	}
	j.fetched = map[uint64]contents{in.Seq: c}
	return c, j.bot.life.Err()
}

func whyNotFetched(ctx context.Context, person store.Person, err error) say.Text {
	if refusal, refused := errors.AsType[*chat.Refusal](err); refused {
		return refusal.Reason
	} else if ctx.Err() != nil {
		return say.UploadStopped.With()
	}
	slog.WarnContext(ctx, "cannot download a file", "person", person, "error", err)
	return say.UploadBroke.With()
}

// downloadWhenItFits waits, having said so, while the disk has no room for the file.
func (j *journal) downloadWhenItFits(ctx context.Context, from store.Seat, attachment store.Attachment, name string) (store.File, error) {
	for try := 1; ; try++ {
		file, err := j.download(ctx, attachment, name)
		if !errors.Is(err, store.ErrFull) || ctx.Err() != nil {
			return file, err
		}
		if try == 1 {
			slog.ErrorContext(ctx, "an upload waits for room on the data folder's disk", "bytes", attachment.Size)
			if err := j.bot.store.Update(func(tx *store.Tx) error { return j.bot.tell(tx, from, say.UploadWaits.With(markup.Escape(name))) }); err != nil {
				return file, err
			}
		}
		// It backs off as well, since a size may be unknown, and a quota does not show in the free space.
		wait, _ := chat.RetryIn(err, try)
		for sleep(ctx, wait, nil) && !j.bot.store.HasRoom(attachment.Size) {
			wait = time.Second
		}
	}
}

func (j *journal) download(ctx context.Context, attachment store.Attachment, name string) (store.File, error) {
	limit := j.bot.config.MaxUpload
	tooLarge := &chat.Refusal{Reason: say.UploadTooLarge.With(units.BytesSize(float64(limit)))}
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
		wait, retry := chat.RetryIn(err, try)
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
