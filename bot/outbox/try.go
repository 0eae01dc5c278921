package outbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/internal/bug"
	"deckhand/internal/say"
	"deckhand/store"
)

// A strike is a failed try just after the platform has answered a ping, and so one that no outage explains. A failed ping resets the count.
const (
	// stuckStrikes make an entry stuck. With the pauses between tries, that takes about 15 seconds.
	stuckStrikes = 6
	// A try that takes longStrike to fail counts as half of them.
	longStrike = 20 * time.Second
	// giveUpAfter is how long anything but a text is still tried once it is passed, since it may be
	// the platform's uploads or edits that are down, and nothing can show that.
	giveUpAfter = 24 * time.Hour
)

// form is a way to send an entry.
type form int

const (
	inFull form = iota
	// apartFromDraft is a new message, in place of the one that the draft would have become.
	apartFromDraft
	// simplest is a text with no formatting, a card with no steps, or a picture as a mere file.
	simplest
)

// sender makes tries at the entries of one thread.
type sender struct {
	PlatformCall
	drawCard func(store.Task) (chat.Card, error)
}

// try sends an entry's next message. If the entry is stuck it goes on to the simpler forms, and then
// to a notice. The notice is also the proof that posts get through: a ping cannot show that,
// so until it has arrived nothing is given up. The full form always goes first, in case an outage has ended.
func (s sender) try(ctx context.Context, out store.Outgoing) (r tryResult) {
	up := out.Failures == 0 || s.isUp(s.life)
	began := time.Now()
	if r = s.send(ctx, out, inFull); !chat.IsUncertain(r.failure) {
		return r
	}
	switch {
	case errors.Is(r.failure, bug.ErrPanic):
		out.Strikes += stuckStrikes
	case !up:
		r.out.Strikes = 0
		return r
	case time.Since(began) >= longStrike:
		out.Strikes += stuckStrikes / 2
	default:
		out.Strikes++
	}
	if r.out.Strikes = out.Strikes; out.Strikes < stuckStrikes && out.Told.IsZero() {
		return r
	}
	for _, form := range s.simplerForms(out) {
		if r = s.send(ctx, r.out, form); !chat.IsUncertain(r.failure) {
			return r
		}
	}
	switch told := !out.Told.IsZero(); {
	case out.Markdown != "" && (told || out.Attached):
		r.givenUp = true
	case told:
		r.givenUp = time.Since(out.Told) >= giveUpAfter && out.Strikes >= stuckStrikes
	case s.tell(ctx, out) == nil:
		r.out.Told, r.justTold = time.Now(), true
	}
	return r
}

func (s sender) simplerForms(out store.Outgoing) []form {
	_, uploadsPlain := s.over.platform.(chat.PlainUploader)
	switch {
	case replacesDraft(out):
		return []form{apartFromDraft, simplest}
	case out.Markdown != "" || out.Finished != nil || out.File != nil && uploadsPlain:
		return []form{simplest}
	}
	return nil
}

func replacesDraft(out store.Outgoing) bool {
	return out.Markdown != "" && out.Draft != "" && out.PartsSent == 0
}

// tell posts the notice that an entry is stuck, if it needs one.
func (s sender) tell(ctx context.Context, out store.Outgoing) error {
	notice, err := s.noticeAbout(out)
	if notice == "" || err != nil {
		return err
	}
	return bug.Catch(func() error {
		// An earlier try's notice may have got through unseen.
		platform, found, err := s.findOrLabel(ctx, posting{name: fmt.Sprint(out.Seq, ".", out.PartsSent, ".stuck"), since: out.At, unsure: true, failures: out.Failures})
		if found != "" || err != nil {
			return err
		}
		parts, err := s.render(ctx, notice)
		if err != nil {
			return err
		}
		return s.Do(chat.CallPost, func() error {
			_, err := platform.Post(ctx, s.to, chat.Message{Part: parts[0], ReplyTo: out.ReplyTo})
			return err
		})
	})
}

// noticeAbout says nothing of a card that was never shown, and covers all of a task's files in two notices.
func (s sender) noticeAbout(out store.Outgoing) (string, error) {
	switch {
	case out.Markdown != "" && len(out.Buttons) > 0:
		return questionStuck.In(out.Language), nil
	case out.Markdown != "":
		return textStuck.In(out.Language), nil
	case out.Finished != nil && out.Finished.Card == "":
		return "", nil
	case out.Finished != nil:
		return cardStuck.In(out.Finished.Language), nil
	case out.Delete != "":
		return notDeleted.In(out.Language), nil
	case out.File == nil:
		return draftStuck.In(out.Language), nil
	}
	queue, err := store.Read(s.over.store, func(tx *store.Tx) ([]store.Outgoing, error) { return tx.Outbox().To(s.to) })
	notices := []string{fileStuck.In(out.Language, markup.Escape(out.File.Name)), filesStuck.In(out.Language), ""}
	for _, other := range queue {
		if other.File != nil && isPassed(other) && taskOf(other) == taskOf(out) && len(notices) > 1 {
			notices = notices[1:]
		}
	}
	return notices[0], err
}

// send makes one call's worth of progress with an entry.
func (s sender) send(ctx context.Context, out store.Outgoing, form form) tryResult {
	r := tryResult{out: out, last: true}
	streamer, streams := s.over.platform.(chat.Streamer)
	deleter, deletes := s.over.platform.(chat.Deleter)
	r.failure = bug.Catch(func() error {
		switch {
		case out.File != nil:
			return s.sendFile(ctx, out, form)
		case out.Finished != nil:
			return s.sendCard(ctx, out, form)
		case out.Delete != "" && deletes:
			return s.Do(chat.CallEdit, func() error { return deleter.Delete(ctx, s.to, out.Delete) })
		case out.Markdown == "" && out.Draft != "" && streams:
			return s.Do(chat.CallEdit, func() error { return streamer.Discard(ctx, s.to, out.Draft) })
		}
		return s.sendText(ctx, &r, form)
	})
	r.out.Unsure = out.Unsure || chat.IsUncertain(r.failure)
	return r
}

func (s sender) sendFile(ctx context.Context, out store.Outgoing, form form) (err error) {
	upload, path := s.over.platform.Upload, s.over.store.Path(out.Conversation, *out.File)
	if plain, ok := s.over.platform.(chat.PlainUploader); ok && form == simplest {
		upload = plain.UploadPlain
	}
	if out.Content != "" {
		if path, err = s.over.store.TempFile(out.Content); err != nil {
			return err
		}
		defer func() { _ = os.Remove(path) }()
	}
	err = s.Do(chat.CallUpload, func() error { return upload(ctx, s.to, out.File.Name, path) })
	if errors.Is(err, fs.ErrNotExist) {
		return &chat.Refusal{Reason: fileLost.With()}
	}
	return err
}

func (s sender) sendCard(ctx context.Context, out store.Outgoing, form form) error {
	_, err := s.ShowCard(ctx, *out.Finished, out.Unsure, out.Failures, func() (chat.Card, error) {
		card, err := s.drawCard(*out.Finished)
		if form == simplest {
			card = chat.Card{Title: card.Title, Summary: card.Summary, Stop: card.Stop}
		}
		return card, err
	})
	return err
}

// sendText posts the text's next part, and notes in r whether that is the last, and whether it leaves the draft behind.
func (s sender) sendText(ctx context.Context, r *tryResult, form form) error {
	out := r.out
	parts, err := s.render(ctx, out.Markdown)
	if out.PartsSent >= len(parts) {
		return err
	}
	message := chat.Message{Part: parts[out.PartsSent], ReplyTo: out.ReplyTo, Unformatted: form == simplest, Aside: out.Aside, OnlyFor: out.OnlyFor}
	if r.last = out.PartsSent == len(parts)-1; r.last {
		message.Buttons = out.Buttons
	}
	platform, found, err := s.findOrLabel(ctx, posting{name: fmt.Sprint(out.Seq, ".", out.PartsSent), since: out.At, unsure: out.Unsure, failures: out.Failures})
	if r.id = found; found != "" || err != nil {
		return err
	}
	return s.Do(chat.CallPost, func() (err error) {
		if streamer, streams := platform.(chat.Streamer); streams && replacesDraft(out) && form == inFull {
			r.id, err = streamer.Finalise(ctx, s.to, out.Draft, message)
			return err
		}
		r.leftDraft = replacesDraft(out)
		r.id, err = platform.Post(ctx, s.to, message)
		return err
	})
}

// render returns [chat.ErrGaveUp] if ctx ends first, so that the entry stays as it is.
func (s sender) render(ctx context.Context, markdown string) ([]markup.Part, error) {
	parts, err := s.over.platform.Render(ctx, markdown)
	if len(parts) == 0 && err == nil { // Markdown such as a lone comment renders as nothing, and silence is no answer
		parts, err = s.over.platform.Render(ctx, markup.Escape(markdown))
	}
	if err != nil {
		return nil, chat.ErrGaveUp
	}
	return parts, nil
}

// These are Markdown, about a post that keeps failing while the platform is up.
var (
	textStuck = say.New(
		"The chat app keeps failing on part of my reply. I'll try once more, and then send it as a file.",
		"聊天应用一直发不出我回复中的一部分。我会再试一次，不行就改用文件发送。")
	questionStuck = say.New(
		"The chat app keeps failing on my question. I'll try once more, and then send it as a file. You can type your answer.",
		"聊天应用一直发不出我的提问。我会再试一次，不行就改用文件发送。你可以直接打字回答。")
	answerHere = say.New("Your answer to my question:", "请回答我的提问：")
	fileStuck  = say.New(
		"I can't send **%s** just now, since the chat app keeps failing on it. I'll go on trying for a day.",
		"暂时发不出 **%s**，聊天应用一直出错。我会在一天内继续重试。")
	filesStuck  = say.New("Other files are failing too. I'll go on trying those as well.", "其他文件也发不出去，我同样会继续重试。")
	fileGivenUp = say.New(
		"The chat app has failed on it for a day. Ask me to send it again, or in another format.",
		"聊天应用在这个文件上出错已有一天。可以让我再发一次，或换一种格式。")
	cardStuck  = say.New("I can't update the progress message above, so it is out of date.", "我无法更新上面的进度消息，它显示的内容已经过时。")
	notDeleted = say.New("I can't delete your message with the password or code in it. Please delete it yourself.", "我无法删除你那条含有密码或验证码的消息，请你自己删除。")
	draftStuck = say.New("I can't remove my unfinished message above. Please ignore it.", "我无法删除上面那条没写完的消息，请忽略它。")
)
