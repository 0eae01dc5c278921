package browser

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/internal/trim"
	"deckhand/store"
)

// resultMargin is the room left in a result for what the agent's loop and the <untrusted> tags add.
const resultMargin = 700

// pageState is a page as text. The model goes on seeing its heading after its body has been dropped as outdated.
type pageState struct{ heading, body string }

// keptPage is the page text that was stored last, so that the same text is not stored again at every step.
type keptPage struct {
	sum  [sha256.Size]byte
	file store.File
}

// observer describes pages for the model, and keeps their text so that quotes can be checked.
type observer struct {
	window *window
	out    *resultWriter
	camera camera
	env    *agent.ToolEnv
	// atCaptcha is the advice for a page that has one.
	atCaptcha string
}

// observe describes the active tab, and adds its whole text and its screenshot to the result.
func (o observer) observe(ctx context.Context) (pageState, error) {
	if d := o.window.openDialog(); d != nil {
		o.out.advise("Answer the dialog with accept or dismiss.")
		return pageState{o.heading(d.tab, ""), fmt.Sprintf("A %.20s dialog is open: %s", d.Type, o.out.format.quoted(d.Message, 1000))}, nil
	}
	if o.out.replacesView {
		return pageState{}, nil
	}
	t, err := o.window.activeTab(ctx)
	if err != nil {
		return pageState{}, err
	}
	var screenshot *shot
	before := o.window.currentPage()
	if o.env.Sees() && t.address() != blankURL {
		screenshot = t.startCapture(ctx, o.out.wantsPicture)
	}
	v, err := o.window.readView(ctx, t, true)
	if err != nil {
		return pageState{}, err
	}
	wholeText := begin(func() (string, error) { return v.wholeText(ctx) })
	o.window.assignNumbers(v)
	o.tellMessages(v)
	if note := t.loadingNote(v); note != "" {
		o.out.say("%s", note)
		o.out.advise("If something is missing, wait.")
	}
	if slices.ContainsFunc(v.elements, isCaptcha) {
		o.out.advise("%s", o.atCaptcha)
	}
	heading := o.heading(t, v.Title)
	room := agent.MaxResult - resultMargin - len(heading) - len(history.Lines(o.out.ownLines...)) - len(history.Lines(o.out.pageLines...))
	body := cmp.Or(o.out.format.view(v, room), "(Nothing is in view.)")
	const least = 400
	if fitting := o.env.Fit(ctx)(body); fitting < len(body) { // the model's context is too small for it
		body = o.out.format.view(v, max(fitting, least))
	}
	if strings.HasSuffix(body, viewCut) {
		o.out.advise("Scroll down to see the rest.")
	}
	if v.Above > 4 || v.Below > 4 {
		body += fmt.Sprintf("\n(%.1f screens above, %.1f below)", v.Above/height, max(v.Below, 0)/height)
	}
	if t.address() == blankURL && len(v.elements) <= 1 {
		return pageState{heading, body}, nil
	}
	if o.env.Sees() {
		if screenshot == nil || v.Masked || o.window.currentPage() != before {
			screenshot = t.startCapture(ctx, o.out.wantsPicture)
		}
		o.camera.illustrate(v, screenshot)
	}
	text, err := wholeText()
	if err != nil {
		return pageState{}, err
	}
	return pageState{heading, body}, o.keepPage(t.address(), v.Title, text)
}

func (o observer) heading(active *tab, title string) string {
	var line string
	var others []string
	o.window.locked(func() {
		line = fmt.Sprintf("Tab %d: %s", active.number, trim.Clip(o.out.format.redact(active.url), 300))
		if title != "" {
			line += " " + o.out.format.quoted(title, 120)
		}
		if active.status >= http.StatusBadRequest {
			line += fmt.Sprintf(" (HTTP status %d)", active.status)
		}
	})
	for _, w := range []*window{o.window, o.window.other} {
		if w == nil || !w.alive() {
			continue
		}
		w.locked(func() {
			for _, t := range w.open {
				if t != active {
					others = append(others, fmt.Sprintf("%d: %s", t.number, trim.Clip(o.out.format.redact(t.url), 80)))
				}
			}
		})
	}
	if slices.Sort(others); len(others) > 0 {
		line += "\nOther tabs: " + strings.Join(others, ", ")
	}
	return line
}

// wholeText is all the text of the page, and of its frames in view.
func (v *view) wholeText(ctx context.Context) (string, error) {
	var texts []string
	left := maxPageText
	for i, w := range v.worlds {
		read := v.ownText
		if i > 0 {
			read = func() (string, error) { return run[string](ctx, w, "wholeText", max(left, 0)) }
		}
		text, err := read()
		if err != nil && !isProtocolError(err) {
			return "", err
		}
		texts, left = append(texts, trim.Clip(text, 3*left)), left-len(text)
	}
	return history.Lines(texts...), nil
}

// keepPage records what the model was shown of a page, so that quotes can be checked.
func (o observer) keepPage(address, title, text string) error {
	text = o.out.format.redact(text)
	if sum := sha256.Sum256([]byte(text)); sum != o.window.kept.sum {
		file, err := o.env.Files.Keep("page.md", strings.NewReader(text), int64(len(text)))
		if err != nil {
			return err
		}
		o.window.kept = keptPage{sum, file}
	}
	read := store.Page{URL: o.out.format.redact(address), Title: o.out.format.redact(limitLength(title)), Text: o.window.kept.file, Own: o.window.modelCouldHaveWritten(o.env, address)}
	o.out.result.Pages = slices.Insert(o.out.result.Pages, 0, read) // the first is the one to go back to after a restart
	return nil
}
