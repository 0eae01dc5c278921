package say

var chineseFormatting = map[Phrase]Phrase{
	TableAttached: "表格（%d 行 × %d 列）见 **%s**。",
}
