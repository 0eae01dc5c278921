package browser

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/docker/go-units"

	"deckhand/internal/lazy"
	"deckhand/internal/trim"
	"deckhand/sandbox"
	"deckhand/store"
)

const (
	incoming = home + "/incoming"
	// downloadWait is how long a step waits for a download. One that takes longer is reported by a later step.
	downloadWait = 30 * time.Second
	maxDownloads = 20
	// maxKept bounds the gateway's copies of one step's downloads, which a page can start unasked.
	maxKept = 200 << 20
)

var (
	downloadID = lazy.Regexp(`^[0-9a-f-]{36}$`)
	unsafeName = lazy.Regexp(`[^\pL\pN\pM._ ()+-]+|^[. -]+`)
)

type download struct {
	window *window
	name   string
	began  time.Time
	state  cdpbrowser.DownloadProgressState
}

func (d *download) running() bool { return d.state == cdpbrowser.DownloadProgressStateInProgress }

func (c *chromium) onDownload(e cdpbrowser.EventDownloadWillBegin) {
	if !downloadID().MatchString(e.GUID) {
		return
	}
	for _, t := range c.tabs {
		if _, here := t.frames[e.FrameID]; here && t.window != nil && !t.window.unattended && len(c.downloads) < maxDownloads {
			c.downloads[e.GUID] = &download{t.window, bound(e.SuggestedFilename), time.Now(), cdpbrowser.DownloadProgressStateInProgress}
			return
		}
	}
	c.abandonDownload(e.GUID)
}

func (c *chromium) onDownloadProgress(e cdpbrowser.EventDownloadProgress) {
	if d := c.downloads[e.GUID]; d != nil {
		d.state = e.State
	}
}

func (c *chromium) abandonDownload(id string) {
	post(c.conn, "", cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: id})
	delete(c.downloads, id)
}

// downloading reports whether any of the window's downloads meets a condition. It needs chromium.mu.
func (w *window) downloading(condition func(*download) bool) bool {
	for _, d := range w.downloads {
		if d.window == w && condition(d) {
			return true
		}
	}
	return false
}

// collectDownloads moves those that have ended into the conversation's folder.
func (s *step) collectDownloads(ctx context.Context) {
	s.await(ctx, downloadWait, func() bool {
		return !s.downloading(func(d *download) bool { return d.running() && time.Since(d.began) < downloadWait })
	})
	all := map[string]download{}
	s.locked(func() {
		for id, d := range s.downloads {
			if d.window == s.window {
				if all[id] = *d; !d.running() {
					delete(s.downloads, id)
				}
			}
		}
	})
	for id, d := range all {
		name := fileName(s.redact(d.name))
		switch {
		case d.running():
			s.say("%q is still downloading; wait for it.", name)
		case d.state != cdpbrowser.DownloadProgressStateCompleted:
			s.say("The download of %q failed.", name)
		default:
			if err := s.keepDownload(ctx, id, name); err != nil {
				s.say("The download of %q could not be saved: %v.", name, err)
			}
		}
	}
}

func (s *step) roomToKeep() int64 {
	room := int64(maxKept)
	for _, file := range s.result.Saved {
		room -= file.Size
	}
	return max(room, 0)
}

func safeName(name string) string { return unsafeName().ReplaceAllString(path.Base(name), "_") }

// fileName makes a name from a site safe to use, and short enough to take a number.
func fileName(name string) string {
	name = safeName(name)
	extension := path.Ext(name)
	if len(extension) > 12 {
		extension = ""
	}
	return trim.Head(strings.TrimSuffix(name, extension), 120) + extension
}

func (s *step) keepDownload(ctx context.Context, id, name string) error {
	extension := path.Ext(name)
	script := fmt.Sprintf(`mkdir -p %[1]s && cd %[1]s || exit; stem=%[2]s extension=%[3]s; name=$stem$extension
for ((n = 2; n < 1000; n++)); do [ -e "$name" ] || break; name=$stem-$n$extension; done
mv -T -- %[4]s "$name" && printf %%s "$name"`,
		sandbox.Quote(s.env.Sandbox.Path("downloads")), sandbox.Quote(strings.TrimSuffix(name, extension)), sandbox.Quote(extension), path.Join(incoming, id))
	moved, err := s.box.Shell(ctx, "/", script, time.Minute)
	if err != nil || moved.Status != 0 {
		return errors.Join(err, errors.New("it could not be moved into downloads/"))
	}
	name = path.Join("downloads", safeName(moved.Output)) // to shorten it again would cut off its number
	file, err := s.env.Sandbox.Take(ctx, s.box, s.env.Sandbox.Path(name), s.roomToKeep())
	if err == nil {
		file.Name = name
		s.result.Saved = append(s.result.Saved, file)
	} else if !errors.Is(err, store.ErrTooLarge) {
		return err
	}
	s.say("Downloaded %q (%s).", name, units.HumanSize(float64(file.Size)))
	return nil
}
