package telegram

import (
	"context"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"strings"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/store"
)

// nativeDraft begins the id of one of Telegram's own drafts, which is no message: it
// ends with the bot's next post, or after 30 seconds. Any other id is a message's.
const nativeDraft = "draft "

const deleteTries = 4

func isMessage(id string) bool { return id != "" && !strings.HasPrefix(id, nativeDraft) }

// drafter shows an answer while it is being written.
type drafter struct{ *messenger }

// DraftCall implements [chat.Streamer].
func (d drafter) DraftCall(to store.Thread, id string) chat.Call {
	switch {
	case isMessage(id):
		return chat.CallEdit
	case isGroup(to):
		return chat.CallPost
	}
	return chat.CallDraft
}

// Draft implements [chat.Streamer]. In a group, and where Telegram refuses a draft, it posts and edits.
func (d drafter) Draft(ctx context.Context, to store.Seat, replyTo, id, markdown string) (string, error) {
	parts, err := markup.Telegram(ctx, markup.Opening(markdown))
	if len(parts) == 0 {
		return id, err
	}
	if d.DraftCall(to.Thread, id) == chat.CallDraft {
		if id == "" {
			id = nativeDraft + decimal(1+rand.Int64N(math.MaxInt32)) //nolint:gosec // it need only differ from the last
		}
		// The end of a long reply, since a draft that stops changing lapses.
		if ending := markup.Ending(markdown); ending != markdown {
			last, err := markup.Telegram(ctx, ending)
			if err != nil {
				return id, err
			}
			parts = append(parts, last...)
		}
		err := d.reach(to.Thread, func(params tgbotapi.Params) error {
			params["draft_id"], params["can_stop"] = strings.TrimPrefix(id, nativeDraft), "true"
			return d.write(ctx, "sendMessageDraft", params, chat.Message{Part: parts[len(parts)-1]}, nil)
		})
		// An older server does not have the method.
		if refused := code(err) == http.StatusBadRequest || code(err) == http.StatusNotFound; !refused || isUnreachable(err) {
			return id, classify(err)
		}
	}
	if d.quota.skips(to.Thread) {
		return id, nil
	}
	part := parts[0]
	part.Rich, part.Plain = part.Rich+"\n\n<em>…</em>", part.Plain+"\n\n…" // which marks it as unfinished
	return d.put(ctx, to.Thread, id, chat.Message{Part: part, ReplyTo: replyTo})
}

// Finalise implements [chat.Streamer].
func (d drafter) Finalise(ctx context.Context, to store.Thread, id string, message chat.Message) (string, error) {
	return d.put(ctx, to, id, message)
}

// Discard implements [chat.Streamer]. No call removes one of Telegram's own drafts, and while that shows, the
// Android app may not let the person send anything. Any post ends it, so a silent one is made and deleted.
func (d drafter) Discard(ctx context.Context, to store.Thread, id string) error {
	if isMessage(id) {
		return d.Delete(ctx, to, id)
	}
	var sent sentMessage
	err := d.reach(to, func(params tgbotapi.Params) error {
		params["text"], params["disable_notification"] = "…", "true"
		return d.call(ctx, "sendMessage", params, &sent)
	})
	if err == nil {
		err = chat.Retry(ctx, deleteTries, func() error { return d.Delete(ctx, to, decimal(sent.ID)) })
	}
	if err != nil { // another try could leave a second post, and the draft soon lapses
		slog.WarnContext(ctx, "cannot end a Telegram draft", "error", err)
	}
	return nil
}

// stop takes a press of a draft's own button. It names no sender, but a private chat's id is its person's.
func (l *listener) stop(ctx context.Context, stopped stoppedDraft) error {
	thread, err := l.threadOf(stopped.Chat, stopped.ThreadID)
	if err != nil || !thread.Private {
		return err
	}
	seat := store.Seat{Person: user{ID: stopped.Chat.ID}.person(), Thread: thread}
	_, err = l.inbox.Interrupt(ctx, seat, nativeDraft+stopped.DraftID.String())
	return err
}
