package contents

import (
	"deckhand/internal/say"
)

// Commands and their replies. These are Markdown.
var passwordSpoken = say.New("I am waiting for a password, so I have not listened to that voice note. Please type it.", "我正在等你输入密码，所以没有听这条语音。请用文字发送。")

// Files that did not get through. These are Markdown.
var (
	uploadFailed   = say.New("I couldn't get **%s**. %s", "我没能收到 **%s** 这个文件。%s")
	uploadTooLarge = say.New("It is over the %s that I take. Compress or split it.", "它超过了 %s 的上限，请压缩或拆分后再发。")
	uploadBroke    = say.New("The download kept failing. Please send it again.", "下载多次失败，请再发一次。")
	uploadStopped  = say.New("The task was stopped first.", "任务在那之前已被停止。")
)

// Limits. These are Markdown.
var uploadWaits = say.New(
	"My disk has no room for **%s** just now. I'll go on as soon as it has; tell whoever runs this bot, or send **stop** to give up.",
	"我的磁盘暂时放不下 **%s** 这个文件，一有空间就继续。请告知管理员，或发送 **stop** 放弃。")

// Replies to how a message was sent. These are Markdown.
var (
	voiceHeard = say.New("I heard: “%s”", "我听到的是：“%s”")
	voiceOff   = say.New(
		"I can't listen to voice notes here. Please type it, or ask whoever runs this bot to set `DECKHAND_AUDIO_MODEL`.",
		"我在这里听不了语音。请改用文字，或请管理员设置 `DECKHAND_AUDIO_MODEL`。")
	voiceFailed   = say.New("I couldn't make out that voice note just now. Please send it again, or type it.", "刚才没能识别这条语音。请再发一次，或改用文字。")
	voiceNoTokens = say.New(
		"Today's tokens are used up, so I haven't listened to that voice note. Please send it again after midnight UTC, or ask an admin for more.",
		"今天的 token 额度已用完，所以我没有听这条语音。请在 UTC 零点之后再发一次，或请管理员追加额度。")
	voiceSilent  = say.New("I heard no words in that voice note.", "这条语音里没有听到说话声。")
	voiceTooLong = say.New("That voice note is over the 25 MB that I can listen to. Please send a shorter one.", "这条语音超过了 25 MB 的上限，请发一条短一些的。")
	threadUnread = say.New("I couldn't read the earlier messages here, so I am going by yours alone. %s", "我读不到这里之前的消息，所以只能根据你这条来处理。%s")
)
