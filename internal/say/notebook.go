package say

// The notebook command. These are Markdown.
const (
	NotebookEmpty   Phrase = "There is nothing to put in a notebook yet. Send me a file or give me a task, then send **notebook** in the same conversation."
	NotebookReady   Phrase = "Here is this conversation as a Jupyter notebook. To rerun it, `pip install -r requirements.txt`, open it and choose Run All."
	NotebookArchive Phrase = "Your larger files are in **%s**. Keep that beside the notebook."
	NotebookLeftOut Phrase = "Left out, as too large for this chat or no longer kept: %s. Put your own copy beside the notebook, under that name."
	NotebookTooBig  Phrase = "This conversation's notebook is over the %s that this chat takes."
	NotebookFailed  Phrase = "I couldn't make the notebook. Try again shortly, and if it goes on, tell whoever runs this bot."
)
