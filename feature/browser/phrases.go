package browser

import "deckhand/internal/say"

// The progress card and the task page. These are plain text.
var (
	agentTitle    = say.New("Browser", "浏览助手")
	agentNoun     = say.New("browser", "浏览助手")
	agentHandover = say.New("Browser: %s", "浏览助手：%s")
	stepBrowse    = say.New("Browsing", "浏览网页")
	noteState     = say.New("Now: %s", "当前：%s")
	noteProgress  = say.New("So far: %s", "进展：%s")
	noteObstacles = say.New("In the way: %s", "障碍：%s")
	noteNext      = say.New("Next: %s", "下一步：%s")
)

// The questions. These are Markdown, and what comes from a page is code, so that it cannot become a link or a mention.
var (
	askMayI     = say.New("May I do this on `%s`?\n`%s`", "可以在 `%s` 上执行这个操作吗？\n`%s`")
	askThisPage = say.New("this page", "当前页面")
	askPress    = say.New("press %s", "点击 %s")
	askAccept   = say.New("accept the dialog %s", "确认对话框 %s")
	askScript   = say.New("run a script that clicks or sends: %s", "运行会点击或发送内容的脚本：%s")
	askPassword = say.New("What is your password for `%s`? Send it alone, in this thread.", "你在 `%s` 的密码是什么？请在这里单独发送，不要附带其他文字。")
	skipButton  = say.New("Skip", "跳过")
)
