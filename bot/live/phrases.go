package live

import (
	"deckhand/internal/say"
)

// The task page.
var (
	pageTask       = say.New("Task", "任务")
	pagePlan       = say.New("Plan", "计划")
	pageSteps      = say.New("Steps", "步骤")
	pageFiles      = say.New("Files", "文件")
	pageAnswer     = say.New("Answer", "回答")
	pageYou        = say.New("You", "你")
	pageOutput     = say.New("Output", "输出")
	pagePicture    = say.New("Picture from step %d", "第 %d 步的图片")
	pageItems      = say.New("Every item", "全部条目")
	pageItem       = say.New("Item", "条目")
	pageFindings   = say.New("Findings", "调研结果")
	pageBack       = say.New("Back to the task", "返回任务")
	pageCut        = say.New("… %d characters left out …", "… 省略 %d 个字符 …")
	pageExpires    = say.New("Anyone who has this link can read the page until %s.", "在 %s 之前，拿到此链接的人都能查看本页。")
	pageOffline    = say.New("Reconnecting…", "正在重新连接…")
	pageReplay     = say.New("Replay", "回放")
	pagePause      = say.New("Pause", "暂停")
	pagePrevious   = say.New("Step back", "上一步")
	pageNext       = say.New("Step forward", "下一步")
	pageToDo       = say.New("waiting", "等待中")
	pageRunning    = say.New("running", "进行中")
	pageDone       = say.New("done", "已完成")
	pageUnverified = say.New("not found in the source", "未在来源中找到")
)

// What is shown in place of the page.
var (
	pageInvalid = say.New("This link does not lead to a task. Check that all of it was copied.", "此链接没有对应的任务，请检查是否复制完整。")
	pageExpired = say.New("This link has expired.", "此链接已过期。")
	pageGone    = say.New("This task is no longer kept.", "此任务已不再保留。")
	pageBroken  = say.New("This page cannot be shown just now. Try again in a moment.", "暂时无法显示此页面，请稍后再试。")
)

// A workbook's cells. These are plain text.
var (
	cellQuoteFound = say.New("found in the source", "已在来源中找到")
	rowFailed      = say.New("failed", "失败")
	rowNotDone     = say.New("not done", "未完成")
	rowDropped     = say.New("dropped", "已放弃")
)
