package browser

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/internal/lazy"
	"deckhand/internal/say"
	"deckhand/store"
)

const (
	riskyVerbs = `pay|buy|purchase|donate|subscribe|transfer|withdraw|send|delete|erase|destroy|publish|tweet|` +
		`(?:place|confirm|complete|submit|finish|make|cancel)(?: \pL+){0,2} (?:order|payment|purchase|booking|reservation|subscription)|` +
		`(?:order|book|reserve) now|(?:close|deactivate)(?: \pL+)? account|empty (?:the )?(?:trash|bin)|move to (?:the )?(?:trash|bin)|` +
		`bezahlen|kaufen|(?:ab)?senden|löschen|zahlungspflichtig|payer|acheter|envoyer|supprimer|pagar|comprar|enviar|eliminar|borrar`
	// leadingVerbs are also nouns, so they count only at the start of a label.
	leadingVerbs  = `post|reply|remove|trash|order$`
	riskyCJKWords = `支付|付款|购买|購買|下单|下單|提交订单|提交訂單|确认订单|確認訂單|转账|轉帳|捐款|发送|發送|傳送|发布|發布|發佈|发表|發表|删除|刪除|移除|注销账|清空|` +
		`購入|支払|送信|削除|注文を確定`
)

var (
	riskyLabel = lazy.Regexp(`(?i)(?:^|[^\pL])(?:` + riskyVerbs + `)(?:$|[^\pL])|^[^\pL]*(?:` + leadingVerbs + `)(?:$|[^\pL])|` + riskyCJKWords)
	// harmlessPhrase contains a risky word but only names a subject, such as "payment methods".
	harmlessPhrase = lazy.Regexp(`(?i)(?:支付|付款|购买|購買|发送|發送|发布|發布)(?:方式|记录|記錄|须知|須知|时间|時間|日期|帮助|宝)|已(?:发送|發送|删除|刪除|支付|付款|购买)|purchase history`)
	submitLabel    = lazy.Regexp(`(?i)^[^\pL]*(?:submit\b|提交)`)
	// riskyScript matches a script that does what a click would.
	riskyScript = lazy.Regexp(`(?i)\b(?:click|submit|requestSubmit|dispatchEvent|sendBeacon)\s*\(|["'\x60](?:post|put|patch|delete)["'\x60]`)
)

// These are Markdown, and what comes from a page is code, so that it cannot become a link or a mention.
var (
	askMayI     = say.New("May I do this on `%s`?\n`%s`", "可以在 `%s` 上执行这个操作吗？\n`%s`")
	askThisPage = say.New("this page", "当前页面")
	askPress    = say.New("press %s", "点击 %s")
	askAccept   = say.New("accept the dialog %s", "确认对话框 %s")
	askScript   = say.New("run a script that clicks or sends: %s", "运行会点击或发送内容的脚本：%s")
)

// needsApproval judges a control by its label. "Submit" needs none on a routine form, such as a search or a login.
func needsApproval(kind, name string, routine bool) bool {
	// A long link is a headline: it may mention paying, but it only leads to a page.
	if longest := map[string]int{"link": 4, "clickable": 8}[kind]; longest > 0 && (len(strings.Fields(name)) > longest || len(name) > 10*longest) {
		return false
	}
	if claimsHumanity().MatchString(name) { // only the person may claim to be human
		return true
	}
	if slices.Contains([]string{"checkbox", "radio", "tab", "combobox", "option"}, kind) {
		return false
	}
	return riskyLabel().MatchString(harmlessPhrase().ReplaceAllString(name, "")) || !routine && submitLabel().MatchString(name)
}

// consent holds back a click, a key, a dialog's answer or a script until the person has agreed to it. Its checks return nil if it may go ahead.
type consent struct {
	out   *resultWriter
	asker asker
	// approved is the result with which this call asked, if it is being run again after a yes.
	approved *store.Result
	usedYes  bool
}

// checkControl is for a click on an element or, if key is set, that key in the focused element.
func (g *consent) checkControl(ctx context.Context, w *world, id int, key string) error {
	var effect elementReply
	w, err := w.innermost(ctx, func(w *world) (_ int, err error) {
		effect, err = run[elementReply](ctx, w, "effect", id, key)
		id = 0 // in a frame, it is whatever has the focus
		return effect.Frame, err
	})
	if err != nil {
		return err
	}
	for _, control := range effect.Controls {
		if needsApproval(control.Kind, control.Name, effect.Routine) {
			return g.requireYes(ctx, w.tab, askPress.With(g.out.format.quoted(control.Name, 120)), fmt.Sprint(w.library, control.ID))
		}
	}
	return nil
}

// requireYes asks the person, unless they have just agreed to this very action. After a yes the program runs the step again, and its
// first action comes back here. The target is a hash of the address, the words and the element, so a yes cannot pass to another.
func (g *consent) requireYes(ctx context.Context, t *tab, what say.Text, identity any) error {
	address := t.address()
	target := fmt.Sprintf("%.8x", sha256.Sum256(encode([]any{address, what.String(), identity})))
	if g.approved != nil && g.approved.Question.Approval.Action == toolName && g.approved.Question.Approval.Target == target && !g.out.acted {
		g.usedYes = true
		g.out.say("The person was asked, and agreed.")
		return nil
	}
	language := g.asker.language
	site := askThisPage.In(language)
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		site = parsed.Host
	}
	text := askMayI.In(language, site, strings.ReplaceAll(what.In(language), "`", "'"))
	return g.asker.ask(ctx, agent.ApprovalRequest{Action: toolName, Target: target, Reaches: site, Prompt: text, Yes: say.YesButton, No: say.NoButton}.Question(language))
}

const captchaAdvice = "This page seems to have a CAPTCHA. If it is in your way, leave it to the person: " +
	"click its box, and they will be asked; for a picture, use ask with its field as element, and enter their answer."

var (
	// claimsHumanity matches the label of a CAPTCHA's box, and namesCaptcha that of the field for its letters.
	claimsHumanity = lazy.Regexp(`(?i)(?:you are|you['’]re|I am|I['’]m) (?:a )?(?:human|not a (?:ro)?bot)|人机(?:身份)?验证|人機(?:身分)?驗證|是真人|不是机器人|不是機器人`)
	namesCaptcha   = lazy.Regexp(`(?i)captcha|(?:characters|letters|text|code) (?:you see|shown|in the (?:image|picture))|图[形片]验证码|圖[形片]驗證碼`)
)

// isCaptcha looks only at controls, since an article or a footer may merely mention one.
func isCaptcha(e *element) bool {
	isBox := e.Kind == "checkbox" || e.Kind == "button" || e.Kind == "clickable"
	return !e.Long && (isBox && claimsHumanity().MatchString(e.Name) || e.Kind == "textbox" && namesCaptcha().MatchString(e.Name))
}
