package say

var chineseMCP = map[Phrase]Phrase{
	MCPApprove:  "可以执行这个调用吗？它可能会改动本对话之外的内容。",
	MCPAbridged: "**以上并非全部内容。** 这个调用太长，一条消息放不下，标有 … 的地方已截断。批准前请先阅读 **%s** 里的完整内容。",

	StepCall:  "调用 %[2]s 的 %[1]s",
	StepTools: "查看 %s 的工具",
}
