package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"deckhand/agent"
)

// maxKeystrokes is how much of a text's end is typed key by key, as input masks and suggestion lists need. The start is pasted.
const maxKeystrokes = 40

// The bits that the DevTools protocol gives the modifier keys.
const alt, control, meta, shift = 1, 2, 4, 8

var modifiers = map[string]int64{"alt": alt, "control": control, "ctrl": control, "meta": meta, "cmd": control, "shift": shift}

// navigationKeys move about a page and work its controls, so they tell it no more than clicks do.
var navigationKeys = []string{"Tab", "Enter", " ", "Escape", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown", "Home", "End"}

var namedKeys = sync.OnceValue(func() map[string]*kb.Key {
	keys := map[string]*kb.Key{}
	for _, key := range kb.Keys {
		if len(key.Key) > 1 {
			keys[strings.ToLower(key.Key)] = key
		}
	}
	keys["space"], keys["enter"], keys["return"], keys["esc"] = kb.Keys[' '], kb.Keys['\r'], kb.Keys['\r'], keys["escape"]
	return keys
})

// parseKey reads a name such as "Enter" or "Control+a".
func parseKey(name string) (key *kb.Key, held int64, err error) {
	for {
		first, rest, _ := strings.Cut(name, "+")
		modifier := modifiers[strings.ToLower(strings.TrimSpace(first))]
		if modifier == 0 || rest == "" {
			break
		}
		held, name = held|modifier, strings.TrimSpace(rest)
	}
	if held&^shift != 0 {
		name = strings.ToLower(name)
	}
	if letter, size := utf8.DecodeRuneInString(strings.ReplaceAll(name, "\n", "\r")); size == len(name) {
		key = kb.Keys[letter]
	} else {
		key = namedKeys()[strings.ToLower(strings.TrimSpace(name))]
	}
	if key == nil {
		return nil, 0, fmt.Errorf("%.30q is not a key; give one, such as Enter, Tab, ArrowDown or Control+a, and use type for text", name)
	}
	return key, held, nil
}

func heldNames(names string) []string {
	return strings.FieldsFunc(strings.ToLower(names), func(r rune) bool { return r == '+' || r == ',' || r == ' ' })
}

// parseHeld reads modifiers such as "Control+Shift".
func parseHeld(names string) (held int64, err error) {
	for _, name := range heldNames(names) {
		if held |= modifiers[name]; modifiers[name] == 0 {
			return 0, errors.New("can hold only Control, Shift, Alt or Meta")
		}
	}
	return held, nil
}

// setModifiers presses or releases the keys themselves, for pages that keep track of them. It does not wait, so that a dialog cannot leave one down.
func (t *tab) setModifiers(held int64, down bool) {
	for _, name := range []string{"alt", "control", "meta", "shift"} {
		if held&modifiers[name] == 0 {
			continue
		}
		key := namedKeys()[name]
		event := input.DispatchKeyEventParams{Type: kb.KeyUp, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows}
		if down {
			event.Type, event.Modifiers = kb.KeyDown, held
		}
		sendAsync(t.chromium.conn, t.session, input.DispatchKeyEvent, event)
	}
}

func (t *tab) pressKey(ctx context.Context, key *kb.Key, held int64) error {
	event := input.DispatchKeyEventParams{Type: kb.KeyDown, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows, Modifiers: held}
	if key.Shift {
		event.Modifiers |= shift
	}
	if key.Print && held&^shift == 0 {
		event.Text, event.UnmodifiedText = key.Text, key.Unmodified
	}
	if err := do(ctx, t, input.DispatchKeyEvent, event); err != nil {
		return inputError(err)
	}
	event.Type, event.Text, event.UnmodifiedText = kb.KeyUp, "", ""
	return inputError(do(ctx, t, input.DispatchKeyEvent, event))
}

func (h hands) press(ctx context.Context, a action) error {
	before := h.window.currentPage()
	return h.repeat(int(a.Times), func(h hands) error {
		if h.window.currentPage().tab != before.tab && before.tab != nil {
			return errors.New("another tab came to the front")
		}
		err := h.pressOnce(ctx, a)
		a.Element = 0 // the rest go where the focus has gone
		return err
	})
}

func (h hands) pressOnce(ctx context.Context, a action) error {
	name := a.Text
	if a.Hold != "" {
		name = strings.Join(append(heldNames(a.Hold), name), "+")
	}
	key, held, err := parseKey(name)
	if err != nil {
		return err
	}
	copies := held&(control|meta) != 0 && (key.Key == "c" || key.Key == "x" || key.Key == "Insert") || held&shift != 0 && key.Key == "Delete"
	if copies && h.window.lockedBool(func() bool { return len(h.window.passwordOrigins) > 0 }) {
		return errors.New("nothing can be copied once a password has been typed; type the text instead")
	}
	top, err := h.window.activeWorld(ctx)
	if err != nil {
		return err
	}
	if a.Element != 0 {
		e, _, err := h.finder.locate(ctx, a.Element)
		if err == nil {
			_, err = h.finder.runOn(ctx, a.Element, e, "focusOn")
		}
		if err != nil {
			return err
		}
	}
	if isInput := held&^shift != 0 || !slices.Contains(navigationKeys, key.Key); isInput || a.Element == 0 { // its element has been counted
		if err := h.egress.checkKey(ctx, top, isInput); err != nil {
			return err
		}
	}
	switch key.Key {
	case "Enter", " ":
		err = h.consent.checkControl(ctx, top, 0, key.Key)
	case "Delete":
		err = h.consent.checkDeleteKey(ctx, top, a)
	}
	if err != nil {
		return err
	}
	press := func() error { return top.tab.pressKey(ctx, key, held) }
	if key.Key == "Enter" && a.Times <= 1 {
		return top.withAftermath(ctx, press)
	}
	return press()
}

func (h hands) typeText(ctx context.Context, a action) error {
	isPassword := agent.Placeholder.MatchString(a.Text) // which the person gave for this very site
	if a.Element == 0 && !isPassword {
		return h.typeAtCaret(ctx, a.Text)
	}
	if err := h.egress.checkElement(ctx, a.Element, !isPassword); err != nil {
		return err
	}
	e, _, err := h.finder.locate(ctx, a.Element)
	if err != nil {
		return err
	}
	if isPassword {
		return h.fillPassword(ctx, a, e)
	}
	ready, err := h.finder.runOn(ctx, a.Element, e, "readyToType", a.Text)
	if err != nil || ready.Done {
		return err
	}
	return e.world.tab.enter(ctx, a.Text, ready.OneLine)
}

// typeAtCaret is for an editor that an earlier action has opened, and for replacing what is selected.
func (h hands) typeAtCaret(ctx context.Context, text string) error {
	top, err := h.window.activeWorld(ctx)
	if err != nil {
		return err
	}
	var ready elementReply
	w, err := top.innermost(ctx, func(w *world) (_ int, err error) {
		ready, err = run[elementReply](ctx, w, "readyAtCaret")
		return ready.Frame, err
	})
	if err == nil && ready.Problem != "" {
		err = errors.New("no field has the focus; give element, or first open an editor with double_click or Enter")
	}
	if err == nil {
		err = h.egress.checkFrame(ctx, w, true)
	}
	if err != nil {
		return err
	}
	return w.tab.enter(ctx, text, ready.OneLine)
}

// enter types into the field that has the focus.
func (t *tab) enter(ctx context.Context, text string, isOneLine bool) (err error) {
	if isOneLine { // in a one-line field even a pasted line break submits the form
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' }), " ")
	}
	letters := []rune(text)
	if len(letters) == 0 {
		return t.pressKey(ctx, kb.Keys['\b'], 0)
	}
	paste := func(text []rune) error {
		return do(ctx, t, input.InsertText, input.InsertTextParams{Text: string(text)})
	}
	if strings.ContainsAny(text, "\r\n\t") { // as keys, these would send a message or move the focus to a button
		return paste(letters)
	}
	if bulk := len(letters) - maxKeystrokes; bulk > 0 {
		err, letters = paste(letters[:bulk]), letters[bulk:]
	}
	for ; err == nil && len(letters) > 0; letters = letters[1:] {
		if key := kb.Keys[letters[0]]; key != nil && letters[0] >= ' ' && letters[0] <= '~' {
			err = t.pressKey(ctx, key, 0)
		} else {
			err = paste(letters[:1])
		}
	}
	return err
}

func (h hands) selectOption(ctx context.Context, a action) error {
	e, _, err := h.finder.locate(ctx, a.Element)
	if err == nil {
		err = h.consent.checkOption(ctx, e, a)
	}
	if err != nil {
		return err
	}
	err = e.world.withAftermath(ctx, func() error {
		chosen, err := h.finder.runOn(ctx, a.Element, e, "choose", a.Text)
		if chosen.Dropped {
			h.out.say("That option was selected, and now is not.")
		}
		return err
	})
	if errors.Is(err, errDialog) {
		return nil
	}
	return err
}

func (h hands) fillPassword(ctx context.Context, a action, e *element) error {
	secret, known := h.secrets.Get(strings.TrimSpace(a.Text))
	if !known {
		return errors.New("that is not a password that is held now; type the placeholder alone, or use ask_password again")
	}
	if !h.window.sealed() {
		return errPasswordBesideCode
	}
	if !h.window.claimOrigin(secret.Site, h.window.passwordOrigins, h.window.scriptOrigins) {
		return errors.New("a script has run on that site, so it cannot be given a password; restart the browser first")
	}
	_, err := h.finder.runOn(ctx, a.Element, e, "fillSecret", secret.Site, secret.Value, secret.IsCode)
	return err
}
