package say

import "maps"

var chinese = translation{
	commands: map[string]string{
		"停": "stop", "停止": "stop", "停下": "stop", "停一下": "stop", "取消": "stop", "别做了": "stop", "算了": "stop",
		"帮助": "help", "幫助": "help", "新对话": "new", "新對話": "new", "状态": "status", "狀態": "status", "文件": "files", "笔记本": "notebook",
		"记忆": "memory", "記憶": "memory", "定时任务": "schedules", "用量": "usage", "重置": "reset", "忘记我": "forget", "用户": "users",
	},
	yes: []string{"是", "是的", "好", "好的", "可以", "确认", "確認", "同意", "批准", "继续"},
	phrases: merged(
		chineseCore,
		chineseTeam,
		chineseSlack,
		chineseTelegram,
		chineseSchedules,
	),
}

func merged(parts ...map[Phrase]Phrase) map[Phrase]Phrase {
	whole := map[Phrase]Phrase{}
	for _, part := range parts {
		maps.Copy(whole, part)
	}
	return whole
}
