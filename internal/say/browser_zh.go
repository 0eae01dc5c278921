package say

var chineseBrowser = map[Phrase]Phrase{
	BrowserMayI:     "可以在 `%s` 上执行这个操作吗？\n`%s`",
	BrowserThisPage: "当前页面",
	BrowserPress:    "点击 %s",
	BrowserAccept:   "确认对话框 %s",
	BrowserScript:   "运行会点击或发送内容的脚本：%s",
	BrowserPassword: "你在 `%s` 的密码是什么？请在这里单独发送，不要附带其他文字。",

	YesButton:  "同意",
	NoButton:   "不同意",
	SkipButton: "跳过",
}
