package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/internal/lazy"
	"deckhand/internal/say"
	"deckhand/store"
)

// dialogKind is the kind of a situation that is a page's confirm() or prompt().
const dialogKind = "dialog"

var (
	// riskyScript matches a script that does what a click would.
	riskyScript = lazy.Regexp(`(?i)\b(?:click|submit|requestSubmit|dispatchEvent|sendBeacon)\s*\(|["'\x60](?:post|put|patch|delete)["'\x60]`)

	errYesUsed   = errors.New("it was done once, which is all that the person's yes covers")
	errCannotAsk = errors.New("that would commit the person to something, and they cannot be asked; do without it")
)

// lastPress is a window's latest click or key, by which a confirmation that it brings up is understood.
type lastPress struct {
	commitment
	isAgreed bool
}

// consent holds back an action that commits the person to something until they have agreed to it. Its checks return nil if it may go ahead.
type consent struct {
	window *window
	out    *resultWriter
	camera camera
	env    *agent.ToolEnv

	// The rest is about the action under way. Agreed is the fingerprint to which the person has just said yes, if they were asked about it.
	statement, agreed string
	previous          lastPress
	// droppedOn names the element at which a drag ends.
	droppedOn string
	// usedYes is set once it has been let through on a yes of any kind.
	usedYes bool
}

// begin comes before each action. After a yes the call is run again from the action that asked, so only its first can use that.
// An action that has no check of its own is asked about here, if the model says that it commits.
func (g *consent) begin(ctx context.Context, a action, isFirst bool) error {
	g.statement, g.agreed, g.droppedOn, g.usedYes = strings.TrimSpace(a.Commits), "", "", false
	if slices.Contains([]string{"no", "none", "nothing", "false", "n/a"}, strings.ToLower(g.statement)) { // from a model that fills in every field
		g.statement = ""
	}
	if asked := g.env.Approved; isFirst && asked != nil && asked.Question.Approval.Action == toolName {
		g.agreed = asked.Question.Approval.Target
	}
	if g.previous = g.window.lastPress; !slices.Contains([]string{"wait", "scroll", "hover", "extract", "look", "screenshot"}, a.Do) {
		g.window.lastPress = lastPress{}
	}
	// One action must ask in one place: with two, each yes would run it again, into the other question.
	isChecked := slices.Contains([]string{"click", "double_click", "drag", "accept", "script", "select", "upload", "ask", "ask_password", takeOverAction}, a.Do) ||
		(a.Do == "download" || a.Do == "extract") && (a.Element != 0 || a.Text != "")
	if key, _, err := parseKey(a.Text); a.Do == "press" && err == nil {
		isChecked = key.Key == "Enter" || key.Key == " " || key.Key == "Delete"
	}
	if isChecked {
		return nil
	}
	return g.checkStatement(ctx, a)
}

// checkStatement is for an action that asks only if the model says that it commits.
func (g *consent) checkStatement(ctx context.Context, a action) error {
	if g.statement == "" {
		return nil
	}
	what := g.out.format.code(strings.Join([]string{a.Do, a.Text, a.URL, a.Path}, " "), 300)
	return g.checkUnseen(ctx, askOther.With(what), a)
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
	var ids []int
	for _, control := range effect.Controls {
		ids = append(ids, control.ID)
	}
	found, err := run[struct {
		Controls []situation
		Figures  string
	}](ctx, w, "situations", ids, key)
	if err != nil {
		return err
	}
	if len(found.Controls) == 0 {
		if g.statement == "" {
			return nil
		}
		return g.checkUnseen(ctx, askPress.With(g.out.format.code(key, 20)), key)
	}
	for i := range found.Controls {
		found.Controls[i].Figures, found.Controls[i].Statement = found.Figures, g.statement
	}
	s := found.Controls[max(0, slices.IndexFunc(found.Controls, func(s situation) bool { return s.byPage() != "" }))]
	c := commitment{situation: s, consequence: judge(s), how: askPress.With(g.out.format.code(s.Name, 120))}
	if s.Name == "" && s.Form != nil {
		c.how = askEnter.With()
	}
	if len(strings.Fields(g.droppedOn)) <= 4 && verbIn(g.droppedOn) == deletes {
		c.consequence, c.how = deletes, askDrag.With(g.out.format.code(s.Name, 120), g.out.format.code(g.droppedOn, 60))
	}
	return g.checkIn(ctx, w, c)
}

// checkIn is for what is about to be done in a document, which may commit the person to nothing.
func (g *consent) checkIn(ctx context.Context, w *world, c commitment) (err error) {
	c.site = hostAt(w.tab.address())
	if c.identity = []any{w.tab.address(), fmt.Sprint(w.library, c.ID)}; w.host != nil {
		if site, _ := w.site(ctx); site != nil && site.Host != c.site {
			c.site += " " + site.Host
		}
	}
	if g.agreed != "" { // it is no less weighty because its price has gone from the page
		c.consequence = cmp.Or(c.consequence, confirms)
	}
	if c.consequence != "" {
		if err := g.require(c, func() ([]byte, error) { return g.picture(ctx, w, c.situation) }); err != nil {
			return err
		}
		_, err = run[any](ctx, w, "noteShownAtYes")
	}
	g.window.lastPress = lastPress{c, c.consequence != ""}
	return err
}

// checkDialog is for accepting a page's confirm() or prompt(). No screenshot can be taken while that is open.
func (g *consent) checkDialog(d *dialog) error {
	s := situation{Kind: "button", Name: "OK", Text: d.Message, Near: d.Message, InDialog: true, IsNew: true, Statement: g.statement}
	c := commitment{situation: s, consequence: judge(s), how: askAccept.With(g.out.format.code(d.Message, 300)), site: hostAt(d.tab.address())}
	if c.consequence == "" {
		return nil
	}
	if site := hostAt(d.URL); site != "" && site != c.site {
		c.site += " " + site
	}
	// The item is that of the control which opened it.
	c.Kind, c.identity = dialogKind, []any{d.tab.address(), fmt.Sprintf("%p", d)}
	c.Near, c.InRow, c.Headings = g.previous.item(), true, []string{d.Message}
	return g.require(c, func() ([]byte, error) { return nil, errDialog })
}

// checkScript is for a script, which asks if it looks as if it clicks or sends.
func (g *consent) checkScript(ctx context.Context, script string) error {
	if g.statement == "" && !riskyScript().MatchString(script) {
		return nil
	}
	return g.checkUnseen(ctx, askScript.With(g.out.format.code(script, 600)), script)
}

// checkUnseen asks about an action that has no control to be judged by.
func (g *consent) checkUnseen(ctx context.Context, how say.Text, identity any) error {
	top, err := g.window.activeWorld(ctx)
	if err != nil {
		return err
	}
	s := situation{IsField: true, Statement: g.statement}
	if s.Figures, err = run[string](ctx, top, "figuresOnPage"); err != nil {
		return err
	}
	address := top.tab.address()
	c := commitment{s, cmp.Or(judge(s), confirms), how, hostAt(address), []any{address, string(encode(identity))}}
	return g.require(c, func() ([]byte, error) { return g.camera.capture(ctx) })
}

// require lets a commitment through if the person has agreed to it, and otherwise has the step pause and ask.
func (g *consent) require(c commitment, picture func() ([]byte, error)) error {
	switch {
	case g.usedYes && !c.isGranted(g.env.Grants()):
		return errYesUsed
	case g.agreed == c.fingerprint():
		g.out.say("The person was asked, and agreed.")
	case (g.agreed == "" || g.usedYes) && c.isGranted(g.env.Grants()):
		g.out.say("The person has allowed the like on this site.")
	case g.previous.isAgreed && c.onlyConfirms(g.previous.commitment):
		g.out.say("This confirms what the person has just agreed to.")
	case !g.env.MayAsk():
		return errCannotAsk
	default:
		request := c.request(g.out.format, g.env.Language())
		if g.agreed != "" {
			request.Prompt = askChanged.In(g.env.Language()) + " " + request.Prompt
		}
		if file, err := g.camera.keepPicture(picture()); err == nil {
			g.out.result.Sent = []store.File{file}
		}
		g.window.lastPress = g.previous // for when the action is run again
		return &leaveNeeded{request}
	}
	g.usedYes = true
	return nil
}

// picture shows a control of a document, which may be in a frame.
func (g *consent) picture(ctx context.Context, w *world, s situation) ([]byte, error) {
	for depth, host := 0, w.host; host != nil && depth < maxFrameDepth; depth, host = depth+1, host.world.host {
		corner, err := run[point](ctx, host.world, "cornerOfFrame", host.ID)
		if err != nil {
			return nil, err
		}
		s.Box, s.Area = s.Box.moved(corner.X, corner.Y), s.Area.moved(corner.X, corner.Y)
	}
	screenshot, err := g.camera.capture(ctx)
	if err != nil {
		return nil, err
	}
	return closeUp(screenshot, s.Box, s.Area)
}

func hostAt(address string) string {
	if site := siteAt(address); site != nil {
		return site.Host
	}
	return ""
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
