package browser

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"slices"

	"golang.org/x/sync/errgroup"
)

// encodeJPEG encodes bands of a picture side by side, since on one core that would be a third
// of a look. All bands have the same tables, so restart markers can join them into one file.
func encodeJPEG(picture *image.YCbCr) ([]byte, error) {
	const (
		block, bandHeight                                = 16, 128
		frame, restartInterval, scan, restart, endOfFile = 0xc0, 0xdd, 0xda, 0xd0, 0xd9
	)
	size := picture.Rect.Size()
	bands := make([]bytes.Buffer, (size.Y+bandHeight-1)/bandHeight)
	var group errgroup.Group
	for i := range bands {
		band := picture.SubImage(image.Rect(0, i*bandHeight, size.X, (i+1)*bandHeight))
		group.Go(func() error { return jpeg.Encode(&bands[i], band, &jpeg.Options{Quality: jpegQuality}) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	first := bands[0].Bytes()
	next := func(segment int) int { return segment + 2 + int(binary.BigEndian.Uint16(first[segment+2:])) }
	at := 2
	for ; first[at+1] != scan; at = next(at) {
		if first[at+1] == frame {
			binary.BigEndian.PutUint16(first[at+5:], uint16(size.Y))
		}
	}
	blocksInBand := (size.X + block - 1) / block * bandHeight / block
	whole := slices.Concat(first[:at], binary.BigEndian.AppendUint16([]byte{0xff, restartInterval, 0, 4}, uint16(blocksInBand)), first[at:next(at)])
	for i, band := range bands {
		whole = append(append(whole, band.Bytes()[next(at):band.Len()-2]...), 0xff, restart+byte(i%8))
	}
	whole[len(whole)-1] = endOfFile
	return whole, nil
}
