package access

import "deckhand/internal/say"

// Joining, and the admins' commands. These are Markdown, but for the buttons.
var (
	helpUsers = say.New("- **users** lists who may use me", "- **users** 列出谁可以使用我")
	helpAllow = say.New("- **allow** or **deny** with a person lets them in or keeps them out", "- **allow** 或 **deny** 加上某人，允许或禁止其使用")
	claimed   = say.New(
		"You are now this bot's admin. When someone new writes to me, I'll ask you whether to let them in.",
		"你现在是这个机器人的管理员了。有新人给我发消息时，我会问你是否允许对方使用。")
	accessRequested = say.New(
		"This bot is private. I have asked its admins to let you in, and I'll tell you when they decide.",
		"这个机器人不对外开放。我已替你向管理员申请，有结果就告诉你。")
	refused = say.New(
		"This bot is private, and you are not on its list. Your id is `%s`. Ask whoever runs it to let you in.",
		"这个机器人不对外开放，你不在名单上。你的 ID 是 `%s`，请联系管理员开通。")
	accessPrompt = say.New(
		"%s wants to use me. They would get a sandbox to run code in, and a daily budget of tokens.",
		"%s 申请使用我。通过后，对方会得到一个可运行代码的沙箱和每日 token 额度。")
	letIn   = say.New("An admin has let you in. Send **help** to see what I can do.", "管理员已为你开通。发送 **help** 看看我能做什么。")
	keptOut = say.New("An admin has decided not to let you in.", "管理员没有通过你的申请。")
	allowed = say.New("%s may now use me.", "%s 现在可以使用我了。")
	denied  = say.New(
		"%s may not use me, and I am ending their tasks, sandboxes and links. Their files are kept; **forget %s** erases them.",
		"%s 已被禁止使用，我正在终止其任务、沙箱和链接。其文件仍然保留，发送 **forget %s** 可以清除。")
	// Listed is for someone whom no command can shut out.
	Listed = say.New(
		"%s is named in `DECKHAND_ADMINS` or `DECKHAND_ALLOW`. Take them out there, and restart me.",
		"%s 写在 `DECKHAND_ADMINS` 或 `DECKHAND_ALLOW` 里。请先从那里移除，再重启我。")
	decided = say.New(
		"An admin has already decided about %s. Send **users** to see what, and **allow** or **deny** with the id to change it.",
		"%s 的申请已有管理员处理。发送 **users** 查看结果；要更改，请发送 **allow** 或 **deny** 加上其 ID。")
	notYourself = say.New("You can't shut yourself out.", "你不能禁止自己使用。")
	nameSomeone = say.New(
		"Name a person, as **users** lists them: **%s slack:U0123ABC** or **%[1]s telegram:42**.",
		"请按 **users** 列出的写法指明是谁：**%s slack:U0123ABC** 或 **%[1]s telegram:42**。")
	noSuchPerson = say.New(
		"I know nobody by that name, or more than one. Send **users**, and use the id that it shows.",
		"找不到叫这个名字的人，或者有重名。请发送 **users**，改用其中的 ID。")
	otherGateway = say.New(
		"I am not connected to %s here. Send that to the bot that `deckhand serve` runs.",
		"我在这里没有连接 %s。请把这条命令发给 `deckhand serve` 运行的机器人。")
	usersHeading = say.New("People who have written to me, or whom an admin has named:", "给我发过消息或由管理员指定的人：")
	userLine     = say.New("- %s: %s", "- %s：%s")
	userAdmin    = say.New("admin", "管理员")
	userAllowed  = say.New("allowed", "已允许")
	userAsked    = say.New("waiting for a decision", "等待审批")
	userDenied   = say.New("denied", "已禁止")
	userOutside  = say.New("not allowed", "未开通")
	allowButton  = say.New("Allow", "允许")
	denyButton   = say.New("Deny", "禁止")
)
