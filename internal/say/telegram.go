package say

// What the Telegram adapter says.
const (
	TelegramRefused     Phrase = "Telegram refused it (%s)."
	TelegramEmptyFile   Phrase = "Telegram doesn't take empty files."
	TelegramFileTooBig  Phrase = "Telegram lets bots download files of up to 20 MB. Compress it, or send it in smaller parts."
	TelegramFileGone    Phrase = "Telegram no longer has it. Please send it again."
	TelegramLocalServer Phrase = "The Bot API server runs with --local, so it serves no files. Ask an admin to run it without."
	TelegramPressWaits  Phrase = "I can't record that just now, and will keep trying."
	TelegramChoice      Phrase = "✓ %s"
	TelegramAnonymous   Phrase = "That was sent in the name of a group or a channel, so I can't tell who is asking. Send it as yourself (an admin turns off Remain Anonymous), or write to me in private."
)
