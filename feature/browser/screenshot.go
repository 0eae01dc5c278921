package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"

	"deckhand/agent/workspace"
	"deckhand/store"
)

const maxScreenshot, jpegQuality = 3 << 20, 75

var (
	errShowsPassword = errors.New("the page shows a password, so no screenshot is taken")
	errNoPicture     = errors.New("the browser gave no usable screenshot")
)

func (t *tab) capture(ctx context.Context) ([]byte, error) {
	shot, err := call(ctx, t, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(jpegQuality)), OptimizeForSpeed: new(true),
	})
	if err == nil && (len(shot.Data) > maxScreenshot || http.DetectContentType(shot.Data) != "image/jpeg") {
		err = errNoPicture
	}
	return shot.Data, err
}

// shot is a screenshot that is on its way. Decoded waits for it too.
type shot struct {
	taken   func() ([]byte, error)
	decoded func() (canvas, error)
}

// startCapture begins a screenshot. One that is sure to be drawn on is decoded as soon as it comes.
func (t *tab) startCapture(ctx context.Context, isWanted bool) *shot {
	taken := begin(func() ([]byte, error) { return t.capture(ctx) })
	decode := func() (canvas, error) {
		screenshot, err := taken()
		if err != nil {
			return canvas{}, err
		}
		return newCanvas(screenshot)
	}
	if isWanted {
		decode = begin(decode)
	}
	return &shot{taken, decode}
}

// camera takes screenshots for the model and the person, but none that would show a password.
type camera struct {
	window    *window
	out       *resultWriter
	files     workspace.Files
	workspace *workspace.Workspace
}

func (c camera) showsPassword(v *view) bool {
	checker := formatter{redact: c.out.format.redact}
	text := checker.lines(v, maxPageText)
	return checker.sawPassword || c.out.format.redact(text) != text
}

// capture takes a JPEG of the active tab, unless that shows a password.
func (c camera) capture(ctx context.Context) ([]byte, error) {
	v, err := c.window.activeView(ctx)
	if err != nil {
		return nil, err
	} else if c.showsPassword(v) {
		return nil, errShowsPassword
	}
	return v.worlds[0].tab.capture(ctx)
}

func (c camera) keepPicture(picture []byte, err error) (store.File, error) {
	if err != nil {
		return store.File{}, err
	}
	return c.files.Keep("screenshot.jpg", bytes.NewReader(picture), maxScreenshot)
}

// largeDrawing is the area, in pixels, from which a drawing is more than an ornament.
const largeDrawing = 200 * 150

// needsPicture reports whether a view has something that its text cannot tell: a drawing, a CAPTCHA, icons, or nothing to read.
func (v *view) needsPicture() bool {
	const manyIcons = 3
	icons, hasWords := 0, false
	for _, e := range v.elements {
		if e.Unnamed && e.Kind != "cell" && e.Kind != "checkbox" && e.Value == "" {
			icons++
		}
		hasWords = hasWords || e.Name != "" || strings.TrimSpace(e.Text) != ""
	}
	return v.Pictured >= largeDrawing || icons >= manyIcons || !hasWords || slices.ContainsFunc(v.elements, isCaptcha)
}

// illustrate gives the model a screenshot with the numbers on it, if it needs one. Otherwise only the task page gets one, as it was taken.
func (c camera) illustrate(v *view, s *shot) {
	if c.showsPassword(v) {
		c.out.say("There is no screenshot, because the page shows a password.")
		return
	}
	if !c.out.wantsPicture && !v.needsPicture() {
		c.out.picture, _ = c.keepPicture(s.taken()) // the page can do without
		return
	}
	var picture store.File
	drawing, err := s.decoded()
	if err == nil {
		picture, err = c.keepPicture(drawing.marked(v.elements))
	}
	if err != nil {
		c.out.say("No screenshot could be taken.")
		return
	}
	c.out.result.Images = []store.File{picture}
}

func (o observer) look(context.Context, action) error {
	if o.out.wantsPicture = true; !o.env.Sees() {
		return errors.New("this model cannot be shown pictures; go by the text")
	}
	return nil
}

func (c camera) screenshot(ctx context.Context, _ action) error {
	picture, err := c.capture(ctx)
	if err != nil {
		return err
	}
	name, err := c.save(ctx, "screenshots/%s.jpg", picture)
	if err == nil {
		c.out.wantsPicture = true
		c.out.say("Saved %s.", name)
	}
	return err
}

// save writes a file in the conversation's folder, under a pattern that takes the time, and records it in the result.
func (c camera) save(ctx context.Context, pattern string, content []byte) (name string, err error) {
	name = c.files.OwnName(fmt.Sprintf(pattern, time.Now().UTC().Format("150405.000")))
	file, err := c.files.Keep(path.Base(name), bytes.NewReader(content), int64(len(content)))
	if err == nil {
		err = c.workspace.UseFiles(ctx, func(box workspace.Box) error { return box.Write(ctx, c.workspace.Path(name), bytes.NewReader(content)) })
	}
	if err == nil {
		file.Name, file.Source = name, c.workspace.Path(name)
		c.out.result.Saved = append(c.out.result.Saved, file)
	}
	return name, err
}
