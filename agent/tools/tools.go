// Package tools holds the tools that work on the person's sandbox, and ask.
package tools

import "deckhand/agent"

// Lead returns the tools of the agent that talks to the person. Their order is
// part of every request's cached prefix.
func Lead() []agent.Tool {
	return []agent.Tool{
		agent.NewTool("python", "Run Python in a notebook that keeps its variables. The last expression is printed. "+
			"Already imported: pd, np, load_table, load_file, unpack, save_excel, save_csv, save_pdf, save_docx, save_pptx. "+
			"Installed: matplotlib, seaborn, scipy, scikit-learn, statsmodels, duckdb, pyarrow.", python),
		agent.NewTool("shell", "Run a bash command.", shell),
		agent.NewTool("process", "Manage a background command.", process),
		agent.NewTool("read_file", "Read a text file, document or spreadsheet, or look at an image.", readFile),
		agent.NewTool("write_file", "Create or replace a text file.", writeFile),
		agent.NewTool("edit_file", "Replace text that occurs once in a file.", editFile),
		agent.NewTool("send_file", "Send a file to the person now.", sendFile),
		agent.NewTool("ask", "Ask the person a question and wait for the answer.", ask),
	}
}
