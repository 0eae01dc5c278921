package say

import "deckhand/store"

// CardResumed is plain text, in place of [CardWorking].
const CardResumed Phrase = "Carrying on after a restart"

// These are Markdown.
const (
	TextRefused Phrase = "I couldn't post part of my reply. %s Ask me to send it as a file."
	FileLost    Phrase = "My copy of it is gone. Ask me to send it again."
	Alert       Phrase = "**For admins:** %s\n\nIt has just held up `%s`. I report this at most once an hour."
)

// AlertCause holds the faults that only an admin can mend.
var AlertCause = map[store.Outcome]Phrase{
	store.ModelBadKey:  "the model's provider refuses this bot's API key. Check `OPENAI_API_KEY`, then restart the bot.",
	store.ModelNoQuota: "this bot's account with the model's provider is out of credit. Top it up.",
	store.ModelUnknown: "the provider doesn't have the model that this bot asks for. Check `DECKHAND_MODEL` and `OPENAI_BASE_URL`, then restart the bot.",
	store.AllSpent:     "everyone together has used up today's tokens. Wait until midnight UTC, or raise `DECKHAND_TOTAL_DAILY_TOKENS` and restart the bot.",
	store.SearchSpent:  "the search quota is spent, so research is being parked. Raise it with the search provider, or wait for it to renew.",
}
