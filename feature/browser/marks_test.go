package browser

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestAPictureEncodedInBandsIsTheSameAsOneEncodedWhole(t *testing.T) {
	for _, size := range []image.Point{{width, height}, {1, 1}, {33, 128}, {17, 129}, {100, 1800}} {
		picture := image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420)
		for _, plane := range [][]byte{picture.Y, picture.Cb, picture.Cr} {
			_, _ = rand.NewChaCha8([32]byte{}).Read(plane)
		}
		var whole bytes.Buffer
		banded, err := encodeJPEG(picture)
		if err != nil || jpeg.Encode(&whole, picture, &jpeg.Options{Quality: jpegQuality}) != nil {
			t.Fatal(size, err)
		}
		got, err := jpeg.Decode(bytes.NewReader(banded))
		if want, _ := jpeg.Decode(&whole); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("at %v the pictures differ (%v)", size, err)
		}
	}
}
