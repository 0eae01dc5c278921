package agent

import (
	"bytes"
	"image"
)

// CanShow reports whether every provider that takes pictures takes this one as it is.
func CanShow(picture []byte) bool {
	config, format, err := image.DecodeConfig(bytes.NewReader(picture))
	return err == nil && (format == "png" || format == "jpeg") && max(config.Width, config.Height) <= maxImageSide && len(picture) <= maxImageBytes
}
