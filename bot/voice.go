package bot

import (
	"context"
	"errors"
	"log/slog"

	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

// maxVoice is the most that transcription services take, in bytes.
const maxVoice = 25_000_000

// Transcriber turns speech into text.
type Transcriber interface {
	// Transcribe is given a recording's own name, and its path on this host.
	Transcribe(ctx context.Context, name, path string) (string, store.Usage, error)
}

func isVoice(file store.Attachment) bool { return file.Voice }

// hear returns a voice note's words, and shows the person what they are taken to be.
func (j *journal) hear(ctx context.Context, recording store.File, into *contents) string {
	if recording.Size > maxVoice {
		into.replies = append(into.replies, say.VoiceTooLong.With())
		return ""
	}
	if j.bot.hasNoTokens(j.conversation.Person) { // transcription is paid for too
		into.replies = append(into.replies, say.VoiceNoTokens.With())
		return ""
	}
	words, used, err := j.bot.config.Transcriber.Transcribe(ctx, recording.Name, j.bot.store.Path(j.conversation.ID, recording))
	if err == nil {
		err = j.count(used)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		slog.ErrorContext(ctx, "cannot transcribe a voice note", "person", j.conversation.Person, "error", err)
		into.replies = append(into.replies, say.VoiceFailed.With())
	case words == "":
		into.replies = append(into.replies, say.VoiceSilent.With())
	default:
		into.replies = append(into.replies, say.VoiceHeard.With(markup.Escape(abridged(words))))
	}
	return words
}

// count charges the person, and a task that may have no record yet.
func (j *journal) count(used store.Usage) error {
	var recorded *store.Task
	err := j.bot.store.Update(func(tx *store.Tx) (err error) {
		recorded, err = tx.Tasks().Get(j.conversation.ID)
		return errors.Join(err, tx.Spending().Charge(j.conversation, used))
	})
	if recorded == nil {
		j.task.Used = j.task.Used.Plus(used)
	}
	return err
}

// noteLanguage records the language of a person's voice note, if that could be told.
func noteLanguage(tx *store.Tx, person store.Person, language say.Language) error {
	account, err := tx.Accounts().Get(person)
	if err != nil || language == "" || language == account.Language {
		return ignoreDamage(err)
	}
	account.Language = language
	return tx.Accounts().Put(account)
}
