package command

import (
	"deckhand/internal/say"
)

// Commands and their replies. These are Markdown.
var unknownCommand = say.New("I have no command %s. Send **help** to see the ones I have.", "没有 %s 这个命令。发送 **help** 查看可用的命令。")

// These are Markdown, about a command or a message that cannot be carried out now.
var (
	commandFailed = say.New(
		"`%s` failed, through a fault on my side. Try again shortly, and if it goes on, tell whoever runs this bot.",
		"`%s` 没能执行，是我这边出了问题。请稍后再试；如果一直这样，请联系管理员。")
	commandDamaged = say.New(
		"I can't carry out `%s`, since a record that it needs is damaged. Send `new` to start a new conversation, and if it goes on, tell whoever runs this bot.",
		"无法执行 `%s`，因为它需要的记录已损坏。发送 `new` 开始新对话；如果仍然不行，请联系管理员。")
)

// Help and joining. These are Markdown.
var (
	help        = say.New("I'm Deckhand. %s\n\n**Commands**", "我是 Deckhand。%s\n\n**命令**")
	helpLine    = say.Wordless("- **%s** %s")
	helpAdmins  = say.New("**For admins**", "**管理员命令**")
	privateOnly = say.New("That is for your eyes only, so ask me in a private chat.", "这些内容只给你本人看，请私聊我。")
)
