package say

// Messages that are too large. These are plain text, and safe as Markdown.
const (
	TooLong      Phrase = "That message is over the %d,000 characters that I take, so I have not read it. Send the text as a file."
	TooManyFiles Phrase = "That message has more than the %d files that I take at once, so I have not read it. Send them in a zip."
)

// The other limits. These are Markdown.
const (
	QueueFull   Phrase = "I already have %d of your messages in hand, so I have not read this one, and won't read more until I catch up. Send it again then, or send **stop** to end the work."
	UploadWaits Phrase = "My disk has no room for **%s** just now. I'll go on as soon as it has; tell whoever runs this bot, or send **stop** to give up."
	Renewed     Phrase = "Our conversation dates from %s, so I am starting a fresh one. I remember our last few exchanges, and your files are kept, in **%s**."
)
