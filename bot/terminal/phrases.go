package terminal

import "deckhand/internal/say"

// The terminal's own text, all plain.
var (
	terminalWelcome = say.New(
		"Deckhand, on %s. /attach FILE adds a file, /help lists the commands, and /quit leaves.",
		"Deckhand，模型为 %s。/attach 文件名 添加文件，/help 查看命令，/quit 退出。")
	terminalSample       = say.New("To try it: /attach %s, and then ask for the total revenue and a chart by region.", "试一试：输入 /attach %s，然后让我算出总收入并按地区画图。")
	terminalContinuing   = say.New("This goes on from your last conversation; /new starts a fresh one.", "接着上次的对话继续；/new 开始新对话。")
	terminalStillWaiting = say.New("Its last question still waits for your answer; /stop drops that task.", "上次的问题还在等你回答；/stop 放弃那个任务。")
	terminalPlaceholder  = say.New("Ask for something", "想让我做什么？")
	terminalHidden       = say.New("What you type is not shown", "输入的内容不会显示")
	terminalThinking     = say.New("Thinking", "思考中")
	terminalStillWorking = say.New("Still working · %s", "仍在处理 · %s")
	terminalStopHint     = say.New("Esc stops", "按 Esc 停止")
	terminalAttachUsage  = say.New("Name the file: /attach FILE", "请指明文件：/attach 文件名")
	terminalAttached     = say.New("%s will go with your next message.", "%s 将随你的下一条消息发送。")
	terminalNoFile       = say.New("cannot attach %s: %s", "无法添加 %s：%s")
	terminalNotAFile     = say.New("it is not a regular file", "它不是普通文件")
	terminalSaved        = say.New("Saved %s", "已保存 %s")
	terminalChoose       = say.New("Type a number, or your own answer.", "请输入编号，或直接写下你的回答。")
	terminalTakenAsNo    = say.New("Nobody is there to answer, so that is a no. %s", "无人回答，按拒绝处理。%s")
	terminalNobody       = say.New("Nobody is here to answer, which rules that out. Do not ask again; go on without it.", "这里无人回答，所以这一步不能做。不要再问，请跳过它继续。")
	terminalNoAnswer     = say.New("the task needs an answer to that question, and there is no more input", "任务需要这个问题的回答，但已没有更多输入")
	terminalNotSaved     = say.New("a result file could not be saved", "有一个结果文件没能保存")
)
