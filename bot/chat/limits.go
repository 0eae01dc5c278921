package chat

import (
	"unicode/utf8"

	"deckhand/internal/say"
)

// The most that the bot takes in one message, which is more than any chat app lets through.
const (
	MaxMessageRunes = 100_000
	MaxMessageFiles = 100
)

// Oversized returns the refusal of a message that is too large, or else nil.
func Oversized(text string, files int) *Refusal {
	switch {
	case utf8.RuneCountInString(text) > MaxMessageRunes:
		return &Refusal{Reason: tooLong.With(MaxMessageRunes / 1000)}
	case files > MaxMessageFiles:
		return &Refusal{Reason: tooManyFiles.With(MaxMessageFiles)}
	}
	return nil
}

// Messages that are too large. These are plain text, and safe as Markdown.
var (
	tooLong = say.New(
		"That message is over the %d,000 characters that I take, so I have not read it. Send the text as a file.",
		"这条消息超过了 %d,000 个字符的上限，我没有读取。请改用文件发送。")
	tooManyFiles = say.New(
		"That message has more than the %d files that I take at once, so I have not read it. Send them in a zip.",
		"这条消息超过了一次 %d 个文件的上限，我没有读取。请打包成 zip 发送。")
)
