package browser

import (
	"context"
	"errors"
	"slices"
	"strings"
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

// part is a run of text, or an element if it has an ID.
type part struct {
	Text string

	ID                int
	Kind, Name, Value string
	Flags, Options    []string
	// Long is set if the element's text follows it, being too much for a name.
	Long bool
	// At is where a click reaches it, and Origin is where a frame's content begins.
	At     *point
	Origin point
	Box    rectangle
}

// element is a part of a document. It has a number once the model has been shown it.
type element struct {
	part
	world  *world
	number int
}

// view is what is to be seen of a document and its frames.
type view struct {
	URL, Title   string
	Above, Below float64
	Parts        []part
	// Masked is set if looking has hidden a password that was to be seen before.
	Masked bool

	// elements are Parts with those of the frames in their places, and worlds the documents that they came from.
	elements []*element
	worlds   []*world
}

// bulk is about how many bytes the document's own parts hold.
func (v *view) bulk() (size int) {
	for _, p := range v.Parts {
		size += len(p.Text) + len(p.Name) + len(p.Value)
		for _, option := range p.Options {
			size += len(option)
		}
	}
	return size
}

// survey finds what is in view in a tab. A page that moves on meanwhile is looked at again.
func (w *window) survey(ctx context.Context, t *tab) (v *view, err error) {
	for range 3 {
		var top *world
		if top, err = t.top(ctx); err == nil {
			v, err = top.look(ctx, nil, 0, new(maxFrames))
		}
		if !refused(err) {
			break
		}
		w.locked(func() { t.resetFrame(t.mainFrame()) })
		w.settle(ctx)
	}
	if err == nil && strings.HasPrefix(v.URL, "http") { // a pop-up's first page can arrive unreported
		w.locked(func() { t.url = bound(v.URL) })
	}
	return v, err
}

// number readies a view for the model. An element keeps its number for as long as it lives.
func (w *window) number(v *view) {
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

func (w *world) look(ctx context.Context, limits *rectangle, depth int, framesLeft *int) (*view, error) {
	v, err := w.walk(ctx, limits)
	if err != nil {
		return nil, err
	}
	v.worlds = []*world{w}
	*framesLeft -= v.bulk() / frameBytes
	for _, p := range v.Parts {
		if p.Kind != frameKind {
			v.elements = append(v.elements, &element{part: p, world: w})
			continue
		}
		if *framesLeft--; *framesLeft < 0 || depth >= maxFrameDepth {
			continue
		}
		inner, err := w.lookInside(ctx, p, depth+1, framesLeft)
		if _, failed := errors.AsType[*pageError](err); failed || refused(err) {
			continue // a frame that is loading or gone does not spoil the page
		} else if err != nil {
			return nil, err
		}
		p.Value = inner.URL
		if inner.Below > 4 {
			p.Flags = []string{"more below"}
		}
		v.elements = slices.Concat(v.elements, []*element{{part: p, world: w}}, inner.elements, []*element{{part: part{Text: "\n(end of frame)\n"}}})
		v.worlds, v.Masked = append(v.worlds, inner.worlds...), v.Masked || inner.Masked
	}
	return &v, nil
}

// lookInside gives a frame's view in this document's coordinates, less what this document covers.
func (w *world) lookInside(ctx context.Context, frame part, depth int, framesLeft *int) (*view, error) {
	inner, err := w.inside(ctx, frame.ID)
	if err != nil {
		return nil, err
	}
	v, err := inner.look(ctx, new(frame.Box.moved(-frame.Origin.X, -frame.Origin.Y)), depth, framesLeft)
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
