package code

import (
	"deckhand/internal/say"
)

// The progress card. These are plain text.
var (
	stepPython     = say.New("Running Python", "运行 Python")
	stepPythonPlot = say.New("Drawing a chart", "绘制图表")
	stepShell      = say.New("Running %s", "运行 %s")
	stepProcess    = say.New("Checking on a background program", "查看后台程序")
	stepKill       = say.New("Stopping a background program", "停止后台程序")
	stepRead       = say.New("Reading %s", "读取 %s")
	stepWrite      = say.New("Writing %s", "写入 %s")
	stepEdit       = say.New("Editing %s", "编辑 %s")
)

// How the sub-agent is named within a sentence, and given a goal.
var (
	coderNoun     = say.New("coder", "编程助手")
	coderHandover = say.New("Coder: %s", "编程助手：%s")
)

// A notebook's own prose. These are Markdown.
var notebookRead = say.New("Read %s.", "读取了 %s。")

// The comments in the code that a notebook adds. Each is one line of Python.
var commentProcess = say.New("# %s a background program", "# 对后台程序的操作：%s")

// The task page.
var pageCoder = say.New("Coder", "编程助手")
