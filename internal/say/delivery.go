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

// These are Markdown, about a post that keeps failing while the platform is up.
const (
	TextStuck     Phrase = "The chat app keeps failing on part of my reply. I'll try once more, and then send it as a file."
	QuestionStuck Phrase = "The chat app keeps failing on my question. I'll try once more, and then send it as a file. You can type your answer."
	AnswerHere    Phrase = "Your answer to my question:"
	FileStuck     Phrase = "I can't send **%s** just now, since the chat app keeps failing on it. I'll go on trying for a day."
	FilesStuck    Phrase = "Other files are failing too. I'll go on trying those as well."
	FileGivenUp   Phrase = "The chat app has failed on it for a day. Ask me to send it again, or in another format."
	CardStuck     Phrase = "I can't update the progress message above, so it is out of date."
	DraftStuck    Phrase = "I can't remove my unfinished message above. Please ignore it."
)

// These are Markdown, about a command or a message that cannot be carried out now.
const (
	CommandFailed  Phrase = "`%s` failed, through a fault on my side. Try again shortly, and if it goes on, tell whoever runs this bot."
	CommandDamaged Phrase = "I can't carry out `%s`, since a record that it needs is damaged. Send `new` to start a new conversation, and if it goes on, tell whoever runs this bot."
	WorkFailed     Phrase = "I can't go on with that, through a fault on my side. Your files are kept. Ask again in full, and if it goes on, tell whoever runs this bot."
	AfterBackup    Phrase = "A backup is reading your files. I'll do that as soon as it has them."
)

// AlertCause holds the faults that only an admin can mend.
var AlertCause = map[store.Outcome]Phrase{
	store.ModelBadKey:  "the model's provider refuses this bot's API key. Check `OPENAI_API_KEY`, then restart the bot.",
	store.ModelNoQuota: "this bot's account with the model's provider is out of credit. Top it up.",
	store.ModelUnknown: "the provider doesn't have the model that this bot asks for. Check `DECKHAND_MODEL` and `OPENAI_BASE_URL`, then restart the bot.",
	store.AllSpent:     "everyone together has used up today's tokens. Wait until midnight UTC, or raise `DECKHAND_TOTAL_DAILY_TOKENS` and restart the bot.",
	store.QuotaSpent:   "the search quota is spent, so research is being parked. Raise it with the search provider, or wait for it to renew.",
}
