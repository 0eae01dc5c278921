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

	"deckhand/store"
)

const maxScreenshot, jpegQuality = 3 << 20, 75

var (
	errEchoed    = errors.New("the page shows a password, so no screenshot is taken")
	errNoPicture = errors.New("the browser gave no usable screenshot")
)

func (t *tab) photograph(ctx context.Context) ([]byte, error) {
	shot, err := call(ctx, t, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(jpegQuality)), OptimizeForSpeed: new(true),
	})
	if err == nil && (len(shot.Data) > maxScreenshot || http.DetectContentType(shot.Data) != "image/jpeg") {
		err = errNoPicture
	}
	return shot.Data, err
}

// startCanvas has a screenshot taken, and returns a function that waits for it.
func (t *tab) startCanvas(ctx context.Context) func() (canvas, error) {
	wait := sync.OnceValues(func() (canvas, error) {
		screenshot, err := t.photograph(ctx)
		if err != nil {
			return canvas{}, err
		}
		return newCanvas(screenshot)
	})
	go func() { _, _ = wait() }()
	return wait
}

func (s *step) showsPassword(v *view) bool {
	checker := writer{redact: s.redact}
	text := checker.lines(v, maxPageText)
	return checker.echoed || s.redact(text) != text
}

// photograph takes a JPEG of the view's tab, unless that shows a password.
func (s *step) photograph(ctx context.Context, v *view) ([]byte, error) {
	if s.showsPassword(v) {
		return nil, errEchoed
	}
	return v.worlds[0].tab.photograph(ctx)
}

func (s *step) keepPicture(picture []byte, err error) (store.File, error) {
	if err != nil {
		return store.File{}, err
	}
	return s.env.Files.Keep("screenshot.jpg", bytes.NewReader(picture), maxScreenshot)
}

// markedPicture is the screenshot for the model.
func (s *step) markedPicture(v *view, taken func() (canvas, error)) (store.File, error) {
	if s.showsPassword(v) {
		return store.File{}, errEchoed
	}
	c, err := taken()
	if err != nil {
		return store.File{}, err
	}
	return s.keepPicture(c.marked(v.elements))
}

func (s *step) screenshot(ctx context.Context, _ action) error {
	v, err := s.lookAtFront(ctx)
	if err != nil {
		return err
	}
	picture, err := s.photograph(ctx, v)
	if err != nil {
		return err
	}
	name := s.env.Files.OwnName(fmt.Sprintf("screenshots/%s.jpg", time.Now().UTC().Format("150405.000")))
	file, err := s.env.Files.Keep(path.Base(name), bytes.NewReader(picture), maxScreenshot)
	if err == nil {
		err = s.box.Write(ctx, s.env.Sandbox.Path(name), bytes.NewReader(picture))
	}
	if err == nil {
		file.Name, file.Source = name, s.env.Sandbox.Path(name)
		s.result.Saved = append(s.result.Saved, file)
		s.say("Saved %s.", name)
	}
	return err
}
