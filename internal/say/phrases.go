package say

// These are said by more than one package. They are plain text, and safe as Markdown.
var (
	CardWorking   = New("Working", "处理中")
	CardWaiting   = New("Waiting for your answer", "等你回答")
	CardDone      = New("Done", "已完成")
	CardStopped   = New("Stopped", "已停止")
	CardFailed    = New("Not finished", "未完成")
	PressStale    = New("That button no longer does anything.", "这个按钮已失效。")
	PressNotYours = New("Only the person who asked, or an admin, can use this button.", "只有发起任务的人或管理员才能使用这个按钮。")
	AdminsOnly    = New("Only an admin can do that.", "只有管理员才能这样做。")
	StepDelegated = Wordless("↳ %s")
)

var (
	Tasks  = Noun{One: New("%d task", "%d 个任务"), Many: New("%d tasks", "%d 个任务")}
	Others = Noun{One: New("%d other", "另外 %d 个"), Many: New("%d others", "另外 %d 个")}
)

// Buttons whose labels mean the same when typed, since [IsYes] or [IsNo] knows each.
var (
	NotNowButton  = New("Not now", "暂不")
	ApproveButton = New("Approve", "批准")
	YesButton     = New("Yes", "同意")
	NoButton      = New("No", "不同意")
)

// moment takes a weekday, a date, a time of day and a zone.
var moment = New("%s %s at %s (%s)", "%[2]s %[1]s %[3]s（%[4]s）")

// Weekdays is indexed by [time.Weekday].
var Weekdays = []Phrase{
	New("Sunday", "周日"), New("Monday", "周一"), New("Tuesday", "周二"),
	New("Wednesday", "周三"), New("Thursday", "周四"), New("Friday", "周五"),
	New("Saturday", "周六"),
}
