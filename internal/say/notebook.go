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

// A notebook's own prose. These are Markdown.
const (
	NotebookIntroduction  Phrase = "# A conversation with Deckhand, %s\n\nThis notebook holds the conversation, each step with the output that it gave, and the files and code needed to run it again. With Python 3.11 or later (%s has the very same library versions):\n\n%s\n\nOr choose **Run All** in Jupyter. Each run works in a new folder, `rerun`, beside the notebook.\n\n- **A model wrote this code, and here no sandbox surrounds it.** Read it before you run it.\n- Shell steps need bash. Reading a scan or a photo needs tesseract, and making a PDF may need Chromium. A step may call other programs, such as node, jq or rg."
	NotebookInputsIn      Phrase = "- The larger inputs came in %s. Keep that file beside the notebook."
	NotebookNotIncluded   Phrase = "- **Not included:** %s. Put your own copy beside the notebook, under that name."
	NotebookYou           Phrase = "## You"
	NotebookYouAnswered   Phrase = "### You answered"
	NotebookAsked         Phrase = "### Deckhand asked"
	NotebookOptions       Phrase = "Options: %s"
	NotebookRead          Phrase = "Read %s."
	NotebookFetched       Phrase = "Fetched %s."
	NotebookUsed          Phrase = "Used %s, which cannot be rerun. It gave:"
	NotebookStepFailed    Phrase = "### %s (failed)"
	NotebookStepCancelled Phrase = "### %s (cancelled)"
	NotebookStepCut       Phrase = "### %s (interrupted)"
	NotebookEndedWith     Phrase = "It ended with:"
	NotebookSent          Phrase = "Sent: %s"
	NotebookHandedTo      Phrase = "### Handed to the %s"
	NotebookReported      Phrase = "### The %s reported"
	NotebookResearched    Phrase = "### Researched: %s"
	NotebookMoreWorkers   Phrase = "*The steps of %d more researchers are left out.*"
	NotebookStillRunning  Phrase = "*A step was still running when this notebook was made, and is left out.*"
	NotebookUnfinished    Phrase = "*The task ended unfinished: %s.*"
)

// The comments in the code that a notebook adds. Each is one line of Python.
const (
	CommentSetUp       Phrase = "# Set-up: unpacks the inputs, Deckhand's reader and requirements.txt into a new folder."
	CommentStart       Phrase = "# Moves to the conversation's folder, applies the chart style and runs `from deckhand.prelude import *`."
	CommentNewSandbox  Phrase = "# The sandbox was restarted here. Files were kept; variables and running programs were lost."
	CommentNewPython   Phrase = "# Python was restarted here. Files were kept; variables were lost."
	CommentPartThatRan Phrase = "# What the step above did before it stopped, which later steps may rely on."
	CommentProcess     Phrase = "# %s a background program"
	CommentLeftRunning Phrase = "# any that a step left running"
)
