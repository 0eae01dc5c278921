package browser

import (
	"context"
	"crypto/sha256"
	"errors"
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
	verbsOfWeight = `pay|buy|purchase|donate|subscribe|transfer|withdraw|send|delete|erase|destroy|publish|tweet|` +
		`(?:place|confirm|complete|submit|finish|make|cancel)(?: \pL+){0,2} (?:order|payment|purchase|booking|reservation|subscription)|` +
		`(?:order|book|reserve) now|(?:close|deactivate)(?: \pL+)? account|empty (?:the )?(?:trash|bin)|move to (?:the )?(?:trash|bin)|` +
		`bezahlen|kaufen|(?:ab)?senden|löschen|zahlungspflichtig|payer|acheter|envoyer|supprimer|pagar|comprar|enviar|eliminar|borrar`
	// These are also nouns, so they count only at the start of a label.
	leadingVerbs  = `post|reply|remove|trash|order$`
	wordsOfWeight = `支付|付款|购买|購買|下单|下單|提交订单|提交訂單|确认订单|確認訂單|转账|轉帳|捐款|发送|發送|傳送|发布|發布|發佈|发表|發表|删除|刪除|移除|注销账|清空|` +
		`購入|支払|送信|削除|注文を確定`
	// mere marks a label that only names a subject, such as "payment methods".
	mere = `(?:支付|付款|购买|購買|发送|發送|发布|發布)(?:方式|记录|記錄|须知|須知|时间|時間|日期|帮助|宝)|已(?:发送|發送|删除|刪除|支付|付款|购买)|purchase history`
)

var (
	weighty     = lazy.Regexp(`(?i)(?:^|[^\pL])(?:` + verbsOfWeight + `)(?:$|[^\pL])|^[^\pL]*(?:` + leadingVerbs + `)(?:$|[^\pL])|` + wordsOfWeight)
	merelyNamed = lazy.Regexp(`(?i)` + mere)
	submits     = lazy.Regexp(`(?i)^[^\pL]*(?:submit\b|提交)`)
	// acting matches a script that does what a click would.
	acting = lazy.Regexp(`(?i)\b(?:click|submit|requestSubmit|dispatchEvent|sendBeacon)\s*\(|["'\x60](?:post|put|patch|delete)["'\x60]`)

	errAskFirst = errors.New("a question must be a step's first action")
)

// needsApproval judges a control by its words. On a routine form, such as a search or a login, "Submit" sends nothing of weight.
func needsApproval(kind, name string, routine bool) bool {
	// A headline may speak of paying, and its link still only leads to a page.
	if longest := map[string]int{"link": 4, "clickable": 8}[kind]; longest > 0 && (len(strings.Fields(name)) > longest || len(name) > 10*longest) {
		return false
	}
	if claimsHumanity().MatchString(name) { // which only the person can say
		return true
	}
	if slices.Contains([]string{"checkbox", "radio", "tab", "combobox", "option"}, kind) {
		return false
	}
	return weighty().MatchString(merelyNamed().ReplaceAllString(name, "")) || !routine && submits().MatchString(name)
}

// approveInput reports whether a click on an element, or a key in the focused one, may go ahead.
func (s *step) approveInput(ctx context.Context, w *world, id int, key string) (bool, error) {
	for range maxFrameDepth + 1 {
		effect, err := run[struct {
			Frame    int
			Controls []part
			Routine  bool
		}](ctx, w, "effect", id, key)
		if err != nil {
			return false, err
		}
		for _, control := range effect.Controls {
			if needsApproval(control.Kind, control.Name, effect.Routine) {
				return s.approve(ctx, w.tab, say.BrowserPress.With(s.writer.quoted(control.Name, 120)), fmt.Sprint(w.library, control.ID))
			}
		}
		if effect.Frame == 0 {
			return true, nil
		}
		if w, err = w.inside(ctx, effect.Frame); err != nil {
			return false, err
		}
		id = 0
	}
	return false, errors.New("the focus is too deep in frames")
}

// approve reports whether the person has said yes to this very deed, and asks them if not. After
// a yes the program runs the step again, which comes back here with its first action.
func (s *step) approve(ctx context.Context, t *tab, deed say.Text, identity any) (bool, error) {
	address := t.address()
	target := fmt.Sprintf("%.8x", sha256.Sum256(encode([]any{address, deed.String(), identity})))
	if asked := s.env.Approved; !s.approved && asked != nil && asked.Question.Approval.Target == target {
		s.approved = true
		return true, nil
	}
	language := s.env.Language()
	site := say.BrowserThisPage.In(language)
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		site = parsed.Host
	}
	text := say.BrowserMayI.In(language, site, strings.ReplaceAll(deed.In(language), "`", "'"))
	return false, s.ask(ctx, agent.ApprovalRequest{Action: toolName, Target: target, Prompt: text, Yes: say.YesButton, No: say.NoButton}.Question(language))
}

// ask puts a question to the person, beside a screenshot if one can be had. The model will read
// the answer in place of this step's result, so nothing may have been done in the step.
func (s *step) ask(ctx context.Context, question *store.Question) error {
	if s.acted {
		return errAskFirst
	}
	if v, err := s.lookAtFront(ctx); err == nil {
		if picture, err := s.keepPicture(s.photograph(ctx, v)); err == nil {
			s.result.Sent = []store.File{picture}
		}
	}
	s.result.Status, s.result.Question, s.account = store.StatusPending, question, nil
	return nil
}

func (s *step) askPerson(ctx context.Context, a action) error {
	if strings.TrimSpace(a.Text) == "" {
		return errors.New("give text, the question")
	}
	if a.Element != 0 && !s.acted {
		e, err := s.find(ctx, a.Element)
		if err != nil {
			return err
		}
		if _, err := run[any](ctx, e.world, "reveal", e.ID); err != nil {
			return err
		}
	}
	return s.ask(ctx, &store.Question{Text: a.Text})
}
