package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"deckhand/agent"
)

// maxKeystrokes is how much of a text is typed key by key, as masks and suggestions need. The rest is pasted before it.
const maxKeystrokes = 40

const (
	alt = 1 << iota
	control
	meta
	shift
)

var modifiers = map[string]int64{"alt": alt, "control": control, "ctrl": control, "meta": meta, "cmd": control, "shift": shift}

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

func (t *tab) strike(ctx context.Context, key *kb.Key, held int64) error {
	event := input.DispatchKeyEventParams{Type: kb.KeyDown, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows, Modifiers: held}
	if key.Shift {
		event.Modifiers |= shift
	}
	if key.Print && held&^shift == 0 {
		event.Text, event.UnmodifiedText = key.Text, key.Unmodified
	}
	if err := do(ctx, t, input.DispatchKeyEvent, event); err != nil {
		return dispatched(err)
	}
	event.Type, event.Text, event.UnmodifiedText = kb.KeyUp, "", ""
	return dispatched(do(ctx, t, input.DispatchKeyEvent, event))
}

func (s *step) press(ctx context.Context, a action) error {
	key, held, err := parseKey(a.Text)
	if err != nil {
		return err
	}
	copies := held&(control|meta) != 0 && (key.Key == "c" || key.Key == "x" || key.Key == "Insert") || held&shift != 0 && key.Key == "Delete"
	if copies && s.is(func() bool { return len(s.sealed) > 0 }) {
		return errors.New("nothing can be copied once a password has been typed; type the text instead")
	}
	top, err := s.topOfFront(ctx)
	if err != nil {
		return err
	}
	if a.Element != 0 {
		e, _, err := s.aim(ctx, a.Element)
		if err == nil {
			_, err = s.attempt(ctx, a.Element, e, "focusOn")
		}
		if err != nil {
			return err
		}
	}
	if key.Key == "Enter" || key.Key == " " {
		if done, err := s.approveInput(ctx, top, 0, key.Key); !done {
			return err
		}
	}
	return top.tab.strike(ctx, key, held)
}

func (s *step) typeText(ctx context.Context, a action) error {
	e, _, err := s.aim(ctx, a.Element)
	if err != nil {
		return err
	}
	if agent.Placeholder.MatchString(a.Text) {
		return s.fillPassword(ctx, a, e)
	}
	ready, err := s.attempt(ctx, a.Element, e, "readyToType", a.Text)
	if err != nil || ready.Done {
		return err
	}
	if ready.OneLine { // there even a pasted line break sends the form
		a.Text = strings.Join(strings.FieldsFunc(a.Text, func(r rune) bool { return r == '\r' || r == '\n' }), " ")
	}
	t, letters := e.world.tab, []rune(a.Text)
	if len(letters) == 0 {
		return t.strike(ctx, kb.Keys['\b'], 0)
	}
	paste := func(text []rune) error {
		return do(ctx, t, input.InsertText, input.InsertTextParams{Text: string(text)})
	}
	if strings.ContainsAny(a.Text, "\r\n\t") { // as keys, these would send a message or move the focus to a button
		return paste(letters)
	}
	if bulk := len(letters) - maxKeystrokes; bulk > 0 {
		err, letters = paste(letters[:bulk]), letters[bulk:]
	}
	for _, letter := range letters {
		if err != nil {
			break
		}
		if key := kb.Keys[letter]; key != nil && letter >= ' ' && letter <= '~' {
			err = t.strike(ctx, key, 0)
		} else {
			err = paste([]rune{letter})
		}
	}
	return err
}

func (s *step) choose(ctx context.Context, a action) error {
	e, _, err := s.aim(ctx, a.Element)
	if err != nil {
		return err
	}
	if _, err = s.attempt(ctx, a.Element, e, "choose", a.Text); errors.Is(err, errDialog) {
		return nil
	}
	return err
}
