package say

// Publishing, and the list of what is published. These are Markdown.
const (
	PublishAsk      Phrase = "Shall I publish this?"
	PublishProposal Phrase = "- **What:** %s\n- **Who can open it:** anyone with the link\n- **Until:** %s"
	PublishPort     Phrase = "the app on port %d of my computer, with all that it can read and do there"
	PublishFile     Phrase = "a copy of the file %s (%s)"
	PublishFolder   Phrase = "a copy of the folder %s (%s): %s"
	PublishDone     Phrase = "Published: <%s>\n\nIt works until %s. Send **published withdraw %d** to end it sooner."

	PublishedHeading   Phrase = "What you have published:"
	PublishedNone      Phrase = "You have nothing published here. Ask me for a site or an app, and a link to it."
	PublishedOff       Phrase = "Publishing is not set up here. I can send a web page as one HTML file instead."
	PublishedHowTo     Phrase = "**published withdraw** with a number ends one."
	PublishedPort      Phrase = "the app on port %d"
	PublishedLine      Phrase = "- **%d.** %s · <%s> · until %s"
	PublishedStopped   Phrase = "- **%d.** %s · stopped when my computer was shut down; ask me to publish it again"
	PublishedNoSuch    Phrase = "You have no link with that number here. Send **published** to see them."
	PublishedWithdrawn Phrase = "Link %d is withdrawn."
)

// StepPublish is the line on a progress card.
const StepPublish Phrase = "Publishing"

// What a visitor reads in place of published work. These are plain text.
const (
	PreviewGone     Phrase = "There is nothing at this link. It may have expired or been withdrawn."
	PreviewStopped  Phrase = "This app has stopped, because the computer that ran it was shut down. Whoever shared it can have it published again."
	PreviewSilent   Phrase = "This app is not answering. It may be restarting, so try again in a moment."
	PreviewBusy     Phrase = "Too many connections are open. Try again in a moment."
	PreviewForeign  Phrase = "Other sites cannot use this link. Open it directly."
	PreviewNoFile   Phrase = "This site has no such page."
	PreviewReadOnly Phrase = "This site can only be read."
	PreviewBroken   Phrase = "This site cannot be read just now."
)
