package contents

import (
	"context"
	"errors"
	"log/slog"

	"deckhand/bot/markup"
	"deckhand/internal/say"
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

// Replies to a voice note. These are Markdown.
var (
	voiceHeard = say.New("I heard: “%s”", "我听到的是：“%s”")
	voiceOff   = say.New(
		"I can't listen to voice notes here. Please type it, or ask whoever runs this bot to set `DECKHAND_AUDIO_MODEL`.",
		"我在这里听不了语音。请改用文字，或请管理员设置 `DECKHAND_AUDIO_MODEL`。")
	voiceFailed   = say.New("I couldn't make out that voice note just now. Please send it again, or type it.", "刚才没能识别这条语音。请再发一次，或改用文字。")
	voiceNoTokens = say.New(
		"Today's tokens are used up, so I haven't listened to that voice note. Please send it again after midnight UTC, or ask an admin for more.",
		"今天的 token 额度已用完，所以我没有听这条语音。请在 UTC 零点之后再发一次，或请管理员追加额度。")
	voiceSilent    = say.New("I heard no words in that voice note.", "这条语音里没有听到说话声。")
	voiceTooLong   = say.New("That voice note is over the 25 MB that I can listen to. Please send a shorter one.", "这条语音超过了 25 MB 的上限，请发一条短一些的。")
	passwordSpoken = say.New("I am waiting for a password, so I have not listened to that voice note. Please type it.", "我正在等你输入密码，所以没有听这条语音。请用文字发送。")
)
