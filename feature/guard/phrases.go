package guard

import (
	"strings"

	"deckhand/internal/say"
)

// maxShown is how many addresses or hosts a question lists.
const maxShown = 10

// The questions. These are Markdown.
var (
	askAddress = say.New(
		"May I open this address? It is not from you, a search or a page, and the site will see all of it.\n\n%s",
		"可以打开这个网址吗？它不是来自你、搜索结果或网页，该网站会看到它的全部内容。\n\n%s")
	askAddresses = say.New(
		"May I open these addresses? They are not from you, a search or a page, and each site will see all of its address.\n\n%s",
		"可以打开这些网址吗？它们不是来自你、搜索结果或网页，各网站会看到各自网址的全部内容。\n\n%s")
	askFurther = say.New(
		"May I go on to this address? I have followed many links in this task, and a site can learn something from which ones I choose.\n\n%s",
		"可以继续打开这个网址吗？本次任务中我已经打开了很多链接，网站可以从我的选择中得知一些信息。\n\n%s")
	moreInFile = say.New("There are %d in all, which the file lists.", "共有 %d 个，全部列在文件中。")
	widerMeans = say.New("Allowing the site lets me send anything to %s until this task ends.", "允许该网站，即表示在本次任务结束前，我可以向 %s 发送任何内容。")
	askHosts   = say.New(
		"May my code connect to %s until this task ends? It could send your files there.",
		"在本次任务结束前，可以让我的代码连接 %s 吗？它有可能把你的文件发送到那里。")
	askInput = say.New(
		"May I type and upload on %s until this task ends? The site gets all that I enter, which could include what is in your files.",
		"在本次任务结束前，可以让我在 %s 上输入和上传吗？该网站会得到我输入的一切，其中可能包含你文件里的内容。")
	askClicks = say.New(
		"I have clicked %d times in this task. May I go on clicking on %s, and also type there, until this task ends? Clicks can spell out what is in your files.",
		"本次任务中我已经点击了 %d 次。在任务结束前，可以继续在 %s 上点击并输入吗？点击也能拼出你文件里的内容。")
	askScript = say.New(
		"May I run my own scripts on %s until this task ends? A script can act as you there, and send what I have read to any site.",
		"在本次任务结束前，可以让我在 %s 上运行自己的脚本吗？脚本可以在那里以你的身份操作，并把我读到的内容发送到任何网站。")
	eachRunOpens = say.New("Each run may open, without asking:\n\n%s", "每次运行都可以不经询问打开：\n\n%s")
	eachRunSends = say.New("Each run may send anything to %s without asking, your files included.", "每次运行都可以不经询问向 %s 发送任何内容，包括你的文件。")

	allowButton     = say.New("Allow", "允许")
	allowSiteButton = say.New("Allow the site for this task", "本次任务允许该网站")
	refuseButton    = say.New("Refuse", "拒绝")
)

// For whoever runs a task with nobody to answer. These are plain text.
var (
	toList    = say.New("To allow it, add %s to DECKHAND_EGRESS_ALLOW.", "如需允许，请把 %s 加入 DECKHAND_EGRESS_ALLOW。")
	toUnguard = say.New("To allow it, answer on standard input, or set DECKHAND_EGRESS=public.", "如需允许，请通过标准输入回答，或设置 DECKHAND_EGRESS=public。")
)

// code sets names or addresses as code, which no platform makes a link of. None of them has a backtick or a line break.
func code(texts ...string) string { return "`" + strings.Join(texts, "`, `") + "`" }

func bullets(texts []string) string { return "- `" + strings.Join(texts, "`\n- `") + "`" }
