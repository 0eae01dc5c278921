package say

var chineseDelivery = map[Phrase]Phrase{
	TextStuck:     "聊天应用一直发不出我回复中的一部分。我会再试一次，不行就改用文件发送。",
	QuestionStuck: "聊天应用一直发不出我的提问。我会再试一次，不行就改用文件发送。你可以直接打字回答。",
	AnswerHere:    "请回答我的提问：",
	FileStuck:     "暂时发不出 **%s**，聊天应用一直出错。我会在一天内继续重试。",
	FilesStuck:    "其他文件也发不出去，我同样会继续重试。",
	FileGivenUp:   "聊天应用在这个文件上出错已有一天。可以让我再发一次，或换一种格式。",
	CardStuck:     "我无法更新上面的进度消息，它显示的内容已经过时。",
	DraftStuck:    "我无法删除上面那条没写完的消息，请忽略它。",

	CommandFailed:  "`%s` 没能执行，是我这边出了问题。请稍后再试；如果一直这样，请联系管理员。",
	CommandDamaged: "无法执行 `%s`，因为它需要的记录已损坏。发送 `new` 开始新对话；如果仍然不行，请联系管理员。",
	WorkFailed:     "我这边出了问题，这件事做不下去了。文件都会保留。请完整地再说一次；如果一直这样，请联系管理员。",
	AfterBackup:    "正在备份你的文件，备份读完后我就执行。",
}
