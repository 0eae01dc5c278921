package say

import "deckhand/store"

// What follows an answer that rests on research. These are Markdown.
const (
	QuotesFound    Phrase = "%d of %d quotes found in their sources."
	AboutFile      Phrase = "**%s**: %s"
	Parked         Phrase = "Parked, not yet researched: %d. %s Then say **continue**."
	ParkedForModel Phrase = "The model is not answering, so try later, or tell whoever runs this bot."
)

// ParkedCause says why a job halted, and what would let it go on.
var ParkedCause = map[store.Outcome]Phrase{
	store.OverBudget:   "Your tokens for today ran out, and start afresh at midnight UTC.",
	store.AllSpent:     "Everyone's tokens for today ran out, and start afresh at midnight UTC.",
	store.QuotaSpent:   "The search quota is spent, so wait for it to renew, or tell whoever runs this bot.",
	store.ModelNoQuota: "The account with the model's provider is out of credit, so tell whoever runs this bot.",
}

// Research on the progress card. These are plain text.
const (
	StepPlan     Phrase = "Planning"
	StepResearch Phrase = "Researching"
	StepResults  Phrase = "Reading the results"
	StepReport   Phrase = "Checking quotes and writing the report"
	JobProgress  Phrase = "%d of %d researched"
	NodeLine     Phrase = "%s %s: %s"
	PlanMore     Phrase = "…and %d more in the plan"
)

// PlanItem is a line of the checklist.
var PlanItem = map[string]Phrase{"todo": "☐ %s", "doing": "◐ %s", "done": "☑ %s"}

// Why a quote does not count. A log holds the English, by which the translation is found.
const (
	FaultUnread   Phrase = "this page was not read"
	FaultAbsent   Phrase = "the quote is not in the page"
	FaultNoQuote  Phrase = "there is no quote"
	FaultNoSource Phrase = "a value was given with no source"
	FaultOwn      Phrase = "the page is one that the agent served or ran a script on"
	FaultEcho     Phrase = "the page only repeats what it was asked"
	FaultShort    Phrase = "the quote is under %d characters (%d in CJK) and is not a whole table row"
)

// A workbook's cells. These are plain text.
const (
	CellNotFound    Phrase = "not found"
	CellUnverified  Phrase = "unverified: %s"
	CellQuoteFound  Phrase = "found in the source"
	RowOK           Phrase = "ok"
	RowCheck        Phrase = "check"
	RowFailed       Phrase = "failed"
	RowNotDone      Phrase = "not done"
	RowDropped      Phrase = "dropped"
	RowUnsure       Phrase = "confidence only %.2f"
	RowFault        Phrase = "%s: %s"
	RowUnit         Phrase = "%s: not a bare number in %s"
	RowMissing      Phrase = "%s: left out"
	RowSingleSource Phrase = "%s: single source"
	RowDisagreement Phrase = "%s: sources disagree (%s)"
	RowNoCitations  Phrase = "it cites nothing"
	RowNoFindings   Phrase = "it handed nothing in"
)

// Its sheets and headings.
const (
	SheetResults  Phrase = "Results"
	SheetEvidence Phrase = "Evidence"
	HeadItem      Phrase = "Item"
	HeadStatus    Phrase = "Status"
	HeadNotes     Phrase = "Notes"
	HeadSources   Phrase = "Sources"
	HeadColumn    Phrase = "Column"
	HeadValue     Phrase = "Value"
	HeadQuote     Phrase = "Quote"
	HeadSource    Phrase = "Source"
	HeadCheck     Phrase = "Check"
)

// Ended says why an agent ended without its result. A sub-agent's lead reads it in English.
var Ended = map[store.Outcome]Phrase{
	store.Stopped:       "it was stopped",
	store.StepLimit:     "it ran out of steps",
	store.TimedOut:      "it ran out of time",
	store.OverBudget:    "today's budget of tokens is used up",
	store.AllSpent:      "everyone's tokens for today are used up",
	store.QuotaSpent:    "the search quota is spent",
	store.Stuck:         "it kept repeating a step that fails",
	store.Crashed:       "it was restarted three times at the same point",
	store.CallsAsText:   "the model kept writing its tool calls as text",
	store.ModelSilent:   "the model kept giving empty replies",
	store.ModelDown:     "the model did not answer",
	store.ModelBadKey:   "the model's provider refused the API key",
	store.ModelNoQuota:  "the model's account is out of credit",
	store.ModelUnknown:  "the provider does not have the model",
	store.ModelRefused:  "the model's provider refused the request",
	store.ModelFiltered: "the provider's content filter refused it",
	store.ContextFull:   "it was too long for the model",
	store.Unanswered:    "its question had no answer",
	store.Unreachable:   "its chat could not be reached",
	store.ShutOut:       "its owner was not let in",
}

// Gap names a file that a sub-agent did not hand back.
var Gap = map[store.FileProblem]Phrase{
	store.FileMissing:    "it names %q, but no such file exists",
	store.FileEmpty:      "%q could not be had (empty)",
	store.FileTooLarge:   "%q could not be had (too large)",
	store.FileCut:        "%q was cut short by a full workspace",
	store.FileTooMany:    "%q could not be had (too many)",
	store.FileUnreadable: "%q could not be had (unreadable)",
}

// What else a sub-agent left undone.
const (
	EndedOtherwise Phrase = "it failed (%s)"
	GapWithheld    Phrase = "the model's provider refused some of what it read"
)

// What is added to a report. These are Markdown.
const (
	ReportDisagreements Phrase = "Where sources disagree"
	ReportUnread        Phrase = "Links that were not read"
	ReportReferences    Phrase = "References"
	ReportMarkFailed    Phrase = "(unverified)"
	ReportTally         Phrase = "%d of %d quotes were found in their sources. That proves each quote, not the claim that cites it."
	ReportNoQuotes      Phrase = "This report has no checked quotes."
	ReportSingleSource  Phrase = "%s marks a claim that rests on a single site."
	ReportUnverified    Phrase = "**Unverified: %s.**"
	AndMore             Phrase = "and %d more"
)

// The question about a job's price. These are Markdown, but for the buttons.
const (
	PriceOpening      Phrase = "This job has **%d items** to go: %s. The whole list is attached. I tried a few first:"
	PriceEstimate     Phrase = "The rest should take about **%s tokens**, **%s searches** and **%s**. You have %s tokens left today."
	PriceTooHigh      Phrase = "That is not enough for all of it, so I would deliver what fits and park the rest."
	PriceUnknown      Phrase = "I have no finished row to estimate from. You have %s tokens left today."
	PriceQuestion     Phrase = "Shall I go on?"
	PriceUnderAMinute Phrase = "under a minute"
	PriceMinutes      Phrase = "%.0f min"
	GoOnButton        Phrase = "Go on"
	NotNowButton      Phrase = "Not now"
)
