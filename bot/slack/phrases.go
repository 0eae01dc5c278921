package slack

import (
	"deckhand/internal/say"
)

// What the Slack adapter says.
var (
	slackRefused      = say.New("Slack refused it (%s).", "Slack 拒绝了（%s）。")
	slackMissingScope = say.New("The Slack app lacks the %s scope. Ask an admin to add it and reinstall the app.", "Slack 应用缺少 %s 权限。请管理员添加后重新安装应用。")
	slackNotInChannel = say.New("I can't post in that channel. Invite me to it and try again.", "我无法在那个频道发言。请邀请我加入后再试。")
	slackNoUploads    = say.New(
		"This Slack workspace doesn't allow that upload (%s). Ask for the content as text or in another format.",
		"这个 Slack 工作区不允许这类上传（%s）。可以让我改用文字或其他格式。")
	slackEmptyFile  = say.New("Slack doesn't take empty files.", "Slack 不接受空文件。")
	slackFileHidden = say.New(
		"Slack wouldn't let me read it. Ask an admin to check that the app has the files:read scope, and to reinstall it.",
		"Slack 不让我读取它。请管理员确认应用有 files:read 权限，并重新安装。")
	slackFileGone     = say.New("Slack no longer has it. Please upload it again.", "Slack 上已经没有它了，请重新上传。")
	slackFileExternal = say.New(
		"It is kept outside Slack, where I can't sign in. Download it and upload the file itself.",
		"它存放在 Slack 之外，我无法登录那里。请下载后直接上传文件。")
	slackAppRun = say.New(
		"That makes over %d messages in a row sent through an app, which may be replying to me by itself, so I have stopped answering them. Type a message in Slack, or wait %d minutes, and send it again.",
		"已连续收到超过 %d 条通过应用发送的消息，可能是应用在自动回复我，所以我不再回答。请在 Slack 里直接输入一条消息，或等待 %d 分钟，然后重新发送。")
	slackChoice = say.Wordless("✓ %s")
)
