package store

import "strings"

// Person is one chat user, such as "slack:U123", "telegram:42" or "terminal:ada".
type Person string

// Platform is the part before the colon.
func (p Person) Platform() string {
	platform, _, _ := strings.Cut(string(p), ":")
	return platform
}

// Thread is where replies go. Only its platform's adapter parses Chat and ID.
type Thread struct {
	Platform string `json:"platform"`
	// Chat is the direct-message chat, channel or group.
	Chat string `json:"chat"`
	// ID is the thread or topic within Chat, or empty for the chat itself.
	ID string `json:"id,omitempty"`
	// Private is set when only the person and the bot can read Chat.
	Private bool `json:"private,omitempty"`
}

// Seat is a person in a thread. It points to their current conversation there.
type Seat struct {
	Person Person `json:"person"`
	Thread Thread `json:"thread"`
}

// Attachment is a file that is still on the platform.
type Attachment struct {
	Name string `json:"name"`
	// Size is zero where the platform gives none.
	Size int64 `json:"size,omitempty"`
	// Ref is whatever the adapter needs to download it. It holds no secret.
	Ref string `json:"ref"`
}

// Button is a choice under a message. Value comes back when it is pressed, and
// is at most 64 bytes.
type Button struct {
	Label string `json:"label"`
	Value string `json:"value"`
}
