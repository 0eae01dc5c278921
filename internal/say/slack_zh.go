package say

var chineseSlack = map[Phrase]Phrase{
	SlackRefused:      "Slack 拒绝了（%s）。",
	SlackMissingScope: "Slack 应用缺少 %s 权限。请管理员添加后重新安装应用。",
	SlackNotInChannel: "我无法在那个频道发言。请邀请我加入后再试。",
	SlackNoUploads:    "这个 Slack 工作区不允许这类上传（%s）。可以让我改用文字或其他格式。",
	SlackEmptyFile:    "Slack 不接受空文件。",
	SlackFileHidden:   "Slack 不让我读取它。请管理员确认应用有 files:read 权限，并重新安装。",
	SlackAppRun:       "已连续收到超过 %d 条通过应用发送的消息，可能是应用在自动回复我，所以我不再回答。请在 Slack 里直接输入一条消息，或等待 %d 分钟，然后重新发送。",
	SlackFileGone:     "Slack 上已经没有它了，请重新上传。",
	SlackFileExternal: "它存放在 Slack 之外，我无法登录那里。请下载后直接上传文件。",
}
