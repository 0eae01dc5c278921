package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
)

// startLimit is how long a file chooser or a download may take to begin.
const startLimit = 10 * time.Second

// upload takes a file input, or any element whose click opens a file chooser.
func (s *step) upload(ctx context.Context, a action) error {
	source := s.env.Sandbox.Path(a.Path)
	if strings.HasPrefix(source, home+"/") {
		return errors.New("the browser's own files cannot be uploaded")
	}
	file, _, err := s.box.Open(ctx, source)
	if err != nil {
		return fmt.Errorf("%.100q cannot be read (%w); give the path of a file", a.Path, err)
	}
	_ = file.Close()
	e, err := s.find(ctx, a.Element)
	if err != nil {
		return err
	}
	t, params := e.world.tab, dom.SetFileInputFilesParams{Files: []string{source}}
	if e.Kind == "file" {
		params.ObjectID, err = e.world.handle(ctx, e.ID)
	} else {
		s.locked(func() { t.chooser = 0 })
		if err = s.click(ctx, a.Element, input.MouseButtonLeft, 1); err != nil || s.result.Question != nil {
			return err
		}
		if !s.await(ctx, startLimit, func() bool { params.BackendNodeID = t.chooser; return t.chooser != 0 }) {
			err = errors.New("it was clicked, but opened no file chooser")
		}
	}
	if err != nil {
		return err
	}
	return dispatched(do(ctx, t, dom.SetFileInputFiles, params))
}

func (s *step) download(ctx context.Context, a action) error {
	s.collectDownloads(ctx) // so that an earlier one is not taken for this one
	if a.Element != 0 {
		if err := s.click(ctx, a.Element, input.MouseButtonLeft, 1); err != nil || s.result.Question != nil {
			return err
		}
		return s.awaitDownload(ctx)
	}
	if a.URL != "" {
		if err := s.navigate(ctx, a); err != nil || s.is(s.anyDownload) {
			return err
		}
		s.settle(ctx) // it is a page or a picture, which the browser shows instead
	}
	top, err := s.topOfFront(ctx)
	if err == nil {
		_, err = run[any](ctx, top, "save")
	}
	if err != nil {
		return err
	}
	return s.awaitDownload(ctx)
}

func (s *step) anyDownload() bool { return s.downloading(func(*download) bool { return true }) }

func (s *step) awaitDownload(ctx context.Context) error {
	if !s.await(ctx, startLimit, func() bool { return s.anyDownload() || s.dialog != nil }) {
		return errors.New("no download began; if the file is shown now, use download with no element")
	}
	return nil
}
