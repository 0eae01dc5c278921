package say

// What the Slack adapter says.
const (
	SlackRefused      Phrase = "Slack refused it (%s)."
	SlackMissingScope Phrase = "The Slack app lacks the %s scope. Ask an admin to add it and reinstall the app."
	SlackNotInChannel Phrase = "I can't post in that channel. Invite me to it and try again."
	SlackNoUploads    Phrase = "This Slack workspace doesn't allow that upload (%s). Ask for the content as text or in another format."
	SlackEmptyFile    Phrase = "Slack doesn't take empty files."
	SlackFileHidden   Phrase = "Slack wouldn't let me read it. Ask an admin to check that the app has the files:read scope, and to reinstall it."
	SlackFileGone     Phrase = "Slack no longer has it. Please upload it again."
	SlackFileExternal Phrase = "It is kept outside Slack, where I can't sign in. Download it and upload the file itself."
	SlackAppRun       Phrase = "That makes over %d messages in a row sent through an app, which may be replying to me by itself, so I have stopped answering them. Type a message in Slack, or wait %d minutes, and send it again."
	SlackChoice       Phrase = "✓ %s"
)
