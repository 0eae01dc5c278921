package publish

import "deckhand/internal/say"

// Publishing, and the list of what is published. These are Markdown.
var (
	publishAsk      = say.New("Shall I publish this?", "要发布以下内容吗？")
	publishProposal = say.New(
		"- **What:** %s\n- **Who can open it:** anyone with the link\n- **Until:** %s",
		"- **内容：** %s\n- **谁能打开：** 任何拿到链接的人\n- **有效期至：** %s")
	publishPort   = say.New("the app on port %d of my computer, with all that it can read and do there", "我电脑上 %d 端口的应用，包括它在那里能读取和执行的一切")
	publishCloses = say.New("While it is published, my code can connect to no host that needs your leave.", "发布期间，我的代码无法连接任何需要你许可的主机。")
	publishFile   = say.New("a copy of the file %s (%s)", "文件 %s 的副本（%s）")
	publishFolder = say.New("a copy of the folder %s (%s): %s", "文件夹 %s 的副本（%s）：%s")
	publishDone   = say.New(
		"Published: <%s>\n\nIt works until %s. Send **published withdraw %d** to end it sooner.",
		"已发布：<%s>\n\n有效期至 %s。发送 **published withdraw %d** 可提前撤回。")

	publishClosesAPIs = say.New("My code cannot use the company's APIs and git hosts while it is published.", "发布期间，我的代码无法使用公司的 API 和 git 服务。")

	publishedHeading   = say.New("What you have published:", "你已发布的内容：")
	publishedNone      = say.New("You have nothing published here. Ask me for a site or an app, and a link to it.", "你在这里没有已发布的内容。可以让我做一个网站或应用，并给你链接。")
	publishedOff       = say.New("Publishing is not set up here. I can send a web page as one HTML file instead.", "这里没有开启发布功能。我可以把网页做成一个 HTML 文件发给你。")
	publishedHowTo     = say.New("**published withdraw** with a number ends one.", "发送 **published withdraw** 加编号可撤回一个链接。")
	publishedPort      = say.New("the app on port %d", "%d 端口的应用")
	publishedLine      = say.New("- **%d.** %s · <%s> · until %s", "- **%d.** %s · <%s> · 有效期至 %s")
	publishedStopped   = say.New("- **%d.** %s · stopped when my computer was shut down; ask me to publish it again", "- **%d.** %s · 已随我的电脑关闭而停止，可以让我重新发布")
	publishedNoSuch    = say.New("You have no link with that number here. Send **published** to see them.", "你在这里没有这个编号的链接。发送 **published** 查看。")
	publishedWithdrawn = say.New("Link %d is withdrawn.", "链接 %d 已撤回。")
)

// stepPublish is the line on a progress card.
var stepPublish = say.New("Publishing", "发布")

// What a visitor reads in place of published work. These are plain text.
var (
	previewGone    = say.New("There is nothing at this link. It may have expired or been withdrawn.", "这个链接下没有内容，可能已过期或被撤回。")
	previewStopped = say.New(
		"This app has stopped, because the computer that ran it was shut down. Whoever shared it can have it published again.",
		"运行这个应用的电脑已关闭，应用已停止。分享者可以重新发布它。")
	previewSilent   = say.New("This app is not answering. It may be restarting, so try again in a moment.", "这个应用没有响应，可能正在重启，请稍后再试。")
	previewBusy     = say.New("Too many connections are open. Try again in a moment.", "连接过多，请稍后再试。")
	previewForeign  = say.New("Other sites cannot use this link. Open it directly.", "其他网站不能使用这个链接，请直接打开。")
	previewNoFile   = say.New("This site has no such page.", "这个网站没有该页面。")
	previewReadOnly = say.New("This site can only be read.", "这个网站只能浏览。")
	previewBroken   = say.New("This site cannot be read just now.", "暂时无法读取这个网站。")
)

// What each command does, in plain text, for help and for a platform's menu.
var doesPublished = say.New("lists the links that I have published for you", "列出我为你发布的链接")
