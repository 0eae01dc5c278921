package browser

import "deckhand/internal/lazy"

const (
	// claimOfHumanity is what the box of a CAPTCHA says.
	claimOfHumanity = `(?:you are|you['’]re|I am|I['’]m) (?:a )?(?:human|not a (?:ro)?bot)|人机(?:身份)?验证|人機(?:身分)?驗證|是真人|不是机器人|不是機器人`
	namesOfCaptcha  = `captcha|(?:characters|letters|text|code) (?:you see|shown|in the (?:image|picture))|图[形片]验证码|圖[形片]驗證碼`

	captchaAdvice = "This page seems to have a CAPTCHA. If it is in your way, leave it to the person: " +
		"click its box, and they will be asked; for a picture, use ask with its field as element, and enter their answer."
)

var (
	claimsHumanity = lazy.Regexp(`(?i)` + claimOfHumanity)
	// showsCaptcha goes by a view's controls, since an article or a footer may only speak of one.
	showsCaptcha = lazy.Regexp(`\] (?:(?:checkbox|button|clickable) "[^"\n]*(?i:` + claimOfHumanity + `)|textbox "[^"\n]*(?i:` + namesOfCaptcha + `))`)
)
