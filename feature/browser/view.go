package browser

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
)

const (
	maxFrames     = 20
	maxFrameDepth = 4
	// Each frameBytes of a view counts as one more frame, so that bulky frames cannot fill the gateway's memory.
	frameBytes = 256 << 10
	// maxPageText bounds, in characters, the text and the markup taken from one document.
	maxPageText = 4 << 20
	frameKind   = "frame"
)

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func (p point) plus(q point) point { return point{p.X + q.X, p.Y + q.Y} }

type rectangle struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
}

func (r rectangle) moved(x, y float64) rectangle {
	return rectangle{r.Left + x, r.Top + y, r.Right + x, r.Bottom + y}
}

// viewPart is a run of text or, if it has an ID, an element.
type viewPart struct {
	Text string

	ID                int
	Kind, Name, Value string
	Flags, Options    []string
	// Long is set if the element's text is too long for a name, and follows it as a part of its own.
	Long bool
	// Unnamed is set if the page gives it no label, so that Name is only a hint from its markup.
	Unnamed bool
	// At is where a click reaches it, and Origin is where a frame's content begins.
	At     *point
	Origin point
	Box    rectangle
}

// element is a viewPart with its document. It has a number once the model has been shown it.
type element struct {
	viewPart
	world  *world
	number int
}

// view is what is to be seen of a document and its frames.
type view struct {
	URL, Title   string
	Above, Below float64
	Parts        []viewPart
	// Masked is set if reading the view hid a password, which an earlier screenshot may therefore show.
	Masked bool
	// Busy is set if the page shows that it is loading. Pictured is the area, in pixels, of the largest drawing that the text cannot tell of.
	Busy     bool
	Pictured float64
	Messages struct{ Fresh, InView []string }

	// elements is Parts with each frame's content put in, and worlds holds the documents that they came from.
	elements []*element
	worlds   []*world
	// ownText waits for the document's whole text. A caller that needs it soon has it read while the frames are.
	ownText func() (string, error)
}

// size is about how many bytes the document's own parts hold.
func (v *view) size() (size int) {
	for _, p := range v.Parts {
		size += len(p.Text) + len(p.Name) + len(p.Value)
		for _, option := range p.Options {
			size += len(option)
		}
	}
	return size
}

// reading is what the documents of one view share.
type reading struct {
	framesLeft int
	wantsText  bool
	listeners  func() ([]cdp.BackendNodeID, error)
}

// begin starts some work, and returns a function that waits for it.
func begin[T any](work func() (T, error)) func() (T, error) {
	wait := sync.OnceValues(work)
	go func() { _, _ = wait() }()
	return wait
}

// readView finds what is in view in a tab. It tries again if the page is replaced meanwhile.
func (w *window) readView(ctx context.Context, t *tab, wantsText bool) (v *view, err error) {
	for range 3 {
		var top *world
		r := &reading{maxFrames, wantsText, begin(func() ([]cdp.BackendNodeID, error) { return t.listeners(ctx) })}
		if top, err = t.topWorld(ctx); err == nil {
			v, err = top.view(ctx, nil, 0, r)
		}
		if !isProtocolError(err) {
			break
		}
		w.locked(func() { t.resetFrame(t.mainFrame()) })
		w.waitUntilReady(ctx)
	}
	if err == nil && strings.HasPrefix(v.URL, "http") { // a pop-up's first page can arrive unreported
		w.locked(func() { t.url = limitLength(v.URL) })
	}
	return v, err
}

// assignNumbers numbers a view's elements for the model. An element keeps its number for as long as it lives.
func (w *window) assignNumbers(v *view) {
	for _, e := range v.elements {
		if e.ID == 0 {
			continue
		}
		if known := e.world.listed[e.ID]; known != nil {
			e.number = known.number
		} else {
			w.lastNumber++
			e.number = w.lastNumber
		}
		e.world.listed[e.ID] = e
	}
}

func (w *world) view(ctx context.Context, limits *rectangle, depth int, r *reading) (*view, error) {
	v, err := w.walk(ctx, limits, r)
	if err != nil {
		return nil, err
	}
	v.worlds = []*world{w}
	v.ownText = func() (string, error) { return run[string](ctx, w, "wholeText", maxPageText) }
	if r.wantsText && depth == 0 {
		v.ownText = begin(v.ownText)
	}
	w.keepMessages(v.Messages.Fresh)
	w.messagesInView = v.Messages.InView
	r.framesLeft -= v.size() / frameBytes
	for _, p := range v.Parts {
		if p.Kind != frameKind {
			v.elements = append(v.elements, &element{viewPart: p, world: w})
			continue
		}
		if r.framesLeft--; r.framesLeft < 0 || depth >= maxFrameDepth {
			continue
		}
		inner, err := w.frameView(ctx, p, depth+1, r)
		if _, failed := errors.AsType[*pageError](err); failed || isProtocolError(err) {
			continue // a frame that is loading or gone does not spoil the page
		} else if err != nil {
			return nil, err
		}
		p.Value = inner.URL
		if inner.Below > 4 {
			p.Flags = []string{"more below"}
		}
		v.elements = slices.Concat(v.elements, []*element{{viewPart: p, world: w}}, inner.elements, []*element{{viewPart: viewPart{Text: "\n(end of frame)\n"}}})
		v.worlds, v.Masked = append(v.worlds, inner.worlds...), v.Masked || inner.Masked
		v.Pictured = max(v.Pictured, inner.Pictured)
	}
	return &v, nil
}

// frameView returns a frame's view in this document's coordinates, without the elements that this document covers.
func (w *world) frameView(ctx context.Context, frame viewPart, depth int, r *reading) (*view, error) {
	inner, err := w.inside(ctx, frame.ID)
	if err != nil {
		return nil, err
	}
	v, err := inner.view(ctx, new(frame.Box.moved(-frame.Origin.X, -frame.Origin.Y)), depth, r)
	if err != nil {
		return nil, err
	}
	points := []point{}
	for _, e := range v.elements {
		if e.Box = e.Box.moved(frame.Origin.X, frame.Origin.Y); e.At != nil {
			e.At = new(e.At.plus(frame.Origin))
			points = append(points, *e.At)
		}
	}
	reached, err := run[[]bool](ctx, w, "reachThrough", frame.ID, points)
	v.elements = slices.DeleteFunc(v.elements, func(e *element) (covered bool) {
		if e.At != nil && len(reached) > 0 {
			covered, reached = !reached[0], reached[1:]
		}
		return covered
	})
	return v, err
}

func (w *window) activeView(ctx context.Context) (*view, error) {
	t, err := w.activeTab(ctx)
	if err != nil {
		return nil, err
	}
	return w.readView(ctx, t, false)
}
