package memory

import (
	"deckhand/internal/say"
)

// The first three are plain text: on the progress card, in the list of what forget erases, and in help. The rest are Markdown.
var (
	stepRemember = say.New("Remembering", "记下要点")
	erasedMemory = say.New("memory", "记忆")
	doesMemory   = say.New("shows what I remember about you", "查看我记得的关于你的事")

	remembered  = say.New("I'll remember: %s\n\nSend **memory delete %d** if I shouldn't.", "我记住了：%s\n\n如果不该记，请发送 **memory delete %d**。")
	memoryEmpty = say.New(
		"I remember nothing about you yet. Tell me to remember something, and I'll use it in our private chats.",
		"我还没有记住关于你的任何事。告诉我要记住什么，我会在我们的私聊中用上。")
	memoryHeading = say.New("What I remember about you, for our private chats only:", "我记得的关于你的事（仅用于私聊）：")
	memoryLine    = say.Wordless("- **%d.** %s")
	memoryHowTo   = say.New("Send **memory delete** with a number, or **memory clear**.", "发送 **memory delete** 加编号可删除一条，发送 **memory clear** 可全部清空。")
	memoryDeleted = say.New(
		"I no longer remember that. It may still be in a conversation, until you send **new**.",
		"已从记忆中删除。当前对话里可能还留有这些内容，发送 **new** 即可重新开始。")
	memoryNoSuch = say.New("I have no memory with that number. Send **memory** to see them.", "没有这个编号的记忆。发送 **memory** 查看全部。")
)

// The question before a fact is kept. The last two are plain text.
var (
	askRemember = say.New("Shall I remember this for all our later conversations?\n\n> %s", "要我在以后的所有对话中都记住这一条吗？\n\n> %s")
	askReplace  = say.New("It would replace:\n\n> %s", "它将取代：\n\n> %s")
	whyAsk      = say.New(
		"I ask because I have read pages, files or other people's words here, and the idea could have come from those.",
		"之所以问你，是因为我在这次对话中读过网页、文件或别人的话，这个想法有可能来自那里。")
	rememberButton = say.New("Remember it", "记住")
	toRemember     = say.New("To have it remembered, ask for that in a run of its own.", "如需记住，请单独运行一次并提出这个要求。")
)
