package chat

import (
	"deckhand/internal/say"
)

// Messages that are too large. These are plain text, and safe as Markdown.
var (
	tooLong = say.New(
		"That message is over the %d,000 characters that I take, so I have not read it. Send the text as a file.",
		"这条消息超过了 %d,000 个字符的上限，我没有读取。请改用文件发送。")
	tooManyFiles = say.New(
		"That message has more than the %d files that I take at once, so I have not read it. Send them in a zip.",
		"这条消息超过了一次 %d 个文件的上限，我没有读取。请打包成 zip 发送。")
)
