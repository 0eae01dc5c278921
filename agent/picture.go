package agent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	_ "image/jpeg" // the formats that image.DecodeConfig is to know
	_ "image/png"
	"io"
	"net/http"
	"slices"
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

// Picture takes a picture out of the sandbox, in a form for a model. One that
// is large, or in a rarer format, is redrawn there and not in the gateway.
func (d *Desk) Picture(ctx context.Context, box *sandbox.Box, name string, start []byte, size int64) (store.File, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(start))
	if err != nil || format != "png" && format != "jpeg" || max(config.Width, config.Height) > maxImageSide || size > maxImageBytes {
		preview := d.Path(".results/preview.jpg")
		script := fmt.Sprintf("python -P -m deckhand.preview %s %s %d", sandbox.Quote(name), sandbox.Quote(preview), maxImageSide)
		if outcome, err := box.Shell(ctx, d.Folder(), script, 2*time.Minute); err != nil || outcome.Status != 0 || outcome.Cut != sandbox.NotCut {
			return store.File{}, cmp.Or(err, fmt.Errorf("the picture cannot be shown: %s", outcome.Output[max(0, len(outcome.Output)-300):]))
		}
		name = preview
	}
	return d.Take(ctx, box, name, maxImageBytes)
}

// pictureOf returns nil for an upload that is no picture, or that cannot be shown. Its profile then stands alone.
func (d *Desk) pictureOf(ctx context.Context, box *sandbox.Box, upload store.File) *store.File {
	content, err := d.Open(upload)
	if err != nil {
		return nil
	}
	defer func() { _ = content.Close() }()
	if start, _ := io.ReadAll(io.LimitReader(content, 128<<10)); IsPicture(start) {
		if picture, err := d.Picture(ctx, box, d.Path("./"+upload.Name), start, upload.Size); err == nil {
			return &picture
		}
	}
	return nil
}

// CanShow reports whether every provider that takes pictures takes this one as it is.
func CanShow(picture []byte) bool {
	config, format, err := image.DecodeConfig(bytes.NewReader(picture))
	return err == nil && (format == "png" || format == "jpeg") && max(config.Width, config.Height) <= maxImageSide && len(picture) <= maxImageBytes
}
