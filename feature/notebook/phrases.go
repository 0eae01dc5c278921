package notebook

import (
	"deckhand/internal/say"
)

// The notebook command. These are Markdown.
var (
	notebookEmpty = say.New(
		"There is nothing to put in a notebook yet. Send me a file or give me a task, then send **notebook** in the same conversation.",
		"还没有可以放进笔记本的内容。先发给我一个文件或任务，再在同一个对话里发送 **notebook**。")
	notebookReady = say.New(
		"Here is this conversation as a Jupyter notebook. To rerun it, `pip install -r requirements.txt`, open it and choose Run All.",
		"这是本次对话的 Jupyter 笔记本。要重新运行，请先执行 `pip install -r requirements.txt`，再打开它并选择 Run All。")
	notebookArchive = say.New("Your larger files are in **%s**. Keep that beside the notebook.", "较大的文件在 **%s** 里，请把它放在笔记本旁边。")
	notebookLeftOut = say.New(
		"Left out, as too large for this chat or no longer kept: %s. Put your own copy beside the notebook, under that name.",
		"以下文件太大或已不再保留，未包含在内：%s。请把你自己的副本以同样的文件名放在笔记本旁边。")
	notebookTooBig = say.New("This conversation's notebook is over the %s that this chat takes.", "本次对话的笔记本超过了这里 %s 的文件上限。")
	notebookFailed = say.New(
		"I couldn't make the notebook. Try again shortly, and if it goes on, tell whoever runs this bot.",
		"没能生成笔记本。请稍后再试；如果一直这样，请联系管理员。")
)

// A notebook's own prose. These are Markdown.
var (
	notebookIntroduction = say.New(
		"# A conversation with Deckhand, %s\n\nThis notebook holds the conversation, each step with the output that it gave, and the files and code needed to run it again. With Python 3.11 or later (%s has the very same library versions):\n\n%s\n\nOr choose **Run All** in Jupyter. Each run works in a new folder, `rerun`, beside the notebook.\n\n- **A model wrote this code, and here no sandbox surrounds it.** Read it before you run it.\n- Shell steps need bash. Reading a scan or a photo needs tesseract, and making a PDF may need Chromium. A step may call other programs, such as node, jq or rg.",
		"# 与 Deckhand 的对话，%s\n\n这个笔记本包含对话内容、每个步骤及其输出，以及重新运行所需的文件和代码。请使用 Python 3.11 或更高版本（%s 的库版本完全一致）：\n\n%s\n\n也可以在 Jupyter 中选择 **Run All**。每次运行都在笔记本旁边的新文件夹 `rerun` 中进行。\n\n- **这些代码由模型编写，在这里运行时没有沙箱保护。** 请先阅读再运行。\n- Shell 步骤需要 bash。识别扫描件或照片需要 tesseract，生成 PDF 可能需要 Chromium。有的步骤还会调用 node、jq、rg 等程序。")
	notebookInputsIn      = say.New("- The larger inputs came in %s. Keep that file beside the notebook.", "- 较大的输入文件在 %s 中，请把它放在笔记本旁边。")
	notebookNotIncluded   = say.New("- **Not included:** %s. Put your own copy beside the notebook, under that name.", "- **未包含**：%s。请把你自己的副本以同样的文件名放在笔记本旁边。")
	notebookYou           = say.New("## You", "## 你")
	notebookYouAnswered   = say.New("### You answered", "### 你的回答")
	notebookAsked         = say.New("### Deckhand asked", "### Deckhand 的提问")
	notebookOptions       = say.New("Options: %s", "选项：%s")
	notebookUsed          = say.New("Used %s, which cannot be rerun. It gave:", "使用了 %s，这一步无法重新运行。当时的结果：")
	notebookStepFailed    = say.New("### %s (failed)", "### %s（失败）")
	notebookStepCancelled = say.New("### %s (cancelled)", "### %s（已取消）")
	notebookStepCut       = say.New("### %s (interrupted)", "### %s（已中断）")
	notebookEndedWith     = say.New("It ended with:", "结束时的输出：")
	notebookSent          = say.New("Sent: %s", "已发送：%s")
	notebookHandedTo      = say.New("### Handed to the %s", "### 交给%s")
	notebookReported      = say.New("### The %s reported", "### %s的汇报")
	notebookResearched    = say.New("### Researched: %s", "### 调研：%s")
	notebookMoreWorkers   = say.New("*The steps of %d more researchers are left out.*", "*另有 %d 个调研助手的步骤未列出。*")
	notebookStillRunning  = say.New("*A step was still running when this notebook was made, and is left out.*", "*生成笔记本时有一个步骤仍在运行，未包含在内。*")
	notebookConnection    = say.New(
		"**The next cell will not rerun as it is:** its `deckhand.internal` address works only inside Deckhand. Put in the real one, and your own sign-in. Any write that it makes then happens again, with no question.",
		"**下一个单元格无法直接重新运行**：其中的 `deckhand.internal` 地址只在 Deckhand 内有效。请换成真实地址和你自己的登录信息。届时其中的写入操作会再次执行，且不会询问。")
	notebookUnfinished = say.New("*The task ended unfinished: %s.*", "*任务未完成就结束了：%s。*")
)

// The comments in the code that a notebook adds. Each is one line of Python.
var (
	commentSetUp = say.New(
		"# Set-up: unpacks the inputs, Deckhand's reader and requirements.txt into a new folder.",
		"# 准备：把输入文件、Deckhand 的读取器和 requirements.txt 解压到一个新文件夹。")
	commentStart = say.New(
		"# Moves to the conversation's folder, applies the chart style and runs `from deckhand.prelude import *`.",
		"# 进入本次对话的文件夹，应用图表样式，并运行 `from deckhand.prelude import *`。")
	commentNewSandbox = say.New(
		"# The sandbox was restarted here. Files were kept; variables and running programs were lost.",
		"# 沙箱在这里重启过。文件都还在，变量和运行中的程序已丢失。")
	commentNewPython   = say.New("# Python was restarted here. Files were kept; variables were lost.", "# Python 在这里重启过。文件都还在，变量已丢失。")
	commentPartThatRan = say.New("# What the step above did before it stopped, which later steps may rely on.", "# 上面这一步在中止前已执行的部分，后面的步骤可能依赖它。")
	commentLeftRunning = say.New("# any that a step left running", "# 停止各步骤留下的、仍在运行的程序")
)

// What each command does, in plain text, for help and for a platform's menu.
var doesNotebook = say.New("sends this conversation as a Jupyter notebook", "把本次对话导出为 Jupyter 笔记本")
