package telegram

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"deckhand/bot"
	"deckhand/bot/internal/remote"
	"deckhand/store"
)

// splitPaste is the length from which a text may be one piece of a longer paste. Nothing marks those.
const splitPaste = 3800

// isForBot reports whether a person wrote the message, in a private chat.
func (m *message) isForBot() bool {
	return m.Chat.Type == "private" && m.From != nil && !m.From.IsBot && m.SenderChat == nil && m.service == service{}
}

func (m *message) incoming(botName string) bot.Incoming {
	thread := store.Thread{Platform: platform, Chat: decimal(m.Chat.ID), Private: true}
	// A plain reply has a thread id too, but Telegram refuses it on a send.
	if m.InTopic {
		thread.ID = decimal(m.ThreadID)
	}
	text := withLinks(m.Text, m.Entities) + withLinks(m.Caption, m.CaptionEntities) + strings.TrimSpace(richText(m.Rich))
	files := m.attachments()
	if text == "" && len(files) == 0 {
		text = m.describe()
	}
	return bot.Incoming{
		Seat:  store.Seat{Person: m.From.person(), Thread: thread},
		ID:    decimal(m.ID),
		Text:  withoutName(text, botName),
		Files: files,
		Album: m.Album != "" || remote.Length(m.Text) >= splitPaste,
	}
}

// withLinks spells out the URLs behind linked words, which the text lacks.
func withLinks(text string, entities []entity) string {
	units := utf16.Encode([]rune(text))
	var out strings.Builder
	done := 0
	for _, e := range entities {
		if end := e.Offset + e.Length; e.Type == "text_link" && done <= end && end <= len(units) {
			out.WriteString(string(utf16.Decode(units[done:end])) + " (" + e.URL + ")")
			done = end
		}
	}
	return out.String() + string(utf16.Decode(units[done:]))
}

// richText returns the words in any part of a rich message: a line for each
// block, and a table's rows with tabs between their cells.
func richText(node any) string {
	var out strings.Builder
	switch node := node.(type) {
	case string:
		return node
	case []any:
		for _, child := range node {
			out.WriteString(richText(child))
		}
	case map[string]any:
		if label, ok := node["label"].(string); ok {
			out.WriteString(label + " ")
		}
		out.WriteString(richText([]any{node["summary"], node["text"], node["expression"], node["alternative_text"], node["items"]}))
		if url, ok := node["url"].(string); ok && url != out.String() {
			out.WriteString(" (" + url + ")")
		}
		for _, block := range listOf(node["blocks"]) {
			out.WriteString(strings.TrimSuffix(richText(block), "\n") + "\n")
		}
		for _, row := range listOf(node["cells"]) {
			var cells []string
			for _, cell := range listOf(row) {
				cells = append(cells, richText(cell))
			}
			out.WriteString(strings.Join(cells, "\t") + "\n")
		}
		out.WriteString(richText(node["caption"]))
	}
	return out.String()
}

func listOf(node any) []any {
	list, _ := node.([]any)
	return list
}

var address = regexp.MustCompile(`^(/\w+)?@(\w+)`)

// withoutName drops the bot's name from a leading "/command@name" or "@name".
func withoutName(text, botName string) string {
	match := address.FindStringSubmatch(text)
	if match == nil || !strings.EqualFold(match[2], botName) {
		return text
	}
	return cmp.Or(strings.TrimSpace(match[1]+text[len(match[0]):]), text)
}

var extensions = map[string]string{
	"application/pdf": ".pdf", "text/csv": ".csv", "text/plain": ".txt", "image/png": ".png", "image/jpeg": ".jpg",
	"audio/ogg": ".ogg", "audio/mpeg": ".mp3", "audio/mp4": ".m4a", "video/mp4": ".mp4",
}

// attachments returns the message's file. It has one at most, though an
// animation also appears as a document.
func (m *message) attachments() []store.Attachment {
	var photo *media
	if len(m.Photo) > 0 {
		photo = new(slices.MaxFunc(m.Photo, func(a, b media) int { return a.Width*a.Height - b.Width*b.Height }))
	}
	for _, kind := range []struct {
		file            *media
		stem, extension string
	}{
		{m.Document, "file", ""}, {photo, "photo", ".jpg"}, {m.Voice, "voice", ".ogg"}, {m.Audio, "audio", ".mp3"},
		{m.Video, "video", ".mp4"}, {m.VideoNote, "video", ".mp4"}, {m.Animation, "animation", ".mp4"},
	} {
		if file := kind.file; file != nil {
			unnamed := kind.stem + "-" + decimal(m.ID) + cmp.Or(extensions[file.MIME], kind.extension)
			return []store.Attachment{{Name: cmp.Or(file.Name, unnamed), Size: file.Size, Ref: file.FileID}}
		}
	}
	return nil
}

// describe tells the model about a message with neither text nor a file, so
// that it still gets an answer.
func (m *message) describe() string {
	switch {
	case m.Sticker != nil:
		return "[" + strings.TrimSpace("a sticker "+m.Sticker.Emoji) + "]"
	case m.Location != nil:
		return fmt.Sprintf("[a location: latitude %v, longitude %v]", m.Location.Latitude, m.Location.Longitude)
	case m.Contact != nil:
		return fmt.Sprintf("[a contact: %s, %s]", m.Contact.Name, m.Contact.Phone)
	case m.Poll != nil:
		return fmt.Sprintf("[a poll: %s]", m.Poll.Question)
	default:
		return "[a kind of Telegram message that cannot be read here]"
	}
}
