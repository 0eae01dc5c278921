package signin

import "deckhand/internal/say"

// In help, and in forget's list.
var (
	doesConnections = say.New("lists the company systems that you can use here", "列出你在这里可以使用的公司系统")
	doesConnect     = say.New("with a system's name, takes your own sign-in for it", "加上系统名称，提供你自己的登录信息")
	doesDisconnect  = say.New("with a system's name, erases your sign-in for it", "加上系统名称，删除你的登录信息")
	erased          = say.New("sign-ins to company systems", "公司系统的登录信息")
)

// The commands' answers. These are Markdown.
var (
	youCanUse     = say.New("You can use these here:", "你在这里可以使用：")
	noneHere      = say.New("No company system is open to you in this chat.", "在这个聊天里，没有向你开放的公司系统。")
	moreInPrivate = say.New("Ask me in a private chat for those that are open only there.", "只在私聊中开放的系统，请私聊我查看。")
	askInPrivate  = say.New("Ask me that in a private chat.", "这件事请私聊我。")
	ready         = say.New("ready", "可直接使用")
	signedIn      = say.New("you are signed in", "你已登录")
	notSignedIn   = say.New("needs your sign-in: send `connect %s`", "需要你登录：请发送 `connect %s`")
	whichOne      = say.New("Send `%s NAME`, with one of the names that **connections** lists.", "请发送 `%s 名称`，名称见 **connections** 列出的清单。")
	needsNone     = say.New("`%s` needs no sign-in of your own. Just ask me to use it.", "`%s` 不需要你自己登录，直接让我使用即可。")
	cannotBegin   = say.New("I can't sign you in to `%s`. Tell whoever runs this bot: %s", "我无法让你登录 `%s`。请把原因告诉管理员：%s")
	noAddress     = say.New(
		"Signing in to `%s` ends on a page of mine, and I have no public address. Whoever runs this bot needs to set `DECKHAND_LISTEN` and `DECKHAND_PUBLIC_URL`.",
		"登录 `%s` 最后要回到我的页面，但我还没有公开地址。请管理员设置 `DECKHAND_LISTEN` 和 `DECKHAND_PUBLIC_URL`。")
	connected = say.New(
		"I have your sign-in for `%[1]s`. It is stored encrypted, and used only for you. `disconnect %[1]s` erases it.",
		"已收到你在 `%[1]s` 的登录信息。它会加密保存，只为你使用。发送 `disconnect %[1]s` 即可删除。")
	disconnected = say.New("I have erased that sign-in. It is still valid at the system itself, until you revoke it there.", "已删除这条登录信息。它在那个系统里仍然有效，除非你到那边作废。")
	nothingHeld  = say.New("I have no sign-in of yours by that name.", "我这里没有你这个名称的登录信息。")
)

// Asking for a sign-in. These are Markdown.
var (
	isNeeded       = say.New("To go on, I need your own sign-in.", "要继续，需要你自己登录。")
	wasTurnedDown  = say.New("`%s` has refused your sign-in, which may be mistyped or have expired.", "`%s` 拒绝了你的登录信息，可能是输错了或已过期。")
	seePrivateChat = say.New(
		"I have written to you in private about that. If nothing has come, send me `connect %s` in a private chat.",
		"我已私信你。如果没有收到，请私聊我并发送 `connect %s`。")
	thenIGoOn = say.New("I will go on here once you have signed in.", "你登录之后，我会在这里继续。")
	openLink  = say.New(
		"To connect `%s`, sign in at %s by this link. It is for you alone, and works once, within %d minutes.\n\n<%s>",
		"要连接 `%s`，请通过下面的链接到 %s 登录。它只给你本人，只能用一次，%d 分钟内有效。\n\n<%s>")
	useLinkAbove = say.New(
		"Open the link above, or send `connect %s` for a fresh one. The last page shows a code: what is it?",
		"请打开上面的链接，或发送 `connect %s` 获取新链接。最后一个页面会显示验证码，是多少？")
	notNow      = say.New("Not now", "暂不")
	signInFirst = say.New("To sign in beforehand, run: deckhand run connect %s", "如需事先登录，请运行：deckhand run connect %s")
)

// wordsFor has each form's question, which is Markdown, and the plain text of the form in which it may be entered. All but a title take the system's name.
var wordsFor = map[Form]struct{ ask, title, label say.Phrase }{
	Token: {
		say.New("What is your personal token for `%s`?", "你在 `%s` 的个人令牌是什么？"),
		say.New("Token", "令牌"), say.New("Your token for %s", "你在 %s 的令牌"),
	},
	Login: {
		say.New("What is your login for `%s`, as `user:password`?", "你在 `%s` 的登录信息是什么？格式为 `用户名:密码`。"),
		say.New("Login", "登录信息"), say.New("Your user:password for %s", "你在 %s 的 用户名:密码"),
	},
	Password: {
		say.New("What is your password for `%s`?", "你在 `%s` 的密码是什么？"),
		say.New("Password", "密码"), say.New("Your password for %s", "你在 %s 的密码"),
	},
	Browser: {
		say.New("The last page shows a code for `%s`: what is it?", "最后一个页面会显示 `%s` 的验证码，是多少？"),
		say.New("Code", "验证码"), say.New("The code shown after you signed in to %s", "登录 %s 后显示的验证码"),
	},
}

// These are plain text.
var (
	formHint = say.New("It shows here as you type. Your sign-in is stored encrypted, and used only for you.", "输入时会显示在这里。你的登录信息会加密保存，只为你使用。")
	notTaken = say.New("I have not kept that, since it names no system for which you need a sign-in.", "我没有保存，因为它没有对应需要你登录的系统。")
	noKey    = say.New("I can't encrypt that just now. Tell whoever runs this bot, whose log says why.", "我现在无法加密保存。请联系管理员，原因记在日志里。")
)
