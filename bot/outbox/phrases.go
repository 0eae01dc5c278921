package outbox

import (
	"deckhand/internal/say"
)

// These are Markdown, about a post that cannot be sent.
var (
	sendRefused = say.New("I couldn't send **%s**. %s", "我没能发出 **%s** 这个文件。%s")
	textRefused = say.New("I couldn't post part of my reply. %s Ask me to send it as a file.", "我的回复有一部分没能发出。%s 可以让我改用文件发送。")
	fileLost    = say.New("My copy of it is gone. Ask me to send it again.", "我这里的副本已经不在了，可以让我再发一次。")
)

// These are Markdown, about a post that keeps failing while the platform is up.
var (
	textStuck = say.New(
		"The chat app keeps failing on part of my reply. I'll try once more, and then send it as a file.",
		"聊天应用一直发不出我回复中的一部分。我会再试一次，不行就改用文件发送。")
	questionStuck = say.New(
		"The chat app keeps failing on my question. I'll try once more, and then send it as a file. You can type your answer.",
		"聊天应用一直发不出我的提问。我会再试一次，不行就改用文件发送。你可以直接打字回答。")
	answerHere = say.New("Your answer to my question:", "请回答我的提问：")
	fileStuck  = say.New(
		"I can't send **%s** just now, since the chat app keeps failing on it. I'll go on trying for a day.",
		"暂时发不出 **%s**，聊天应用一直出错。我会在一天内继续重试。")
	filesStuck  = say.New("Other files are failing too. I'll go on trying those as well.", "其他文件也发不出去，我同样会继续重试。")
	fileGivenUp = say.New(
		"The chat app has failed on it for a day. Ask me to send it again, or in another format.",
		"聊天应用在这个文件上出错已有一天。可以让我再发一次，或换一种格式。")
	cardStuck  = say.New("I can't update the progress message above, so it is out of date.", "我无法更新上面的进度消息，它显示的内容已经过时。")
	draftStuck = say.New("I can't remove my unfinished message above. Please ignore it.", "我无法删除上面那条没写完的消息，请忽略它。")
)
