package remote

import (
	"slices"
	"strings"
	"time"
)

// These write out what a message shows, for the model to read.

// Join is [strings.Join] without the empty texts.
func Join(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), separator)
}

// Quote marks each line of a text as quoted.
func Quote(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n> ")
}

// Moment writes a Unix time, which each reader of a chat sees in their own zone.
func Moment(seconds int64) string { return time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04 UTC") }
