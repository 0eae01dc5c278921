package agent

import (
	"deckhand/internal/say"
)

// The progress card. These are plain text.
var stepOther = say.New("Using %s", "使用 %s")

// For a kind of sub-agent that is no longer set up.
var (
	subAgentTitle = say.New("Sub-agent", "子代理")
	subAgentNoun  = say.New("sub-agent", "子代理")
)

// approveForTaskButton is a yes that lasts.
var approveForTaskButton = say.New("Approve for this task", "本次任务都批准")

// The buttons of the program's own questions.
var declineButton = say.New("Decline", "拒绝")
