package telegram

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"deckhand/bot/chat"
	"deckhand/bot/internal/remote"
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

func (m *message) incoming(thread store.Thread, me user, commands chat.Commands) chat.Incoming {
	in := chat.Incoming{
		Seat:     store.Seat{Person: m.sender(), Thread: thread},
		ID:       messageID(thread, decimal(m.Chat.ID), m.ID),
		Stamp:    stamp(m.Date),
		Quoted:   m.quoted(thread, me),
		Audience: m.audience(me, commands),
		Album:    m.Album != "" || m.Forwarded != nil || markup.Length(m.Text) >= splitPaste,
		Sender:   chat.Sender{Name: m.From.name(), Locale: m.From.LanguageCode},
	}
	if !m.isPassedOn() {
		in.Text, in.Files = m.content(me), m.attachments()
	}
	return in
}

// isPassedOn reports whether the message's words are not its sender's own.
func (m *message) isPassedOn() bool { return m.Forwarded != nil || m.ViaBot != nil }

// content returns all that a message shows but its files, without the name of one bot.
func (m *message) content(addressee user) string {
	text := spell(m.Text+m.Caption, slices.Concat(m.Entities, m.CaptionEntities), addressee)
	rich := strings.TrimLeft(m.Rich.words("\n", addressee), afterName)
	var preview string
	if !strings.Contains(text, m.Preview.URL) {
		preview = "[a preview of " + m.Preview.URL + "]"
	}
	text = remote.Join("\n", text, rich, m.describe(), preview, m.Buttons.describe())
	if text == "" && m.Text+m.Caption == "" && m.Rich == nil && m.attachments() == nil && m.Origin == nil {
		return unreadable // so that it still gets an answer
	}
	return text
}

var extensions = map[string]string{
	"application/pdf": ".pdf", "text/csv": ".csv", "text/plain": ".txt", "image/png": ".png", "image/jpeg": ".jpg",
	"audio/ogg": ".ogg", "audio/mpeg": ".mp3", "audio/mp4": ".m4a", "video/mp4": ".mp4",
}

// attachments returns the message's own file, and those inside its poll, game, paid media or rich text.
func (m *message) attachments() (found []store.Attachment) {
	places := []files{m.files}
	if m.Poll != nil {
		places = append(places, m.Poll.Media.files)
		for _, option := range m.Poll.Options {
			places = append(places, option.Media.files)
		}
		places = append(places, m.Poll.ExplanationMedia.files)
	}
	if m.Game != nil {
		places = append(places, m.Game.files)
	}
	if m.Paid != nil {
		places = append(places, m.Paid.Media...)
	}
	m.Rich.walk(func(n richNode) {
		n.Voice = n.VoiceNote
		places = append(places, n.files)
	})
	for _, place := range places {
		found = append(found, place.attachment(m.ID)...)
	}
	return found
}

// attachment returns one file at most, since an animation also appears as a document, and a live photo as a photo.
func (f files) attachment(messageID int64) []store.Attachment {
	if len(f.Photo) == 0 && f.LivePhoto != nil {
		f.Photo = f.LivePhoto.Still
	}
	var photo *media
	if len(f.Photo) > 0 {
		photo = new(slices.MaxFunc(f.Photo, func(a, b media) int { return a.Width*a.Height - b.Width*b.Height }))
	}
	for _, kind := range []struct {
		file            *media
		stem, extension string
	}{
		{f.Document, "file", ""}, {photo, "photo", ".jpg"}, {f.Voice, "voice", ".ogg"}, {f.Audio, "audio", ".mp3"},
		{f.Video, "video", ".mp4"}, {f.VideoNote, "video", ".mp4"}, {f.Animation, "animation", ".mp4"}, {f.LivePhoto, "video", ".mp4"},
	} {
		if file := kind.file; file != nil {
			stem := cmp.Or(strings.ReplaceAll(remote.Join(" - ", file.Performer, file.Title), "/", "-"), kind.stem+"-"+decimal(messageID))
			name := cmp.Or(file.Name, stem+cmp.Or(extensions[file.MIME], kind.extension))
			return []store.Attachment{{Name: name, Size: file.Size, Ref: file.FileID, Voice: file == f.Voice}}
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

// audience says whom a message is for. The names in a forwarded one are not its sender's doing.
func (m *message) audience(me user, commands chat.Commands) chat.Audience {
	switch {
	case m.Chat.isPrivate():
		return chat.ToBot
	case m.Forwarded != nil:
		return chat.ToThread
	}
	var toBot, toOthers, toOtherBot bool
	if parent := m.parent(); parent != nil && parent.From != nil {
		toBot = parent.From.ID == me.ID
		toOthers = parent.sender() != m.sender()
		toOtherBot = parent.From.IsBot && parent.SenderChat == nil
	}
	units := utf16.Encode([]rune(m.Text + m.Caption))
	for _, e := range slices.Concat(m.Entities, m.CaptionEntities) {
		words := e.in(units)
		opens := e.Type == "bot_command" && e.Offset == 0
		switch {
		case e.names(me, words):
			toBot = true
		case opens && strings.Contains(words, "@"):
			return chat.ToOthers
		case opens && !toOtherBot && commands.Has(strings.ToLower(strings.TrimPrefix(words, "/"))):
			toBot = true
		case e.Type == "mention", e.Type == "text_mention":
			toOthers = true
		}
	}
	m.Rich.walk(func(n richNode) {
		toBot = toBot || n.names(me)
		toOthers = toOthers || n.Type == "mention" || n.Type == "text_mention"
	})
	switch {
	case toBot:
		return chat.ToBot
	case toOthers:
		return chat.ToOthers
	}
	return chat.ToThread
}

// names reports whether an entity, which covers the words, mentions the bot or is a command with its name.
func (e entity) names(me user, words string) bool {
	_, name, _ := strings.Cut(words, "@")
	return (e.Type == "mention" || e.Type == "bot_command") && name != "" && strings.EqualFold(name, me.UserName) ||
		e.Type == "text_mention" && e.User.ID == me.ID && me.ID != 0
}
