package say

import "deckhand/store"

// Commands and their replies. These are Markdown.
const (
	UnknownCommand Phrase = "I have no command %s. Send **help** to see the ones I have."

	NothingToStop     Phrase = "Nothing is running."
	StoppedOthers     Phrase = "Stopping %s in this chat."
	NewConversation   Phrase = "Your next message starts a new conversation. Your files are kept."
	ResetDone         Phrase = "Your sandbox has been reset. Your files are kept; running programs and Python variables are gone."
	PasswordElsewhere Phrase = "I am waiting for a password in another thread, so I have not kept this message. If it was the password, send it there. If not, send it again."
	PasswordSpoken    Phrase = "I am waiting for a password, so I have not listened to that voice note. Please type it."
	LogDamaged        Phrase = "My record of this conversation is damaged, so I am starting a new one, and any task in it has ended. Your files are kept."
	SandboxesBusy     Phrase = "Every sandbox is in use just now, so I can't look at your files. Try again shortly."
	SandboxDown       Phrase = "I can't reach your sandbox just now. Try again shortly, and if it goes on, tell whoever runs this bot."

	NoFiles        Phrase = "There are no files yet. Send me one, or ask me to make one."
	FilesHere      Phrase = "Files in this conversation:"
	FilesElsewhere Phrase = "Files from your earlier conversations:"
	FileLine       Phrase = "- %s (%s)"
	MoreFiles      Phrase = "…and more. Ask me to list them."

	StatusIdle       Phrase = "- **Task:** none running"
	StatusWorking    Phrase = "- **Task:** working, for %s"
	StatusWaiting    Phrase = "- **Task:** waiting for your answer"
	StatusOthers     Phrase = "- **In other threads here:** %s"
	StatusSandboxOff Phrase = "- **Sandbox:** not running; it starts when needed, with your files"
	StatusSandboxOn  Phrase = "- **Sandbox:** in use"
	StatusSandboxDue Phrase = "- **Sandbox:** idle, and put away in %s; your files are kept"
	StatusModel      Phrase = "- **Model:** %s, %s tokens today"
	StatusUnhealthy  Phrase = "- **Connection:** trouble receiving from %s, for %s"
)

// Files that did not get through. These are Markdown.
const (
	UploadFailed   Phrase = "I couldn't get **%s**. %s"
	UploadTooLarge Phrase = "It is over the %s that I take. Compress or split it."
	MessageMetBug  Phrase = "I couldn't read that message because of a bug of mine, which is in the log for an admin to report. Please send it in another form, such as plain text or a file."
	UploadBroke    Phrase = "The download kept failing. Please send it again."
	UploadStopped  Phrase = "The task was stopped first."
	UploadWarning  Phrase = "About **%s**: %s"
	FolderOf       Phrase = "%s (%d files)"
	FolderOfMore   Phrase = "%s (%d files or more)"
	WholeAttached  Phrase = "The whole answer is in **%s**."
	Withheld       Phrase = "The model's provider refused some of what I had read, so I went on without it."
	SendRefused    Phrase = "I couldn't send **%s**. %s"
)

// Undelivered says why the named files did not come with an answer.
var Undelivered = map[store.FileProblem]Phrase{
	store.FileMissing:    "Not attached, because no such file was made: %s.",
	store.FileEmpty:      "Not attached, because there is nothing in it: %s.",
	store.FileTooLarge:   "Too large for this chat, even zipped: %s. Ask me to split it.",
	store.FileTooMany:    "Too many to attach at once: %s. Ask me for a zip.",
	store.FileCut:        "Not attached, because the workspace was full and it was cut short: %s.",
	store.FileUnreadable: "I couldn't get this out of the sandbox: %s. Ask me to send it again.",
}

// Ending is the plain reason for each way of ending without a full answer.
var Ending = map[store.Outcome]Phrase{
	store.Stopped:       "Stopped.",
	store.Unanswered:    "A scheduled task is due, so I have stopped waiting for an answer to my question. Tell me when you want to go on with that.",
	store.StepLimit:     "I reached my step limit before finishing. Say **continue** and I'll go on.",
	store.OverBudget:    "You have used up today's budget of tokens, which starts afresh at midnight UTC. Nothing is lost: say **continue** then, or ask an admin to top you up or to raise `DECKHAND_DAILY_TOKENS`.",
	store.AllSpent:      "Everyone together has used up today's budget of tokens, which starts afresh at midnight UTC. Nothing is lost: say **continue** then.",
	store.Stuck:         "I kept repeating a step that fails, so I have given up. Try putting it another way, or tell me what else to try.",
	store.Crashed:       "I was restarted three times at the same point in this task, so I have given it up. Try asking for a smaller piece of it.",
	store.ModelSilent:   "The model kept giving empty replies, so I have no answer. Try putting it another way.",
	store.CallsAsText:   "The model kept writing its tool calls as text, so none was run. Whoever runs the bot needs to turn on tool calling at the model's server, or to choose another model.",
	store.ModelDown:     "I couldn't get a reply from the model, after several tries. Nothing is lost: say **continue** in a little while.",
	store.ModelBadKey:   "The model's provider refused this bot's API key. Whoever runs the bot needs to check `OPENAI_API_KEY`.",
	store.ModelNoQuota:  "This bot's account with the model's provider is out of credit. Whoever runs the bot needs to top it up.",
	store.ModelUnknown:  "The provider doesn't have the model that this bot asks for. Whoever runs the bot needs to check `DECKHAND_MODEL` and `OPENAI_BASE_URL`.",
	store.ModelRefused:  "The model's provider refused the request; the bot's log says why. Send **new** to try in a fresh conversation.",
	store.ModelFiltered: "The provider's content filter refused this, so I have no answer. I have set it aside: try putting it another way.",
	store.ContextFull:   "Even summarised, this is too long for the model. Whoever runs the bot needs to give it a window of at least 8,000 tokens.",
}

// The progress card and its buttons. These are plain text.
const (
	CardWorking   Phrase = "Working"
	CardQueued    Phrase = "Waiting for a free sandbox"
	CardWaiting   Phrase = "Waiting for your answer"
	CardDone      Phrase = "Done"
	CardStopped   Phrase = "Stopped"
	CardFailed    Phrase = "Not finished"
	CardSummary   Phrase = "%s · %s"
	CardEarlier   Phrase = "%s before these"
	StopButton    Phrase = "Stop"
	PressStale    Phrase = "That button no longer does anything."
	PressNotYours Phrase = "Only the person who asked, or an admin, can use this button."

	StepPython     Phrase = "Running Python"
	StepPythonPlot Phrase = "Drawing a chart"
	StepShell      Phrase = "Running %s"
	StepProcess    Phrase = "Checking on a background program"
	StepKill       Phrase = "Stopping a background program"
	StepRead       Phrase = "Reading %s"
	StepWrite      Phrase = "Writing %s"
	StepEdit       Phrase = "Editing %s"
	StepSend       Phrase = "Sending %s"
	StepRemember   Phrase = "Remembering"
	StepSchedule   Phrase = "Setting up a schedule"
	StepAsk        Phrase = "Asking you a question"
	StepSearch     Phrase = "Searching for %s"
	StepPage       Phrase = "a page"
	StepBrowse     Phrase = "Browsing"
	StepOther      Phrase = "Using %s"
	StepDelegated  Phrase = "↳ %s"

	NoteState     Phrase = "Now: %s"
	NoteProgress  Phrase = "So far: %s"
	NoteObstacles Phrase = "In the way: %s"
	NoteNext      Phrase = "Next: %s"
)

// Lengths of time.
const (
	Seconds        Phrase = "%ds"
	MinutesSeconds Phrase = "%dm %02ds"
	HoursMinutes   Phrase = "%dh %02dm"
)

// For a kind of sub-agent that is no longer set up.
const (
	SubAgentTitle Phrase = "Sub-agent"
	SubAgentNoun  Phrase = "sub-agent"
)

// ApproveForTaskButton is a yes that lasts.
const ApproveForTaskButton Phrase = "Approve for this task"

// How each kind of sub-agent is named within a sentence, and given a goal.
const (
	CoderNoun          Phrase = "coder"
	BrowserNoun        Phrase = "browser"
	ResearcherNoun     Phrase = "researcher"
	CoderHandover      Phrase = "Coder: %s"
	BrowserHandover    Phrase = "Browser: %s"
	ResearcherHandover Phrase = "Researcher: %s"
)

// The nouns.
var (
	Steps  = Noun{"%d step", "%d steps"}
	Tasks  = Noun{"%d task", "%d tasks"}
	Others = Noun{"%d other", "%d others"}
)
