package browser

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/chromedp/cdproto/input"

	"deckhand/agent"
)

// hands do to a page what a person does with a mouse (here) and keys (keyboard.go), once egress and consent allow it.
type hands struct {
	window  *window
	out     *resultWriter
	finder  finder
	aimer   aimer
	consent *consent
	egress  egress
	secrets agent.TaskSecrets
}

// inputError drops the errors that only show that an input took effect: it opened a dialog, or closed its tab.
func inputError(err error) error {
	if errors.Is(err, errDialog) || errors.Is(err, errClosed) {
		return nil
	}
	return err
}

// mouse is a tab's mouse, with the modifier keys that are held down.
type mouse struct {
	tab  *tab
	held int64
}

func (m mouse) send(ctx context.Context, kind input.DispatchMouseEventType, at point, button input.MouseButton, clicks int64) error {
	event := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: button, ClickCount: clicks, Modifiers: m.held}
	if button == input.MouseButtonLeft && kind != input.DispatchMouseEventTypeMouseReleased {
		event.Buttons = 1
	}
	return inputError(do(ctx, m.tab, input.DispatchMouseEvent, event))
}

func (m mouse) move(ctx context.Context, to point) error {
	return m.send(ctx, input.DispatchMouseEventTypeMouseMoved, to, input.MouseButtonNone, 0)
}

// withMouse moves to a spot and does some work there, with the keys that the action holds.
func (h hands) withMouse(ctx context.Context, on spot, a action, work func(mouse) error) error {
	held, err := parseHeld(a.Hold)
	if err == nil && held != 0 { // which keys are held is one more choice
		err = h.egress.checkFrame(ctx, on.world, false)
	}
	if err != nil {
		return err
	}
	m := mouse{on.world.tab, held}
	m.tab.setModifiers(held, true)
	defer m.tab.setModifiers(held, false)
	if err := m.move(ctx, on.at); err != nil {
		return err
	}
	return work(m)
}

// target is where a click or a hover goes. A model that works by points is shown the outcome.
func (h hands) target(ctx context.Context, a action) (spot, error) {
	if !a.hasPoint() {
		return h.aimer.aim(ctx, a.Element, a.Text, nil)
	}
	h.out.wantsPicture = true
	return h.aimer.aim(ctx, a.Element, "", &point{a.X, a.Y})
}

func (h hands) click(ctx context.Context, a action) error {
	on, err := h.target(ctx, a)
	if err != nil {
		return err
	}
	if on.Kind == frameKind {
		return errors.New("that is a frame; click one of the elements in it")
	}
	return on.world.withAftermath(ctx, func() error { return h.clickAt(ctx, on, a) })
}

// clickAt is one click of the left button, unless the action is double_click or right_click.
func (h hands) clickAt(ctx context.Context, on spot, a action) error {
	button, clicks := input.MouseButtonLeft, int64(1)
	if a.Do == "right_click" {
		button = input.MouseButtonRight
	} else if err := h.consent.checkControl(ctx, on.world, on.ID, ""); err != nil {
		return err
	}
	if a.Do == "double_click" && !h.consent.usedYes { // a double click could pay twice on one yes
		clicks = 2
	}
	return h.withMouse(ctx, on, a, func(m mouse) (err error) {
		for count := int64(1); count <= clicks && err == nil; count++ {
			if err = m.send(ctx, input.DispatchMouseEventTypeMousePressed, on.at, button, count); err == nil {
				err = m.send(ctx, input.DispatchMouseEventTypeMouseReleased, on.at, button, count)
			}
		}
		return err
	})
}

func (h hands) hover(ctx context.Context, a action) error {
	on, err := h.target(ctx, a)
	if err != nil {
		return err
	}
	return h.withMouse(ctx, on, a, func(mouse) error { return nil })
}

func (h hands) drag(ctx context.Context, a action) error {
	var start *point
	if len(a.From) == 2 {
		start, h.out.wantsPicture = &point{a.From[0], a.From[1]}, true
	} else if a.Element == 0 && a.Text == "" {
		return errors.New("nothing was named; give element, text or from, where the drag begins")
	}
	from, err := h.aimer.aim(ctx, a.Element, a.Text, start)
	if err != nil {
		return err
	}
	to := from.at.plus(point{coarse(a.X, 1, width), coarse(a.Y, 1, height)})
	if a.To != 0 {
		target, err := h.finder.find(ctx, a.To)
		if err == nil {
			h.consent.droppedOn = target.Name
			to, err = h.finder.pointOn(ctx, a.To, target)
		}
		if err != nil {
			return err
		}
	} else if math.Hypot(a.X, a.Y) < 10 {
		return errors.New("it would go nowhere; give to, or x and y of at least 10 pixels") // less would be a click
	} else if under, err := h.aimer.hit(ctx, to); err == nil { // there is nothing beyond the view
		h.consent.droppedOn = under.Name
	}
	if err := h.egress.checkDrop(ctx, from.world, to); err != nil {
		return err
	}
	if err := h.consent.checkControl(ctx, from.world, from.ID, ""); err != nil { // as on "Slide to pay"
		return err
	}
	return h.withMouse(ctx, from, a, func(m mouse) error { return m.drag(ctx, from.at, to) })
}

// drag serves both pages that follow the mouse and those that use the browser's own drag and drop.
func (m mouse) drag(ctx context.Context, from, to point) error {
	t := m.tab
	t.chromium.locked(func() { t.dragged = nil })
	sendAsync(t.chromium.conn, t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer sendAsync(t.chromium.conn, t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{})
	err := m.send(ctx, input.DispatchMouseEventTypeMousePressed, from, input.MouseButtonLeft, 1)
	for _, share := range []float64{.1, .3, .6, .9, 1} {
		if err == nil {
			on := from.plus(point{(to.X - from.X) * share, (to.Y - from.Y) * share})
			err = m.send(ctx, input.DispatchMouseEventTypeMouseMoved, on, input.MouseButtonLeft, 0)
		}
	}
	var data *input.DragData
	t.chromium.locked(func() { data = t.dragged })
	for _, kind := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		if data != nil && err == nil {
			err = inputError(do(ctx, t, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: to.X, Y: to.Y, Data: data, Modifiers: m.held}))
		}
	}
	if err != nil {
		return err
	}
	return m.send(ctx, input.DispatchMouseEventTypeMouseReleased, to, input.MouseButtonLeft, 1)
}

// coarse rounds a distance away from zero to whole steps, and bounds it. The page can measure it, and its digits could spell something out.
func coarse(distance, step, limit float64) float64 {
	return math.Copysign(math.Ceil(min(math.Abs(distance), limit)/step)*step, distance)
}

// screensOf is how far a scroll goes, in screens.
func screensOf(a action) point {
	const mostScreens = 100
	if a.X, a.Y = coarse(a.X, .1, mostScreens), coarse(a.Y, .1, mostScreens); a.X == 0 {
		a.Y = cmp.Or(a.Y, 1)
	}
	const overlap = 0.9 // so that a line at the edge, or under a fixed bar, is not missed
	return point{a.X * overlap, a.Y * overlap}
}

// turnWheel scrolls a canvas, whose content only its page can move.
func (h hands) turnWheel(ctx context.Context, a action) error {
	e, at, err := h.finder.locate(ctx, a.Element)
	if err != nil {
		return err
	}
	by := screensOf(a)
	return inputError(e.world.tab.wheel(ctx, at, point{by.X * (e.Box.Right - e.Box.Left), by.Y * (e.Box.Bottom - e.Box.Top)}))
}

func (t *tab) wheel(ctx context.Context, at, by point) error {
	// Chromium wants both distances, and cdproto's type leaves out a zero.
	event := map[string]any{"type": input.DispatchMouseEventTypeMouseWheel, "x": at.X, "y": at.Y, "deltaX": by.X, "deltaY": by.Y}
	return t.send(ctx, input.DispatchMouseEvent.Method, event, new(any))
}

func (h hands) scroll(ctx context.Context, a action) error {
	w, err := h.window.activeWorld(ctx)
	if err != nil {
		return err
	}
	id := 0
	if a.Element != 0 {
		e, err := h.finder.find(ctx, a.Element)
		if err == nil && e.Kind == "canvas" && a.Text == "" {
			return h.turnWheel(ctx, a)
		} else if err == nil && e.Kind == frameKind {
			w, err = e.world.inside(ctx, e.ID)
		} else if err == nil {
			w, id = e.world, e.ID
		}
		if err != nil {
			return err
		}
	}
	if a.Text != "" {
		found, err := run[bool](ctx, w, "scrollToText", a.Text, id)
		if err == nil && !found {
			err = errNoText
		}
		return err
	}
	by := screensOf(a)
	moved, err := run[bool](ctx, w, "scroll", id, by.X, by.Y)
	if err == nil && !moved {
		h.out.say("It scrolls no further that way.")
		h.out.advise("To scroll a canvas, give it as element.")
	}
	return err
}
