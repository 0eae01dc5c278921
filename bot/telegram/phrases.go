package telegram

import (
	"deckhand/internal/say"
)

// The link to a task's page.
var (
	pageSent       = say.New("I sent you the link in our private chat.", "链接已私信发给你。")
	pageCannotSend = say.New("I couldn't write to you. Start a private chat with me, then press this again.", "我无法给你发私信。请先和我开始私聊，再按一次。")
)

// What the Telegram adapter says.
var (
	telegramRefused    = say.New("Telegram refused it (%s).", "Telegram 拒绝了（%s）。")
	telegramEmptyFile  = say.New("Telegram doesn't take empty files.", "Telegram 不接受空文件。")
	telegramFileTooBig = say.New(
		"Telegram lets bots download files of up to 20 MB. Compress it, or send it in smaller parts.",
		"Telegram 只允许机器人下载 20 MB 以内的文件。请压缩，或分成几份发送。")
	telegramFileGone    = say.New("Telegram no longer has it. Please send it again.", "Telegram 上已经没有这个文件了，请重新发送。")
	telegramLocalServer = say.New(
		"The Bot API server runs with --local, so it serves no files. Ask an admin to run it without.",
		"Bot API 服务器以 --local 方式运行，因此不提供文件。请让管理员去掉该选项。")
	telegramPressWaits = say.New("I can't record that just now, and will keep trying.", "暂时无法记录这次操作，我会继续重试。")
	telegramChoice     = say.Wordless("✓ %s")
	telegramAnonymous  = say.New(
		"That was sent in the name of a group or a channel, so I can't tell who is asking. Send it as yourself (an admin turns off Remain Anonymous), or write to me in private.",
		"这条消息是以群组或频道的名义发送的，我无法知道是谁发的。请用你自己的账号发送（管理员需关闭“保持匿名”），或者私聊我。")
)
