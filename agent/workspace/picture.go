package workspace

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg" // the formats that image.DecodeConfig is to know
	_ "image/png"
	"net/http"
	"slices"
	"strings"
	"time"

	"deckhand/sandbox"
	"deckhand/store"
)

// Every provider that takes images takes them up to these sizes.
const maxImageBytes, maxImageSide = 3 << 20, 2000

// compactImage is the most that a picture from the sandbox may have, so that ten fit in one request.
const compactImage = 680_000

// drawTimeout allows for a workbook that LibreOffice must convert before it draws it.
const drawTimeout = 5 * time.Minute

// IsPicture judges by a file's first bytes.
func IsPicture(start []byte) bool {
	// net/http does not know HEIC, which phones take, or its cousin AVIF.
	if len(start) >= 12 && slices.Contains([]string{"ftypheic", "ftypheix", "ftyphevc", "ftypmif1", "ftypmsf1", "ftypavif"}, string(start[4:12])) {
		return true
	}
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(start))
}

// MaxPieces is how many pieces of a long picture the model is shown at once.
const MaxPieces = 6

// Picture is a picture in a form for a model.
type Picture struct {
	Images []store.File
	// Note says how it was shrunk or cut, if it was.
	Note string
}

// redrawing is what image/files/python/deckhand/preview.py reports.
type redrawing struct{ Width, Height, Percent, Pieces int }

// TakePicture takes a picture out of the sandbox. One that is large, or in a rarer format, is redrawn there and not
// in the gateway. One that is too long to be legible whole is cut, and up to most pieces are shown, from number first on.
func (w *Workspace) TakePicture(ctx context.Context, box Box, name string, start []byte, size int64, first, most int) (Picture, error) {
	if CanShow(start) && size <= compactImage {
		file, err := w.Take(ctx, box, name, maxImageBytes)
		return Picture{Images: []store.File{file}}, err
	}

	var drawn redrawing
	images, err := w.draw(ctx, box, "deckhand.preview", name, fmt.Sprint(maxImageSide, first, most, compactImage), &drawn)
	if err == nil && first > drawn.Pieces {
		err = fmt.Errorf("the picture has no piece %d; leave out the offset", first)
	}
	return Picture{Images: images, Note: drawn.note(first, first+len(images)-1)}, err
}

// TakePages draws the wanted pages or slides of a file, or the wanted sheet from a row on. Its note says which they are.
func (w *Workspace) TakePages(ctx context.Context, box Box, name, wanted string, row int) (Picture, error) {
	var drawn struct{ Note string }
	images, err := w.draw(ctx, box, "deckhand.page_pictures", name, fmt.Sprintf("%s %d %d", sandbox.Quote(wanted), row, MaxPieces), &drawn)
	return Picture{Images: images, Note: drawn.Note}, err
}

// draw runs a module that draws a file into a folder, and takes the pictures. The module's last line is
// JSON that names them, and the rest of which goes into report; or else it says what went wrong.
func (w *Workspace) draw(ctx context.Context, box Box, module, name, options string, report any) (images []store.File, err error) {
	folder := "/tmp/.preview-" + rand.Text()
	defer func() { _, _ = box.Shell(context.WithoutCancel(ctx), "/", "rm -rf "+folder, time.Minute) }()
	script := fmt.Sprintf("mkdir %[1]s && %[2]s %[3]s %[4]s %[1]s %[5]s", folder, sandbox.RunModule, module, sandbox.Quote(name), options)
	outcome, err := box.Shell(ctx, "/", script, drawTimeout)
	if err != nil {
		return nil, err
	}
	var made struct{ Pictures []int }
	output := strings.TrimSpace(outcome.Output)
	lastLine := []byte(output[strings.LastIndexByte(output, '\n')+1:])
	if json.Unmarshal(lastLine, &made) != nil || json.Unmarshal(lastLine, report) != nil || len(made.Pictures) > MaxPieces {
		return nil, fmt.Errorf("the picture cannot be shown: %.1000s", lastLine)
	}
	for _, number := range made.Pictures {
		file, err := w.Take(ctx, box, fmt.Sprintf("%s/%d.jpg", folder, number), maxImageBytes)
		if err != nil {
			return nil, err
		}
		images = append(images, file)
	}
	return images, nil
}

func (r redrawing) note(first, last int) string {
	var note string
	if r.Percent < 100 {
		note += fmt.Sprintf(" It is shown at %d%% of that; to see small detail, crop it with python.", r.Percent)
	}
	if r.Pieces > 1 {
		note += fmt.Sprintf(" You are shown pieces %d to %d of %d, in order, and they overlap a little.", first, last, r.Pieces)
	}
	if last < r.Pieces {
		note += fmt.Sprintf(" For the rest, use read_file with offset %d.", last+1)
	}
	if note == "" {
		return ""
	}
	return fmt.Sprintf("The picture has %d×%d pixels.%s", r.Width, r.Height, note)
}

// pictureOf returns no images for an upload that is no picture, or that cannot be shown. Its profile then stands alone.
func (w *Workspace) pictureOf(ctx context.Context, box Box, upload store.File, mostPieces int) Picture {
	if start, _ := w.Files.Read(upload, 128<<10); IsPicture(start) {
		if view, err := w.TakePicture(ctx, box, w.Path("./"+upload.Name), start, upload.Size, 1, mostPieces); err == nil {
			return view
		}
	}
	return Picture{}
}

// CanShow reports whether every provider that takes pictures takes this one as it is. Its start will do, but for the limit on bytes.
func CanShow(picture []byte) bool {
	config, format, err := image.DecodeConfig(bytes.NewReader(picture))
	return err == nil && (format == "png" || format == "jpeg") && max(config.Width, config.Height) <= maxImageSide && len(picture) <= maxImageBytes
}
