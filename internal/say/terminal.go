package say

// The terminal's own text, all plain.
const (
	TerminalWelcome      Phrase = "Deckhand, on %s. /attach FILE adds a file, /help lists the commands, and /quit leaves."
	TerminalSample       Phrase = "To try it: /attach %s, and then ask for the total revenue and a chart by region."
	TerminalContinuing   Phrase = "This goes on from your last conversation; /new starts a fresh one."
	TerminalStillWaiting Phrase = "Its last question still waits for your answer; /stop drops that task."
	TerminalPlaceholder  Phrase = "Ask for something"
	TerminalThinking     Phrase = "Thinking"
	TerminalStopHint     Phrase = "Esc stops"
	TerminalAttachUsage  Phrase = "Name the file: /attach FILE"
	TerminalAttached     Phrase = "%s will go with your next message."
	TerminalNoFile       Phrase = "cannot attach %s: %s"
	TerminalNotAFile     Phrase = "it is not a regular file"
	TerminalSaved        Phrase = "Saved %s"
	TerminalChoose       Phrase = "Type a number, or your own answer."
	TerminalNoAnswer     Phrase = "the task needs an answer to that question, and there is no more input"
	TerminalNotSaved     Phrase = "a result file could not be saved"
)
