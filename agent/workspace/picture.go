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

// IsPicture judges by a file's first bytes.
func IsPicture(start []byte) bool {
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
	if CanShow(start) && size <= maxImageBytes {
		file, err := w.Take(ctx, box, name, maxImageBytes)
		return Picture{Images: []store.File{file}}, err
	}

	folder := "/tmp/.preview-" + rand.Text()
	defer func() { _, _ = box.Shell(context.WithoutCancel(ctx), "/", "rm -rf "+folder, time.Minute) }()
	script := fmt.Sprintf("mkdir %[1]s && %[2]s deckhand.preview %[3]s %[1]s %[4]d %[5]d %[6]d", folder, sandbox.RunModule, sandbox.Quote(name), maxImageSide, first, most)
	outcome, err := box.Shell(ctx, "/", script, 2*time.Minute)
	if err != nil {
		return Picture{}, err
	}
	var drawn redrawing
	output := strings.TrimSpace(outcome.Output)
	if lastLine := output[strings.LastIndexByte(output, '\n')+1:]; json.Unmarshal([]byte(lastLine), &drawn) != nil {
		return Picture{}, fmt.Errorf("the picture cannot be shown: %.300s", lastLine)
	}
	if first > drawn.Pieces {
		return Picture{}, fmt.Errorf("the picture has no piece %d; leave out the offset", first)
	}
	count := min(most, drawn.Pieces-first+1)
	view := Picture{Note: drawn.note(first, first+count-1)}
	for n := range count {
		file, err := w.Take(ctx, box, fmt.Sprintf("%s/%d.jpg", folder, first+n), maxImageBytes)
		if err != nil {
			return Picture{}, err
		}
		view.Images = append(view.Images, file)
	}
	return view, nil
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
