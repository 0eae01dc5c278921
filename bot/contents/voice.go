package contents

import (
	"context"
	"errors"
	"log/slog"

	"deckhand/bot/markup"
	"deckhand/internal/trim"
	"deckhand/store"
)

// maxVoice is the most that transcription services take, in bytes.
const maxVoice = 25_000_000

// maxEchoRunes is how much of a voice note's words the person is shown.
const maxEchoRunes = 700

// Transcriber turns speech into text.
type Transcriber interface {
	// Transcribe is given a recording's own name, and its path on this host.
	Transcribe(ctx context.Context, name, path string) (string, store.Usage, error)
}

// hear returns a voice note's words, and shows the person what they are taken to be.
func (f *fetch) hear(ctx context.Context, recording store.File, into *Contents) string {
	if recording.Size > maxVoice {
		into.Replies = append(into.Replies, voiceTooLong.With())
		return ""
	}
	if !f.HasTokens(f.task.Person) {
		into.Replies = append(into.Replies, voiceNoTokens.With())
		return ""
	}
	words, used, err := f.Transcriber.Transcribe(ctx, recording.Name, f.Store.Path(f.task.Conversation, recording))
	if err == nil {
		err = f.charge(used, into)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		slog.ErrorContext(ctx, "cannot transcribe a voice note", "person", f.task.Person, "error", err)
		into.Replies = append(into.Replies, voiceFailed.With())
	case words == "":
		into.Replies = append(into.Replies, voiceSilent.With())
	default:
		into.Replies = append(into.Replies, voiceHeard.With(markup.Escape(trim.Abridged(words, maxEchoRunes))))
	}
	return words
}

// charge counts tokens against the person, and against the task or else the contents.
func (f *fetch) charge(used store.Usage, into *Contents) error {
	var recorded *store.Task
	err := f.Store.Update(func(tx *store.Tx) (err error) {
		recorded, err = tx.Tasks().Get(f.task.Conversation)
		return errors.Join(err, tx.Spending().Charge(&store.Conversation{ID: f.task.Conversation, Seat: f.task.Seat}, used))
	})
	if recorded == nil {
		into.Used = into.Used.Plus(used)
	}
	return err
}
