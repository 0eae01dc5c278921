package attach

import (
	"deckhand/internal/say"
	"deckhand/store"
)

// tableAttached stands in an answer for a table of so many rows and columns. It is Markdown.
var tableAttached = say.New("The table (%d × %d) is in **%s**.", "表格（%d 行 × %d 列）见 **%s**。")

// gap names a file that a sub-agent did not hand back.
var gap = map[store.FileProblem]say.Phrase{
	store.FileMissing:    say.New("it names %q, but no such file exists", "提到了 %q，但没有这个文件"),
	store.FileEmpty:      say.New("%q could not be had (empty)", "没能取得 %q（内容为空）"),
	store.FileTooLarge:   say.New("%q could not be had (too large)", "没能取得 %q（文件太大）"),
	store.FileCut:        say.New("%q was cut short by a full workspace", "%q 因工作区已满而不完整"),
	store.FileTooMany:    say.New("%q could not be had (too many)", "没能取得 %q（文件太多）"),
	store.FileUnreadable: say.New("%q could not be had (unreadable)", "没能取得 %q（无法读取）"),
}

// What a sub-agent left undone.
var gapWithheld = say.New("the model's provider refused some of what it read", "模型服务商拒绝了它读到的部分内容")
