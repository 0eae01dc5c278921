package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"sync"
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

// startCanvas begins a screenshot, and returns a function that waits for it.
func (t *tab) startCanvas(ctx context.Context) func() (canvas, error) {
	wait := sync.OnceValues(func() (canvas, error) {
		screenshot, err := t.capture(ctx)
		if err != nil {
			return canvas{}, err
		}
		return newCanvas(screenshot)
	})
	go func() { _, _ = wait() }()
	return wait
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

// markedPicture is the screenshot for the model.
func (c camera) markedPicture(v *view, taken func() (canvas, error)) (store.File, error) {
	if c.showsPassword(v) {
		return store.File{}, errShowsPassword
	}
	picture, err := taken()
	if err != nil {
		return store.File{}, err
	}
	return c.keepPicture(picture.marked(v.elements))
}

func (c camera) screenshot(ctx context.Context, _ action) error {
	picture, err := c.capture(ctx)
	if err != nil {
		return err
	}
	name := c.files.OwnName(fmt.Sprintf("screenshots/%s.jpg", time.Now().UTC().Format("150405.000")))
	file, err := c.files.Keep(path.Base(name), bytes.NewReader(picture), maxScreenshot)
	if err == nil {
		err = c.workspace.UseFiles(ctx, func(box workspace.Box) error { return box.Write(ctx, c.workspace.Path(name), bytes.NewReader(picture)) })
	}
	if err == nil {
		file.Name, file.Source = name, c.workspace.Path(name)
		c.out.result.Saved = append(c.out.result.Saved, file)
		c.out.say("Saved %s.", name)
	}
	return err
}
