package say

// The link to a task's page.
const (
	PageWatch      Phrase = "Watch live"
	PageOpen       Phrase = "See the work"
	PageLink       Phrase = "Here is the task's page. Anyone who has the link can read it: %s"
	PageNotYours   Phrase = "Only the person who asked can have the link."
	PageSent       Phrase = "I sent you the link in our private chat."
	PageCannotSend Phrase = "I couldn't write to you. Start a private chat with me, then press this again."
)

// The page itself.
const (
	PageTask       Phrase = "Task"
	PagePlan       Phrase = "Plan"
	PageSteps      Phrase = "Steps"
	PageFiles      Phrase = "Files"
	PageAnswer     Phrase = "Answer"
	PageYou        Phrase = "You"
	PageOutput     Phrase = "Output"
	PagePicture    Phrase = "Picture from step %d"
	PageResearch   Phrase = "Research"
	PageItems      Phrase = "Every item"
	PageItem       Phrase = "Item"
	PageFindings   Phrase = "Findings"
	PageBack       Phrase = "Back to the task"
	PageCut        Phrase = "… %d characters left out …"
	PageExpires    Phrase = "Anyone who has this link can read the page until %s."
	PageOffline    Phrase = "Reconnecting…"
	PageReplay     Phrase = "Replay"
	PagePause      Phrase = "Pause"
	PagePrevious   Phrase = "Step back"
	PageNext       Phrase = "Step forward"
	PageToDo       Phrase = "waiting"
	PageRunning    Phrase = "running"
	PageDone       Phrase = "done"
	PageCoder      Phrase = "Coder"
	PageBrowser    Phrase = "Browser"
	PageResearcher Phrase = "Researcher"
	StepSubmit     Phrase = "Handing in findings"
	PageUnverified Phrase = "not found in the source"
)

// What is shown in its place.
const (
	PageInvalid Phrase = "This link does not lead to a task. Check that all of it was copied."
	PageExpired Phrase = "This link has expired."
	PageGone    Phrase = "This task is no longer kept."
	PageBroken  Phrase = "This page cannot be shown just now. Try again in a moment."
)
