package slack

import (
	"context"
	"strings"
	"time"

	"deckhand/store"
)

const directLasts = 24 * time.Hour

// Direct implements [chat.Caller]. A post may name a user in place of their chat with the app.
func (a *Adapter) Direct(to store.Person) store.Thread {
	return store.Thread{Platform: platform, Chat: userID(to), Private: true}
}

func isUser(chat string) bool { return strings.IndexAny(chat, "UW") == 0 }

// chatID returns the id that every other call needs. It is still the user's if they have no chat with the app.
func (a *Adapter) chatID(ctx context.Context, chat string) (string, error) {
	if !isUser(chat) {
		return chat, nil
	}
	if id, ok := a.directs.get(chat); ok {
		return id, nil
	}
	chats, err := reader(a.readPage).directChats(ctx)
	for _, direct := range chats {
		if direct.User == chat {
			a.directs.put(chat, direct.ID, directLasts)
			return direct.ID, nil
		}
	}
	return chat, err
}
