package sandbox

import (
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMarkersAreFoundHoweverTheStreamIsCut(t *testing.T) {
	const marker = "\x00ab\x00"
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"\x00", "a", "b", "\x00a", "b\x00", marker})).Draw(t, "pieces")
		var reads []io.Reader
		for _, piece := range pieces {
			reads = append(reads, strings.NewReader(piece))
		}
		var got strings.Builder
		splitAt(io.MultiReader(reads...), []byte(marker), &got, func() { got.WriteString("|") }, func() bool { return true })
		if want := strings.ReplaceAll(strings.Join(pieces, ""), marker, "|"); got.String() != want {
			t.Fatalf("got %q, want %q", got.String(), want)
		}
	})
}

func TestCaptureIsBoundedAndKeepsBothEnds(t *testing.T) {
	c := newCapture()
	_, _ = c.Write([]byte("first"))
	for range MaxOutput >> 20 {
		_, _ = c.Write(make([]byte, 1<<20))
	}
	_, _ = c.Write([]byte("last"))
	if len(c.flooded) == 0 {
		t.Error("the flood was not signalled")
	}
	text := c.take()
	if len(text) > keptHead+3*keptTail || !strings.HasPrefix(text, "first") || !strings.HasSuffix(text, "last") || !strings.Contains(text, "dropped") {
		t.Errorf("kept %d bytes, from %q to %q", len(text), text[:5], text[len(text)-4:])
	}
	if c.take() != "" || len(c.flooded) != 0 {
		t.Error("taking did not start afresh")
	}
}
