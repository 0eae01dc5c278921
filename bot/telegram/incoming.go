package telegram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"deckhand/bot"
	"deckhand/bot/markup"
	"deckhand/store"
)

// splitPaste is the length from which a text may be one piece of a longer paste. Nothing marks those.
const splitPaste = 3800

const unreadable = "[a kind of Telegram message that cannot be read here]"

// isSpeech reports whether someone wrote the message, in a kind of chat that the bot takes part in.
func (m *message) isSpeech() bool {
	if m.From == nil || m.ChannelInbox != nil || m.service != (service{}) {
		return false
	}
	if m.Chat.isPrivate() {
		return !m.From.IsBot && m.SenderChat == nil
	}
	return (m.Chat.Type == "group" || m.Chat.Type == "supergroup") && (!m.From.IsBot || m.SenderChat != nil)
}

// sender is never From for a message in a chat's name, where that is one made-up user for everybody.
func (m *message) sender() store.Person {
	switch {
	case m.SenderChat != nil:
		return user{ID: m.SenderChat.ID}.person()
	case m.From != nil:
		return m.From.person()
	}
	return ""
}

// topic is zero outside topics and in the General one. A plain reply has a thread id too, but Telegram refuses it on a send.
func (m *message) topic() int64 {
	if m.InTopic {
		return m.ThreadID
	}
	return 0
}

func (m *message) incoming(thread store.Thread, me user) bot.Incoming {
	in := bot.Incoming{
		Seat:     store.Seat{Person: m.sender(), Thread: thread},
		ID:       messageID(thread, decimal(m.Chat.ID), m.ID),
		Stamp:    stamp(m.Date),
		Quoted:   m.quoted(thread, me),
		Audience: m.audience(me),
		Album:    m.Album != "" || m.Forwarded != nil || markup.Length(m.Text) >= splitPaste,
		Sender:   bot.Sender{Name: m.From.name(), Locale: m.From.Locale},
	}
	if m.Forwarded == nil { // or else they are not the person's own words
		in.Text, in.Files = m.content(me), m.attachments()
	}
	return in
}

// written returns the text or the caption, in the units that its entities count.
func (m *message) written() ([]uint16, []entity) {
	return utf16.Encode([]rune(m.Text + m.Caption)), slices.Concat(m.Entities, m.CaptionEntities)
}

// content returns what a message says, with the URLs behind linked words spelt out, and without the name of one bot.
func (m *message) content(addressee user) string {
	units, entities := m.written()
	if len(units) == 0 && m.Rich == nil && m.attachments() == nil && m.Origin == nil {
		return m.describe()
	}
	var text string
	done := 0
	for _, e := range entities {
		words := e.in(units)
		if words == "" || e.Offset < done || e.Type != "text_link" && !e.names(addressee, words) {
			continue
		}
		text += string(utf16.Decode(units[done:e.Offset]))
		switch done = e.Offset + e.Length; e.Type {
		case "text_link":
			text += words + " (" + e.URL + ")"
		case "bot_command":
			command, _, _ := strings.Cut(words, "@")
			text += command
		default:
			text = strings.TrimRight(text, " ")
			for text == "" && done < len(units) && strings.ContainsRune(",:，： \n", rune(units[done])) {
				done++
			}
		}
	}
	return text + string(utf16.Decode(units[done:])) + strings.TrimSpace(richText(m.Rich))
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
			return []store.Attachment{{Name: cmp.Or(file.Name, unnamed), Size: file.Size, Ref: file.FileID, Voice: file == m.Voice}}
		}
	}
	return nil
}

// fileName is the name that the message's file was sent under. A photo keeps none.
func (m *message) fileName() string {
	if m.Document == nil {
		return "a picture"
	}
	return m.Document.Name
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
		return unreadable
	}
}
