package standin

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// TelegramCommand is an entry of the bot's menu.
type TelegramCommand struct{ Command, Description string }

// telegramDraft is what a private thread shows until the bot's next message, or for 30 seconds.
type telegramDraft struct {
	id, text string
	canStop  bool
	at       time.Time
}

var (
	commandName  = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)
	languageCode = regexp.MustCompile(`^([a-z]{2})?$`)
	// These are the ones among Telegram's reactions that a bot might use.
	telegramReactions = strings.Fields("👍 👎 ❤ 🔥 🎉 🤔 👌 👀 ✍ 🫡 ⚡")
)

// Menu returns the commands registered for a language. Those for everyone else have none.
func (t *Telegram) Menu(language string) []TelegramCommand {
	return read(&t.server, func() []TelegramCommand { return t.menus[language] })
}

func (t *Telegram) setMenuLocked(args form) (any, error) {
	var commands []TelegramCommand
	switch {
	case json.Unmarshal([]byte(args.Get("commands")), &commands) != nil:
		return nil, badRequest("can't parse commands JSON object")
	case len(commands) > 100:
		return nil, badRequest("BOT_COMMANDS_TOO_MUCH")
	case !languageCode.MatchString(args.Get("language_code")):
		return nil, badRequest("invalid language code specified")
	}
	for _, command := range commands {
		if !commandName.MatchString(command.Command) {
			return nil, badRequest("BOT_COMMAND_INVALID")
		}
		if n := utf8.RuneCountInString(command.Description); n < 1 || n > 256 {
			return nil, badRequest("command description must be 1-256 characters long")
		}
	}
	t.menus[args.Get("language_code")] = commands
	return true, nil
}

// Reaction returns the bot's reaction to a message in a thread, or nothing.
func (t *Telegram) Reaction(in *Thread, id string) string {
	return read(&t.server, func() string { return t.reactions[messageKey{in.place.chat, id}] })
}

// RepliedTo returns the id of the message to which a post is a reply, or nothing.
func (t *Telegram) RepliedTo(in *Thread, post Post) string {
	return read(&t.server, func() string { return t.replies[messageKey{in.place.chat, post.ID}] })
}

func (t *Telegram) reactLocked(args form) (any, error) {
	target := messageKey{args.Get("chat_id"), args.Get("message_id")}
	var reactions []struct{ Type, Emoji string }
	switch err := t.checkChatLocked(target.chat); {
	case err != nil:
		return nil, err
	case t.messageLocked(target.chat, target.id) == nil:
		return nil, badRequest("message to react not found")
	case json.Unmarshal([]byte(args.Get("reaction")), &reactions) != nil:
		return nil, badRequest("can't parse reaction types JSON object")
	case len(reactions) > 1:
		return nil, badRequest("REACTIONS_TOO_MANY")
	}
	delete(t.reactions, target)
	for _, reaction := range reactions {
		if reaction.Type != "emoji" || !slices.Contains(telegramReactions, reaction.Emoji) {
			return nil, badRequest("REACTION_INVALID")
		}
		t.reactions[target] = reaction.Emoji
	}
	return true, nil
}

func (t *Telegram) deleteLocked(args form) (any, error) {
	if err := t.checkChatLocked(args.Get("chat_id")); err != nil {
		return nil, err
	}
	post := t.findLocked(args.Get("chat_id"), args.Get("message_id"))
	if post == nil {
		return t.deleteUsersLocked(messageKey{args.Get("chat_id"), args.Get("message_id")})
	}
	t.posts = slices.DeleteFunc(t.posts, func(other *posted) bool { return other == post })
	t.noteLocked("bot deleted %s", post.ID)
	return true, nil
}

// TelegramDeleteLimit is the age from which a message cannot be deleted.
const TelegramDeleteLimit = 48 * time.Hour

// deleteUsersLocked deletes a user's message. In a group that takes an admin's rights, which the bot never has here.
func (t *Telegram) deleteUsersLocked(key messageKey) (any, error) {
	message := t.messages[key]
	if message == nil {
		return nil, errNothingToDelete
	}
	if date, _ := message["date"].(int64); isTelegramGroup(key.chat) || time.Since(time.Unix(date, 0)) >= TelegramDeleteLimit {
		return nil, errCannotDelete
	}
	delete(t.messages, key)
	t.noteLocked("bot deleted %s", key.id)
	return true, nil
}

// Shows reports whether a message is still in its chat.
func (t *Telegram) Shows(in *Thread, id string) bool {
	return read(&t.server, func() bool { return t.messageLocked(in.place.chat, id) != nil })
}

// Age makes a user's message as old as if it had been sent that long ago.
func (t *Telegram) Age(in *Thread, id string, age time.Duration) {
	t.locked(func() {
		key := messageKey{in.place.chat, id}
		t.messages[key] = maps.Clone(t.messages[key]) // its update may be on its way
		t.messages[key]["date"] = time.Now().Add(-age).Unix()
	})
}

func (t *Telegram) draftLocked(args form) (any, error) {
	at, _, err := t.placeLocked(args)
	var post Post
	switch {
	case err != nil:
	case isTelegramGroup(at.chat):
		err = badRequest("TEXTDRAFT_PEER_INVALID")
	case number(args.Get("draft_id")) == 0:
		err = badRequest("RANDOM_ID_INVALID")
	case args.Get("text") != "":
		post, err = readText(args)
	}
	if err != nil {
		return nil, err
	}
	t.drafts[at] = telegramDraft{args.Get("draft_id"), post.Text, args.Get("can_stop") == "true", time.Now()}
	t.noteLocked("bot drafted in %v: %q", at, post.Text)
	return true, nil
}

// Draft returns the text of the draft that a thread shows, or nothing.
func (t *Telegram) Draft(in *Thread) string {
	draft := read(&t.server, func() telegramDraft { return t.drafts[*in.place] })
	if time.Since(draft.at) > 30*time.Second {
		return ""
	}
	return draft.text
}

// WaitDraft waits until a thread's draft has the text in it.
func (t *Telegram) WaitDraft(in *Thread, text string) {
	t.tb.Helper()
	t.await("a draft with "+text, func() bool { return strings.Contains(t.Draft(in), text) })
}

// StopDraft presses the button of a thread's draft.
func (t *Telegram) StopDraft(in *Thread) {
	t.tb.Helper()
	var draft telegramDraft
	t.locked(func() {
		if draft = t.drafts[*in.place]; !draft.canStop {
			return
		}
		stopped := object{"chat": t.chats[in.place.chat], "draft_id": number(draft.id)}
		if in.place.thread != "" {
			stopped["message_thread_id"] = number(in.place.thread)
		}
		delete(t.drafts, *in.place)
		t.queue.push("stopped_message_generation", "", stopped)
	})
	if !draft.canStop {
		t.tb.Fatalf("telegram: no draft to stop in %v", *in.place)
	}
}
