package say

var chinesePublish = map[Phrase]Phrase{
	PublishAsk:      "要发布以下内容吗？",
	PublishProposal: "- **内容：** %s\n- **谁能打开：** 任何拿到链接的人\n- **有效期至：** %s",
	PublishPort:     "我电脑上 %d 端口的应用，包括它在那里能读取和执行的一切",
	PublishFile:     "文件 %s 的副本（%s）",
	PublishFolder:   "文件夹 %s 的副本（%s）：%s",
	PublishDone:     "已发布：<%s>\n\n有效期至 %s。发送 **published withdraw %d** 可提前撤回。",

	PublishedHeading:   "你已发布的内容：",
	PublishedNone:      "你在这里没有已发布的内容。可以让我做一个网站或应用，并给你链接。",
	PublishedOff:       "这里没有开启发布功能。我可以把网页做成一个 HTML 文件发给你。",
	PublishedHowTo:     "发送 **published withdraw** 加编号可撤回一个链接。",
	PublishedPort:      "%d 端口的应用",
	PublishedLine:      "- **%d.** %s · <%s> · 有效期至 %s",
	PublishedStopped:   "- **%d.** %s · 已随我的电脑关闭而停止，可以让我重新发布",
	PublishedNoSuch:    "你在这里没有这个编号的链接。发送 **published** 查看。",
	PublishedWithdrawn: "链接 %d 已撤回。",

	StepPublish: "发布",

	PreviewGone:     "这个链接下没有内容，可能已过期或被撤回。",
	PreviewStopped:  "运行这个应用的电脑已关闭，应用已停止。分享者可以重新发布它。",
	PreviewSilent:   "这个应用没有响应，可能正在重启，请稍后再试。",
	PreviewBusy:     "连接过多，请稍后再试。",
	PreviewForeign:  "其他网站不能使用这个链接，请直接打开。",
	PreviewNoFile:   "这个网站没有该页面。",
	PreviewReadOnly: "这个网站只能浏览。",
	PreviewBroken:   "暂时无法读取这个网站。",

	DoesPublished: "列出我为你发布的链接",
}
