// Package code holds the tools that work on a sandbox, reach the person, and hand work to sub-agents.
package code

import "deckhand/agent"

// The tools, of which each kind of agent has some.
var (
	Python = agent.NewTool("python", "Run Python in a notebook that keeps its variables. The last expression is printed. "+
		"Already imported: pd, np, load_table, load_file, unpack, save_excel, save_csv, save_pdf, save_docx, save_pptx. "+
		"Installed: matplotlib, seaborn, scipy, scikit-learn, statsmodels, duckdb, pyarrow.", python)
	Shell     = agent.NewTool("shell", "Run a bash command.", shell)
	Process   = agent.NewTool("process", "Manage a background command.", process)
	ReadFile  = agent.NewTool("read_file", "Read a text file, document or spreadsheet, or look at an image.", readFile)
	WriteFile = agent.NewTool("write_file", "Create or replace a text file.", writeFile)
	EditFile  = agent.NewTool("edit_file", "Replace text that occurs once in a file.", editFile)
	SendFile  = agent.NewTool("send_file", "Send a file to the person now.", sendFile).ForPerson()
	Ask       = agent.NewTool("ask", "Ask the person a question and wait for the answer.", ask).ForPerson()
)
