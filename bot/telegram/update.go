package telegram

import (
	"encoding/json"
	"strconv"

	"deckhand/store"
)

// These are the parts of Telegram's objects that the adapter reads.

type update struct {
	ID      int64          `json:"update_id"`
	Message *message       `json:"message"`
	Press   *callbackQuery `json:"callback_query"`
}

type callbackQuery struct {
	ID   string `json:"id"`
	From user   `json:"from"`
	Data string `json:"data"`
	// Message may be absent, or have no text once it is old.
	Message *struct {
		ID       int64           `json:"message_id"`
		Chat     chat            `json:"chat"`
		Text     string          `json:"text"`
		Entities json.RawMessage `json:"entities"`
	} `json:"message"`
}

type user struct {
	ID       int64  `json:"id"`
	IsBot    bool   `json:"is_bot"`
	Username string `json:"username"`
}

func (u user) person() store.Person {
	return store.Person(platform + ":" + decimal(u.ID))
}

type chat struct {
	ID   int64  `json:"id"`
	Type string `json:"type"`
}

type message struct {
	ID         int64  `json:"message_id"`
	From       *user  `json:"from"`
	SenderChat *chat  `json:"sender_chat"`
	Chat       chat   `json:"chat"`
	ThreadID   int64  `json:"message_thread_id"`
	InTopic    bool   `json:"is_topic_message"`
	Album      string `json:"media_group_id"`

	Text            string   `json:"text"`
	Entities        []entity `json:"entities"`
	Caption         string   `json:"caption"`
	CaptionEntities []entity `json:"caption_entities"`
	// Rich is a tree of blocks, which comes in place of Text.
	Rich any `json:"rich_message"`

	Photo     []media `json:"photo"`
	Document  *media  `json:"document"`
	Animation *media  `json:"animation"`
	Audio     *media  `json:"audio"`
	Voice     *media  `json:"voice"`
	Video     *media  `json:"video"`
	VideoNote *media  `json:"video_note"`

	Sticker *struct {
		Emoji string `json:"emoji"`
	} `json:"sticker"`
	Location *struct {
		Latitude  float64 `json:"latitude"`
		Longitude float64 `json:"longitude"`
	} `json:"location"`
	Contact *struct {
		Name  string `json:"first_name"`
		Phone string `json:"phone_number"`
	} `json:"contact"`
	Poll *struct {
		Question string `json:"question"`
	} `json:"poll"`

	service
}

// service holds the notices that Telegram itself puts in a private chat.
type service struct {
	Pinned        *struct{} `json:"pinned_message"`
	TopicCreated  *struct{} `json:"forum_topic_created"`
	TopicEdited   *struct{} `json:"forum_topic_edited"`
	TopicClosed   *struct{} `json:"forum_topic_closed"`
	TopicReopened *struct{} `json:"forum_topic_reopened"`
	TimerChanged  *struct{} `json:"message_auto_delete_timer_changed"`
	Background    *struct{} `json:"chat_background_set"`
	WriteAllowed  *struct{} `json:"write_access_allowed"`
}

// entity marks a stretch of text, counted in UTF-16 units.
type entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
	URL    string `json:"url"`
}

type media struct {
	FileID string `json:"file_id"`
	Name   string `json:"file_name"`
	MIME   string `json:"mime_type"`
	Size   int64  `json:"file_size"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }
