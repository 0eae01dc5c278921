package say

var chineseNotebook = map[Phrase]Phrase{
	NotebookEmpty:   "还没有可以放进笔记本的内容。先发给我一个文件或任务，再在同一个对话里发送 **notebook**。",
	NotebookReady:   "这是本次对话的 Jupyter 笔记本。要重新运行，请先执行 `pip install -r requirements.txt`，再打开它并选择 Run All。",
	NotebookArchive: "较大的文件在 **%s** 里，请把它放在笔记本旁边。",
	NotebookLeftOut: "以下文件太大或已不再保留，未包含在内：%s。请把你自己的副本以同样的文件名放在笔记本旁边。",
	NotebookTooBig:  "本次对话的笔记本超过了这里 %s 的文件上限。",
	NotebookFailed:  "没能生成笔记本。请稍后再试；如果一直这样，请联系管理员。",

	NotebookIntroduction: "# 与 Deckhand 的对话，%s\n\n这个笔记本包含对话内容、每个步骤及其输出，以及重新运行所需的文件和代码。请使用 Python 3.11 或更高版本（%s 的库版本完全一致）：\n\n%s\n\n也可以在 Jupyter 中选择 **Run All**。每次运行都在笔记本旁边的新文件夹 `rerun` 中进行。\n\n- **这些代码由模型编写，在这里运行时没有沙箱保护。** 请先阅读再运行。\n- Shell 步骤需要 bash。识别扫描件或照片需要 tesseract，生成 PDF 可能需要 Chromium。有的步骤还会调用 node、jq、rg 等程序。",
	NotebookInputsIn:     "- 较大的输入文件在 %s 中，请把它放在笔记本旁边。",
	NotebookNotIncluded:  "- **未包含**：%s。请把你自己的副本以同样的文件名放在笔记本旁边。",
	NotebookYou:          "## 你",
	NotebookYouAnswered:  "### 你的回答",
	NotebookAsked:        "### Deckhand 的提问",
	NotebookOptions:      "选项：%s",
	NotebookRead:         "读取了 %s。",
	NotebookFetched:      "获取了 %s。",
	NotebookUsed:         "使用了 %s，这一步无法重新运行。当时的结果：",
	NotebookEndedWith:    "结束时的输出：",
	NotebookSent:         "已发送：%s",
	NotebookHandedTo:     "### 交给 %s",
	NotebookReported:     "### %s 的汇报",
	NotebookResearched:   "### 调研：%s",
	NotebookMoreWorkers:  "*另有 %d 个调研助手的步骤未列出。*",
	NotebookStillRunning: "*生成笔记本时有一个步骤仍在运行，未包含在内。*",
	NotebookUnfinished:   "*任务未完成就结束了：%s。*",
}
