package person

import (
	"deckhand/internal/say"
)

// The progress card. These are plain text.
var (
	stepSend = say.New("Sending %s", "发送 %s")
	stepAsk  = say.New("Asking you a question", "向你提问")
)
