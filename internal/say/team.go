package say

// What each command does, in plain text, for help and for a platform's menu.
const (
	DoesStop      Phrase = "ends the task that is running"
	DoesNew       Phrase = "starts a fresh conversation"
	DoesStatus    Phrase = "shows what I am doing"
	DoesFiles     Phrase = "lists this conversation's files"
	DoesNotebook  Phrase = "sends this conversation as a Jupyter notebook"
	DoesMemory    Phrase = "shows what I remember about you"
	DoesSchedules Phrase = "lists what I do for you at set times"
	DoesPublished Phrase = "lists the links that I have published for you"
	DoesUsage     Phrase = "shows the tokens you have used"
	DoesReset     Phrase = "replaces my computer and keeps your files"
	DoesForget    Phrase = "erases all that I have of yours"
	DoesHelp      Phrase = "shows what I can do"
)

// Help and joining. These are Markdown.
const (
	Help Phrase = `I'm Deckhand. I have a computer of my own for you, where I run code, analyse your files, browse and research the web, and make charts and documents.

**Three things to try**
1. Send a spreadsheet and ask: "What stands out? Chart it."
2. "Compare the five best-known CRMs on price, with sources."
3. "Every Monday at 9, send me last week's news on our industry."

**Commands**`
	HelpLine   Phrase = "- **%s** %s"
	HelpAdmins Phrase = "**For admins**"
	HelpUsers  Phrase = "- **users** lists who may use me"
	HelpAllow  Phrase = "- **allow** or **deny** with a person lets them in or keeps them out"
	HelpTopUp  Phrase = "- **usage add** with a person and a number tops them up for today"
	HelpForget Phrase = "- **forget** with a person erases a leaver"

	Claimed         Phrase = "You are now this bot's admin. When someone new writes to me, I'll ask you whether to let them in."
	AccessRequested Phrase = "This bot is private. I have asked its admins to let you in, and I'll tell you when they decide."
	Refused         Phrase = "This bot is private, and you are not on its list. Your id is `%s`. Ask whoever runs it to let you in."
	AccessPrompt    Phrase = "%s wants to use me. They would get a sandbox to run code in, and a daily budget of tokens."
	LetIn           Phrase = "An admin has let you in. Send **help** to see what I can do."
	KeptOut         Phrase = "An admin has decided not to let you in."
	Allowed         Phrase = "%s may now use me."
	Denied          Phrase = "%s may not use me. Their files are kept; **forget %s** erases them."
	Listed          Phrase = "%s is named in `DECKHAND_ADMINS` or `DECKHAND_ALLOW`. Take them out there, and restart me."
	Decided         Phrase = "An admin has already decided about %s. Send **users** to see what, and **allow** or **deny** with the id to change it."
	NotYourself     Phrase = "You can't shut yourself out."

	AdminsOnly   Phrase = "Only an admin can do that."
	PrivateOnly  Phrase = "That is for your eyes only, so ask me in a private chat."
	NameSomeone  Phrase = "Name a person, as **users** lists them: **%s slack:U0123ABC** or **%[1]s telegram:42**."
	NoSuchPerson Phrase = "I know nobody by that name, or more than one. Send **users**, and use the id that it shows."
	OtherGateway Phrase = "I am not connected to %s here. Send that to the bot that `deckhand serve` runs."

	UsersHeading Phrase = "People who have written to me, or whom an admin has named:"
	UserLine     Phrase = "- %s: %s"
	UserAdmin    Phrase = "admin"
	UserAllowed  Phrase = "allowed"
	UserAsked    Phrase = "waiting for a decision"
	UserDenied   Phrase = "denied"
	UserOutside  Phrase = "not allowed"
)

// The buttons of the program's own questions.
const (
	AllowButton   Phrase = "Allow"
	DenyButton    Phrase = "Deny"
	ApproveButton Phrase = "Approve"
	DeclineButton Phrase = "Decline"
	EraseButton   Phrase = "Erase everything"
	KeepButton    Phrase = "Keep it"
)

// Memory, and forgetting. These are Markdown.
const (
	Remembered    Phrase = "I'll remember: %s\n\nSend **memory delete %d** if I shouldn't."
	MemoryEmpty   Phrase = "I remember nothing about you yet. Tell me to remember something, and I'll use it in our private chats."
	MemoryHeading Phrase = "What I remember about you, for our private chats only:"
	MemoryLine    Phrase = "- **%d.** %s"
	MemoryHowTo   Phrase = "Send **memory delete** with a number, or **memory clear**."
	MemoryDeleted Phrase = "I no longer remember that. It may still be in a conversation, until you send **new**."
	MemoryNoSuch  Phrase = "I have no memory with that number. Send **memory** to see them."

	ForgetAsk      Phrase = "This erases, for good, your files, sandboxes, conversations, memory and schedules, in every chat. Messages that are already in the chat app stay there."
	ForgetAskOther Phrase = "This erases, for good, the files, sandboxes, conversations, memory and schedules of %s, and shuts them out."
	Forgotten      Phrase = "All of it is erased."
	ForgetKept     Phrase = "Nothing was erased."
	ForgetFailed   Phrase = "I couldn't erase all of it. Try again shortly, and if it goes on, tell whoever runs this bot."
)

// Money. The receipt's parts are plain text, and the rest is Markdown.
const (
	ReceiptTokens Phrase = "%s tokens, %d%% cached"

	UsageToday     Phrase = "- **Today:** %s"
	UsageMonth     Phrase = "- **Last 30 days:** %s"
	UsageLeft      Phrase = "- **Left today:** %s of %s, until midnight UTC. Cached tokens count a tenth."
	UsageYours     Phrase = "**Your usage**"
	UsageEveryones Phrase = "**Everyone together**"
	UsagePerson    Phrase = "- %s: %s today; in 30 days, %s"
	UsageHowTo     Phrase = "To top someone up for today: **usage add telegram:42 5m**."
	ToppedUp       Phrase = "%s has %s more tokens today."
	ToppedUpForYou Phrase = "An admin has given you %s more tokens for today. Say **continue** if I had to stop."
)

// How people type. These are Markdown.
const (
	Noted         Phrase = "Noted. I'll take that in at my next step."
	NothingToGoOn Phrase = "What would you like me to do? Send **help** to see what I can."
	VoiceHeard    Phrase = "I heard: “%s”"
	VoiceOff      Phrase = "I can't listen to voice notes here. Please type it, or ask whoever runs this bot to set `DECKHAND_AUDIO_MODEL`."
	VoiceFailed   Phrase = "I couldn't make out that voice note just now. Please send it again, or type it."
	VoiceNoTokens Phrase = "Today's tokens are used up, so I haven't listened to that voice note. Please send it again after midnight UTC, or ask an admin for more."
	VoiceSilent   Phrase = "I heard no words in that voice note."
	VoiceTooLong  Phrase = "That voice note is over the 25 MB that I can listen to. Please send a shorter one."
	ThreadUnread  Phrase = "I couldn't read the earlier messages here, so I am going by yours alone. %s"
)
