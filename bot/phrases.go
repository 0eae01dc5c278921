package bot

import (
	"deckhand/internal/say"
)

// Commands and their replies. These are Markdown.
var (
	nothingRunning  = say.New("Nothing is running.", "现在没有正在运行的任务。")
	newConversation = say.New("Your next message starts a new conversation. Your files are kept.", "你的下一条消息将开始新对话。文件都会保留。")
	logDamaged      = say.New(
		"My record of this conversation is damaged, so I am starting a new one, and any task in it has ended. Your files are kept.",
		"这次对话的记录已损坏，其中的任务已结束，我会开始新对话。文件都会保留。")
	sandboxesBusy = say.New("Every sandbox is in use just now, so I can't look at your files. Try again shortly.", "所有沙箱都在使用中，暂时看不了你的文件。请稍后再试。")
	sandboxDown   = say.New(
		"I can't reach your sandbox just now. Try again shortly, and if it goes on, tell whoever runs this bot.",
		"暂时连不上你的沙箱。请稍后再试；如果一直这样，请联系管理员。")

	noFiles        = say.New("There are no files yet. Send me one, or ask me to make one.", "还没有文件。可以发一个给我，或者让我做一个。")
	filesHere      = say.New("Files in this conversation:", "本次对话的文件：")
	filesElsewhere = say.New("Files from your earlier conversations:", "以前对话的文件：")
	fileLine       = say.New("- %s (%s)", "- %s（%s）")
	moreFiles      = say.New("…and more. Ask me to list them.", "……还有更多，可以让我列出来。")

	statusIdle       = say.New("- **Task:** none running", "- **任务**：无")
	statusWorking    = say.New("- **Task:** working, for %s", "- **任务**：进行中，已用时 %s")
	statusWaiting    = say.New("- **Task:** waiting for your answer", "- **任务**：等你回答")
	statusOthers     = say.New("- **In other threads here:** %s", "- **其他消息列**：%s")
	statusSandboxOff = say.New("- **Sandbox:** not running; it starts when needed, with your files", "- **沙箱**：未运行；需要时会自动启动，文件都在")
	statusSandboxOn  = say.New("- **Sandbox:** in use", "- **沙箱**：使用中")
	statusSandboxDue = say.New("- **Sandbox:** idle, and put away in %s; your files are kept", "- **沙箱**：空闲，%s后回收；文件会保留")
	statusSealed     = say.New("- **Container for websites:** running, apart from your files", "- **访问网站用的容器**：运行中，与你的文件隔离")
	statusModel      = say.New("- **Model:** %s, %s tokens today", "- **模型**：%s，今天已用 %s token")
	statusUnhealthy  = say.New("- **Connection:** trouble receiving from %s, for %s", "- **连接**：接收 %s 的消息时出现问题，已持续 %s")
)

// What is said about a message or a conversation. These are Markdown.
var (
	nothingToGoOn = say.New("What would you like me to do? Send **help** to see what I can.", "你想让我做什么？发送 **help** 看看我能做什么。")
	workFailed    = say.New(
		"I can't go on with that, through a fault on my side. Your files are kept. Ask again in full, and if it goes on, tell whoever runs this bot.",
		"我这边出了问题，这件事做不下去了。文件都会保留。请完整地再说一次；如果一直这样，请联系管理员。")
	afterBackup = say.New("A backup is reading your files. I'll do that as soon as it has them.", "正在备份你的文件，备份读完后我就执行。")
	renewed     = say.New(
		"Our conversation dates from %s, so I am starting a fresh one. I remember our last few exchanges, and your files are kept, in **%s**.",
		"我们的对话始于 %s，所以我另开了一个新对话。最近几轮交流我还记得，你的文件保留在 **%s** 里。")
)

// What each command does, in plain text, for help and for a platform's menu.
var (
	doesStop   = say.New("ends the task that is running", "停止正在运行的任务")
	doesNew    = say.New("starts a fresh conversation", "开始新对话")
	doesStatus = say.New("shows what I am doing", "查看我正在做什么")
	doesFiles  = say.New("lists this conversation's files", "列出本次对话的文件")
	doesUsage  = say.New("shows the tokens you have used", "查看你的 token 用量")
	doesReset  = say.New("replaces my computer and keeps your files", "换一台新电脑，文件保留")
	doesForget = say.New("erases all that I have of yours", "清除你的全部数据")
	doesHelp   = say.New("shows what I can do", "查看我能做什么")
)

// The forget command. These are Markdown, but for the buttons.
var (
	helpForget  = say.New("- **forget** with a person erases a leaver", "- **forget** 加上某人，清除离职者的数据")
	eraseButton = say.New("Erase everything", "全部清除")
	keepButton  = say.New("Keep it", "保留")
	forgetAsk   = say.New(
		"This erases, for good, your %s, in every chat. Messages that are already in the chat app stay there. So does the operator's record of when you used me and with which systems, which has none of the content.",
		"这会永久清除你在所有聊天中的%s。聊天软件里已有的消息不会被删除。管理员的审计记录（何时使用、访问了哪些系统，不含任何内容）也会保留。")
	forgetAskOther      = say.New("This erases, for good, the %s of %s, and shuts them out.", "这会永久清除 %[2]s 的%[1]s，并禁止其继续使用。")
	erasedFirst         = say.New("files, sandboxes", "文件、沙箱")
	erasedConversations = say.New("conversations", "对话")
	listComma           = say.New("%s, %s", "%s、%s")
	listAnd             = say.New("%s and %s", "%s和%s")
	forgotten           = say.New("All of it is erased.", "已全部清除。")
	forgetKept          = say.New("Nothing was erased.", "没有清除任何内容。")
	forgetFailed        = say.New(
		"I couldn't erase all of it. Try again shortly, and if it goes on, tell whoever runs this bot.",
		"没能全部清除。请稍后再试；如果一直这样，请联系管理员。")
)

// The usage command. These are Markdown.
var (
	helpTopUp  = say.New("- **usage add** with a person and a number tops them up for today", "- **usage add** 加上某人和数量，为其追加今天的额度")
	usageToday = say.New("- **Today:** %s", "- **今天**：%s")
	usageMonth = say.New("- **Last 30 days:** %s", "- **最近 30 天**：%s")
	usageLeft  = say.New(
		"- **Left today:** %s of %s, until midnight UTC. Cached tokens count a tenth.",
		"- **今日剩余**：%s（共 %s），UTC 零点重置。命中缓存的 token 按十分之一计。")
	usageYours     = say.New("**Your usage**", "**你的用量**")
	usageEveryones = say.New("**Everyone together**", "**所有人合计**")
	usagePerson    = say.New("- %s: %s today; in 30 days, %s", "- %s：今天 %s；最近 30 天 %s")
	usageHowTo     = say.New("To top someone up for today: **usage add telegram:42 5m**.", "为某人追加今天的额度：**usage add telegram:42 5m**。")
	toppedUp       = say.New("%s has %s more tokens today.", "已为 %s 追加 %s token，今天有效。")
	toppedUpForYou = say.New(
		"An admin has given you %s more tokens for today. Say **continue** if I had to stop.",
		"管理员为你追加了 %s token，今天有效。如果任务中断了，说一声 **继续** 就行。")
)
