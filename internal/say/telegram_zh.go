package say

var chineseTelegram = map[Phrase]Phrase{
	TelegramRefused:     "Telegram 拒绝了（%s）。",
	TelegramEmptyFile:   "Telegram 不接受空文件。",
	TelegramFileTooBig:  "Telegram 只允许机器人下载 20 MB 以内的文件。请压缩，或分成几份发送。",
	TelegramFileGone:    "Telegram 上已经没有这个文件了，请重新发送。",
	TelegramLocalServer: "Bot API 服务器以 --local 方式运行，因此不提供文件。请让管理员去掉该选项。",
	TelegramPressWaits:  "暂时无法记录这次操作，我会继续重试。",
	TelegramAnonymous:   "这条消息是以群组或频道的名义发送的，我无法知道是谁发的。请用你自己的账号发送（管理员需关闭“保持匿名”），或者私聊我。",
}
