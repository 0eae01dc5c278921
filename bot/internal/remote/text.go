package remote

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
)

// Line makes text one line, never blank, whose [markup.Length] is at most limit.
func Line(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := strings.Join(words, " ")
	if line != "" && markup.Length(line) <= limit {
		return line
	}
	for i, r := range line {
		if limit -= utf16.RuneLen(r); limit < 1 {
			return line[:i] + "…"
		}
	}
	return "…"
}

// With these a full card fits Telegram's 4,096 characters, even in emoji.
const (
	maxHeadline = 150
	maxStepLine = 120
)

// Headline is a card's state and summary, on one line.
func Headline(card chat.Card) string {
	if card.Summary == "" {
		return Line(card.Title, maxHeadline)
	}
	return Line(card.Title+" · "+card.Summary, maxHeadline)
}

// StepLines is the rest of a card, as plain text.
func StepLines(card chat.Card) []string {
	var lines []string
	if card.Earlier != "" {
		lines = append(lines, Line(card.Earlier, maxStepLine))
	}
	for _, step := range card.Steps {
		lines = append(lines, Line(string(step.State)+" "+step.Text, maxStepLine))
	}
	for _, note := range card.Notes {
		lines = append(lines, Line(note, maxStepLine))
	}
	return lines
}

// MaxAnswer is about three full messages, past which an answer reads better as a file.
const MaxAnswer = 12_000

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
