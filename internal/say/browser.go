package say

// The browser's questions. These are Markdown, and what comes from a page is code, so that it cannot become a link or a mention.
const (
	BrowserMayI     Phrase = "May I do this on `%s`?\n`%s`"
	BrowserThisPage Phrase = "this page"
	BrowserPress    Phrase = "press %s"
	BrowserAccept   Phrase = "accept the dialog %s"
	BrowserScript   Phrase = "run a script that clicks or sends: %s"
	BrowserPassword Phrase = "What is your password for `%s`? Send it alone, in this thread."
)

// Their buttons. [IsYes] must know the first.
const (
	YesButton  Phrase = "Yes"
	NoButton   Phrase = "No"
	SkipButton Phrase = "Skip"
)
