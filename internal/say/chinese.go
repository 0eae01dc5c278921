package say

import "maps"

var chinese = translation{
	commands: map[string]string{
		"停": "stop", "停止": "stop", "停下": "stop", "停一下": "stop", "取消": "stop", "别做了": "stop", "算了": "stop",
		"停下来": "stop", "停下來": "stop", "请停止": "stop", "請停止": "stop", "別做了": "stop",
		"帮助": "help", "幫助": "help", "新对话": "new", "新對話": "new", "状态": "status", "狀態": "status", "文件": "files", "笔记本": "notebook",
		"记忆": "memory", "記憶": "memory", "定时任务": "schedules", "已发布": "published", "用量": "usage", "重置": "reset", "忘记我": "forget", "用户": "users",
	},
	yes: []string{"是", "是的", "好", "好的", "可以", "确认", "確認", "同意", "批准", "确定", "確定", "行", "好啊", "可以的", "没问题", "沒問題"},
	no:  []string{"不", "否", "不要", "不用", "不用了", "不行", "不同意", "拒绝", "拒絕", "暂不", "暫不", "先不", "先不要", "先不用"},
	phrases: merged(
		chineseCore,
		chineseDelivery,
		chineseBrowser,
		chineseResearch,
		chineseNotebook,
		chineseFormatting,
		chineseMCP,
		chinesePage,
		chineseTeam,
		chineseSlack,
		chineseTelegram,
		chineseSchedules,
		chinesePublish,
	),
}

func merged(parts ...map[Phrase]Phrase) map[Phrase]Phrase {
	whole := map[Phrase]Phrase{}
	for _, part := range parts {
		maps.Copy(whole, part)
	}
	return whole
}
