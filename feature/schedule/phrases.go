package schedule

import "deckhand/internal/say"

// The progress card. These are plain text.
var stepSchedule = say.New("Setting up a schedule", "设置定时任务")

// Setting up, running and listing schedules.
var (
	scheduleAsk      = say.New("Shall I set up this schedule?", "要设置这个定时任务吗？")
	scheduleProposal = say.New("- **Task:** %s\n- **When:** %s\n- **Next run:** %s", "- **任务**：%s\n- **时间**：%s\n- **下次运行**：%s")
	scheduleKeepZone = say.New("I'll keep %s as your time zone.", "我会把 %s 记为你的时区。")
	scheduleSet      = say.New(
		"Schedule %d is set. Next run: %s. Send **schedules** to list or cancel it.",
		"定时任务 %d 已设置。下次运行：%s。发送 **schedules** 可以查看或取消。")

	scheduleRuns        = say.New("⏰ **Scheduled task %d:** %s", "⏰ **定时任务 %d**：%s")
	scheduleKeepsGrants = say.New(
		"I now ask before data can leave for a site. The addresses, sites and hosts that you allow in this run, the schedule keeps for its later runs.",
		"现在，数据可能发往某个网站之前我会先询问。你在本次运行中允许的网址、网站和主机，该定时任务在以后的运行中会一直沿用。")
	schedulePaused = say.New(
		"I have paused schedule %d (%s), because %s. Send **schedules resume %d** to start it again.",
		"我已暂停定时任务 %d（%s），因为%s。发送 **schedules resume %d** 可以恢复。")
	pausedFailing     = say.New("its last three runs failed", "它连续三次运行失败")
	pausedFailed      = say.New("its run failed", "它运行失败了")
	pausedUnreachable = say.New("I cannot post where it was set up", "我无法在设置它的聊天里发消息")
	pausedShutOut     = say.New("you were not let in when it was due", "到点时你没有使用权限")

	schedulesHeading = say.New("Your schedules:", "你的定时任务：")
	schedulesHere    = say.New("Your schedules in this chat:", "你在这个聊天里的定时任务：")
	schedulesNone    = say.New(
		"You have no schedules here. To make one, say what and when: “Every Monday at 9, send me this report.”",
		"你在这里没有定时任务。告诉我做什么、什么时候做就能设置，例如：“每周一 9 点把这份报告发给我。”")
	schedulesHowTo = say.New(
		"**schedules cancel** with a number removes one, and **schedules resume** starts a paused one again.",
		"发送 **schedules cancel** 加编号可以取消，发送 **schedules resume** 加编号可以恢复已暂停的任务。")
	scheduleLine       = say.Wordless("- **%d.** %s · %s · %s")
	scheduleNext       = say.New("next run: %s", "下次运行：%s")
	scheduleRunning    = say.New("running now", "正在运行")
	scheduleMayReach   = say.New("%s · may reach %s", "%s · 可访问 %s")
	scheduleIsPaused   = say.New("paused, because %s", "已暂停，因为%s")
	scheduleElsewhere  = say.New("%s · posts in another chat", "%s · 发到另一个聊天")
	scheduleNoSuch     = say.New("You have no schedule with that number here. Send **schedules** to see them.", "你在这里没有这个编号的定时任务。发送 **schedules** 可以查看。")
	scheduleCancelled  = say.New("Schedule %d is cancelled.", "定时任务 %d 已取消。")
	scheduleResumed    = say.New("Schedule %d runs again. Next run: %s.", "定时任务 %d 已恢复。下次运行：%s。")
	scheduleIsUnpaused = say.New("Schedule %d is not paused.", "定时任务 %d 没有暂停。")
)

// What each command does, in plain text, for help and for a platform's menu.
var doesSchedules = say.New("lists what I do for you at set times", "列出你的定时任务")

// What the bot says for this feature. These are Markdown.
var (
	erasedSchedules = say.New("schedules", "定时任务")
	gaveWay         = say.New(
		"A scheduled task is due, so I have stopped waiting for an answer to my question. Tell me when you want to go on with that.",
		"有定时任务到点了，所以我不再等刚才那个问题的回答。想继续时告诉我即可。")
)
