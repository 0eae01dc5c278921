package browser

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/docker/go-units"

	"deckhand/agent/workspace"
	"deckhand/internal/lazy"
	"deckhand/internal/trim"
	"deckhand/sandbox"
	"deckhand/store"
)

// startLimit is how long a file chooser or a download may take to begin.
const startLimit = 10 * time.Second

// fileTransfer moves files between pages and the conversation's folder.
type fileTransfer struct {
	window    *window
	out       *resultWriter
	finder    finder
	hands     hands
	egress    egress
	navigator navigator
	workspace *workspace.Workspace
}

// upload takes a file input, or any element whose click opens a file chooser.
func (f fileTransfer) upload(ctx context.Context, a action) error {
	if err := f.egress.checkElement(ctx, a.Element, true); err != nil {
		return err
	}
	e, err := f.finder.find(ctx, a.Element)
	if err != nil {
		return err
	}
	source := f.workspace.Path(a.Path)
	return f.workspace.UseFiles(ctx, func(box workspace.Box) error {
		file, size, err := box.Open(ctx, source)
		if err != nil {
			return fmt.Errorf("%.100q cannot be read (%w); give the path of a file", a.Path, err)
		}
		defer func() { _ = file.Close() }()
		params, err := f.fileInput(ctx, a, e)
		if err != nil {
			return err
		}
		folder := path.Join(transitDir, rand.Text())
		f.window.uploads, params.Files = append(f.window.uploads, folder), []string{path.Join(folder, path.Base(source))}
		if err := f.window.box.Files.Add(ctx, params.Files[0], io.LimitReader(file, size), size); err != nil {
			return fmt.Errorf("the file could not be passed to the browser (%v)", err) //nolint:errorlint // the click must not be tried again
		}
		return inputError(do(ctx, e.world.tab, dom.SetFileInputFiles, params))
	})
}

// fileInput names the input that is to get a file: the element itself, or the one whose chooser a click on it opens.
func (f fileTransfer) fileInput(ctx context.Context, a action, e *element) (params dom.SetFileInputFilesParams, err error) {
	if e.Kind == "file" {
		if err := f.hands.consent.checkStatement(ctx, a); err != nil {
			return params, err
		}
		params.ObjectID, err = e.world.handle(ctx, e.ID)
		return params, err
	}
	t := e.world.tab
	var chooser page.EventFileChooserOpened
	f.window.locked(func() { t.chooser = chooser })
	if err := f.hands.click(ctx, a); err != nil {
		return params, err
	}
	if !f.window.await(ctx, startLimit, func() bool { chooser = t.chooser; return chooser.BackendNodeID != 0 }) {
		return params, errors.New("it was clicked, but opened no file chooser")
	}
	if params.BackendNodeID = chooser.BackendNodeID; chooser.FrameID == e.world.frame {
		return params, nil
	}
	w, err := t.world(ctx, chooser.FrameID)
	if err != nil {
		return params, err
	}
	return params, f.egress.checkFrame(ctx, w, true)
}

// removeFiles tidies transitDir. What it leaves goes when Chromium next starts.
func (c *chromium) removeFiles(ctx context.Context, names ...string) {
	if len(names) > 0 {
		_, _ = c.box.Commands.Shell(ctx, "/", "rm -rf "+strings.Join(names, " "), time.Minute)
	}
}

func (f fileTransfer) download(ctx context.Context, a action) error {
	f.collectDownloads(ctx) // so that an earlier download is not taken for this one
	if a.Element != 0 || a.Text != "" {
		if err := f.hands.click(ctx, a); err != nil {
			return err
		}
		return f.window.awaitDownload(ctx)
	}
	if a.URL != "" {
		if err := f.navigator.navigate(ctx, a); err != nil || f.window.lockedBool(f.window.anyDownload) {
			return err
		}
		f.window.waitUntilReady(ctx) // the browser showed the address instead of downloading it, so it is saved below
	}
	top, err := f.window.activeWorld(ctx)
	if err == nil {
		_, err = run[any](ctx, top, "save")
	}
	if err != nil {
		return err
	}
	return f.window.awaitDownload(ctx)
}

// collectDownloads moves the window's finished downloads into the conversation's folder.
func (f fileTransfer) collectDownloads(ctx context.Context) {
	w := f.window
	w.await(ctx, downloadWait, func() bool {
		return !slices.ContainsFunc(w.downloads, func(d download) bool { return d.running() && time.Since(d.began) < downloadWait })
	})
	var all []download
	w.locked(func() {
		all = slices.Clone(w.downloads)
		w.downloads = slices.DeleteFunc(w.downloads, func(d download) bool { return !d.running() })
	})
	for _, d := range all {
		name := fileName(f.out.format.redact(d.name))
		switch {
		case d.running():
			f.out.say("%q is still downloading.", name)
			f.out.advise("Wait for the download.")
		case d.state != cdpbrowser.DownloadProgressStateCompleted:
			f.out.say("The download of %q failed.", name)
		default:
			if err := f.keepDownload(ctx, d.id, name); err != nil {
				f.out.say("The download of %q could not be saved: %v.", name, err)
			}
		}
	}
}

// keepDownload streams a file from Chromium's container to the workspace, whose room bounds it.
func (f fileTransfer) keepDownload(ctx context.Context, id, name string) error {
	source := path.Join(transitDir, id)
	defer f.window.removeFiles(ctx, source)
	return f.workspace.UseFiles(ctx, func(box workspace.Box) error {
		file, size, err := f.window.box.Files.Open(ctx, source)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		arrived := f.workspace.Path("downloads/." + id)
		if err := box.Add(ctx, arrived, io.LimitReader(file, size), size); err != nil {
			return err
		}
		return f.nameDownload(ctx, box, arrived, name)
	})
}

// nameDownload gives a file in the workspace its name, with a number if that is taken, and records it in the result.
func (f fileTransfer) nameDownload(ctx context.Context, box workspace.Box, arrived, name string) error {
	extension := path.Ext(name)
	script := fmt.Sprintf(`mkdir -p %[1]s && cd %[1]s || exit; stem=%[2]s extension=%[3]s; name=$stem$extension
for ((n = 2; n < 1000; n++)); do [ -e "$name" ] || break; name=$stem-$n$extension; done
mv -T -- %[4]s "$name" && printf %%s "$name"`,
		sandbox.Quote(f.workspace.Path("downloads")), sandbox.Quote(strings.TrimSuffix(name, extension)), sandbox.Quote(extension), sandbox.Quote(arrived))
	moved, err := box.Shell(ctx, "/", script, time.Minute)
	if err != nil || moved.Status != 0 {
		return errors.Join(err, errors.New("it could not be moved into downloads/"))
	}
	name = path.Join("downloads", safeName(moved.Output)) // not fileName, which could cut off the number that the script added
	file, err := f.workspace.Take(ctx, box, f.workspace.Path(name), f.out.roomToKeep())
	if err == nil {
		file.Name = name
		f.out.result.Saved = append(f.out.result.Saved, file)
	} else if !errors.Is(err, store.ErrTooLarge) {
		return err
	}
	f.out.say("Downloaded %q (%s).", name, units.HumanSize(float64(file.Size)))
	return nil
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

const (
	// downloadWait is how long a step waits for a download. A slower one is reported by a later step.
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
	id, name string
	began    time.Time
	state    cdpbrowser.DownloadProgressState
}

func (d download) running() bool { return d.state == cdpbrowser.DownloadProgressStateInProgress }

func (c *chromium) onDownload(e cdpbrowser.EventDownloadWillBegin) {
	if !downloadID().MatchString(e.GUID) {
		return
	}
	for _, t := range c.tabs {
		if _, here := t.frames[e.FrameID]; here && t.window != nil && !t.window.unattended && len(t.window.downloads) < maxDownloads {
			t.window.downloads = append(t.window.downloads, download{e.GUID, limitLength(e.SuggestedFilename), time.Now(), cdpbrowser.DownloadProgressStateInProgress})
			return
		}
	}
	c.abandonDownload(e.GUID)
}

func (c *chromium) onDownloadProgress(e cdpbrowser.EventDownloadProgress) {
	for _, w := range c.windows {
		if i := slices.IndexFunc(w.downloads, func(d download) bool { return d.id == e.GUID }); i >= 0 {
			w.downloads[i].state = e.State
		}
	}
}

func (c *chromium) abandonDownload(id string) {
	sendAsync(c.conn, "", cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: id})
}

// anyDownload needs chromium.mu.
func (w *window) anyDownload() bool { return len(w.downloads) > 0 }

func (w *window) awaitDownload(ctx context.Context) error {
	if !w.await(ctx, startLimit, func() bool { return w.anyDownload() || w.dialog != nil }) {
		return errors.New("no download began; if the file is shown now, use download with no element")
	}
	return nil
}
