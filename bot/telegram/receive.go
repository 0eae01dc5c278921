package telegram

import (
	"context"
	"slices"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/internal/remote"
	"deckhand/internal/say"
	"deckhand/store"
)

const (
	// together is how many seconds apart Telegram may date a comment and the messages forwarded with it.
	together = 1
	// recall is how long a person's last message is kept in mind.
	recall = time.Hour
)

// lastMessage is what a person's next message in the thread may depend on.
type lastMessage struct {
	id, date int64
	heard    time.Time
	album    string
	audience chat.Audience
	// unclaimed holds the album's files so far, while none of its captions has said whom it is for.
	unclaimed []store.Attachment
}

// receive hands over a message. Next is the one after it, if that has come already.
func (l *listener) receive(ctx context.Context, m, next *message) error {
	if m.UpgradedTo != 0 || m.UpgradedFrom != 0 {
		return l.noteUpgrade(m)
	}
	if !m.isSpeech() {
		return nil
	}
	thread, err := l.threadOf(m.Chat, m.topic())
	if err != nil {
		return err
	}
	in := m.incoming(thread, l.me, l.inbox.Commands())
	// Groups have many more kinds of notice than are known here.
	if in.Audience != chat.ToBot && in.Text == unreadable {
		return nil
	}
	if m.SenderChat != nil {
		return l.receiveAnonymous(ctx, in)
	}
	in.Album = in.Album || next != nil && next.Forwarded != nil && next.Chat.ID == m.Chat.ID &&
		next.sender() == in.Person && next.Date-m.Date <= together
	last := l.relate(m, &in)
	if in.Audience == chat.ToBot || l.inbox.IsAddressedIn(thread) {
		if err := l.inbox.Receive(ctx, in); err != nil {
			return err
		}
	}
	l.last[in.Seat] = last
	return nil
}

// explainBug answers a message that met a bug. It reads little of it, so as not to meet the same one.
func (l *listener) explainBug(m *message) error {
	if m == nil || !m.isSpeech() {
		return nil
	}
	thread, err := l.threadOf(m.Chat, m.topic())
	if err != nil {
		return err
	}
	return remote.ExplainBug(l.inbox, chat.Incoming{
		Seat: store.Seat{Person: m.sender(), Thread: thread}, ID: messageID(thread, decimal(m.Chat.ID), m.ID), Audience: m.audience(l.me, l.inbox.Commands()),
	})
}

// relate reads a message in the light of its sender's last, and returns what to keep of it for their next.
func (l *listener) relate(m *message, in *chat.Incoming) lastMessage {
	last, known := l.last[in.Seat]
	sameAlbum := m.Album != "" && m.Album == last.album
	if in.Audience == chat.ToThread && known && (sameAlbum || m.Forwarded != nil && m.Date-last.date <= together) {
		in.Audience = last.audience
	}
	// What the bot has posted since the last message is its latest answer, whose files the conversation has.
	if parent := m.parent(); known && in.Thread.Private && parent != nil && parent.ID > last.id && in.Quoted[0].Own {
		in.Quoted[0].Files = nil
		if in.Quoted[0].Text == "" {
			in.Quoted[0].Text = "[a file of the last answer: " + parent.fileName() + "]"
		}
	}
	if !sameAlbum {
		last.unclaimed = nil
	}
	now := lastMessage{id: m.ID, date: m.Date, heard: time.Now(), album: m.Album, audience: in.Audience}
	switch {
	case in.Audience != chat.ToBot && m.Album != "":
		now.unclaimed = slices.Concat(last.unclaimed, in.Files)
	case len(last.unclaimed) > 0 && !l.inbox.HasOpenAlbum(in.Seat): // the caption of several documents is on the last
		in.Files = slices.Concat(last.unclaimed, in.Files)
	}
	return now
}

// receiveAnonymous is for a message in the name of a group or a channel. It could
// be anyone's, so it counts only as a sign that someone else is speaking there.
func (l *listener) receiveAnonymous(ctx context.Context, in chat.Incoming) error {
	if in.Audience == chat.ToBot {
		if err := l.inbox.Decline(in, telegramAnonymous.With()); err != nil {
			return err
		}
	}
	if !l.inbox.IsAddressedIn(in.Thread) {
		return nil
	}
	return l.inbox.Receive(ctx, chat.Incoming{Seat: in.Seat, ID: in.ID, Audience: chat.ToOthers})
}

var telegramAnonymous = say.New(
	"That was sent in the name of a group or a channel, so I can't tell who is asking. Send it as yourself (an admin turns off Remain Anonymous), or write to me in private.",
	"这条消息是以群组或频道的名义发送的，我无法知道是谁发的。请用你自己的账号发送（管理员需关闭“保持匿名”），或者私聊我。")
