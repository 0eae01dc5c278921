package intake

import (
	"deckhand/internal/say"
)

// Commands and their replies. These are Markdown.
var (
	stoppedOthers     = say.New("Stopping %s in this chat.", "正在停止这个聊天里的 %s。")
	passwordElsewhere = say.New(
		"I am waiting for a password in another thread, so I have not kept this message. If it was the password, send it there. If not, send it again.",
		"我正在另一个消息列里等你输入密码，所以没有保存这条消息。如果它是密码，请发到那边；如果不是，请再发一次。")
)

// Limits. These are Markdown.
var queueFull = say.New(
	"I already have %d of your messages in hand, so I have not read this one, and won't read more until I catch up. Send it again then, or send **stop** to end the work.",
	"你已有 %d 条消息在等我处理，所以这条我没有读，处理完之前也不会再读新的。请到时再发，或发送 **stop** 结束当前的工作。")

// The link to a task's page.
var (
	pageLink     = say.New("Here is the task's page. Anyone who has the link can read it: %s", "这是任务页面，拿到链接的人都能查看：%s")
	pageNotYours = say.New("Only the person who asked can have the link.", "只有提问的人才能获取链接。")
)
