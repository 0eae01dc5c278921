package chat

import (
	"unicode/utf8"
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
