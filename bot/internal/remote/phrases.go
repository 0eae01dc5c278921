package remote

import (
	"deckhand/internal/say"
)

// Files that did not get through. These are Markdown.
var messageMetBug = say.New(
	"I couldn't read that message because of a bug of mine, which is in the log for an admin to report. Please send it in another form, such as plain text or a file.",
	"由于我的程序错误，这条消息没能读取。错误已记入日志，管理员可以反馈。请换一种形式发送，比如纯文本或文件。")
