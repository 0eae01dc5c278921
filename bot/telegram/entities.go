package telegram

import (
	"strings"
	"unicode/utf16"

	"deckhand/bot/internal/remote"
)

// spell returns a text with what its entities add to the sense, and without the name of one bot. Bold, code
// and spoilers get no marks: they do not change the sense, and a password that is sent in one must stay exact.
func spell(text string, entities []entity, addressee user) string {
	units := utf16.Encode([]rune(text))
	// These say what goes before each unit. Entities nest, so the latest to open is the first to close.
	opens, closes := map[int]string{}, map[int]string{}
	dropped := make([]bool, len(units))
	for _, e := range entities {
		words := e.in(units)
		start, end := e.Offset, e.Offset+e.Length
		switch {
		case words == "":
		case e.names(addressee, words):
			start, end = nameSpan(units, e, words)
			for i := start; i < end; i++ {
				dropped[i] = true
			}
		case e.Type == "text_link":
			closes[end] = " (" + e.URL + ")" + closes[end]
		case e.Type == "date_time":
			closes[end] = " (" + remote.Moment(e.Time) + ")" + closes[end]
		case e.Type == "strikethrough":
			opens[start], closes[end] = opens[start]+"~~", "~~"+closes[end]
		case e.Type == "blockquote", e.Type == "expandable_blockquote":
			for i := start; i < end; i++ {
				if i == start || units[i-1] == '\n' {
					opens[i] = "> " + opens[i]
				}
			}
		}
	}
	var out []uint16
	for i := range len(units) + 1 {
		if marks := closes[i] + opens[i]; marks != "" {
			out = append(out, utf16.Encode([]rune(marks))...)
		}
		if i < len(units) && !dropped[i] {
			out = append(out, units[i])
		}
	}
	return string(utf16.Decode(out))
}

// nameSpan returns the stretch that goes when a bot's name is taken out: the end of a
// command, or a mention with the spaces before it, and at the start the punctuation after it.
func nameSpan(units []uint16, e entity, words string) (start, end int) {
	start, end = e.Offset, e.Offset+e.Length
	if e.Type == "bot_command" {
		command, _, _ := strings.Cut(words, "@")
		return start + len(utf16.Encode([]rune(command))), end
	}
	for start > 0 && units[start-1] == ' ' {
		start--
	}
	for start == 0 && end < len(units) && strings.ContainsRune(afterName, rune(units[end])) {
		end++
	}
	return start, end
}

// afterName is what may stand between a name that opens a message and its first word.
const afterName = ",:，： \n"
