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
	store.SearchSpent:  "The search quota is spent, so wait for it to renew, or tell whoever runs this bot.",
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
var PlanItem = map[store.PlanStatus]Phrase{store.PlanToDo: "☐ %s", store.PlanDoing: "◐ %s", store.PlanDone: "☑ %s"}
