package say

import "maps"

var chinese = translation{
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
