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

func TestOutputIsAsATerminalShowsIt(t *testing.T) {
	for printed, want := range map[string]string{
		"a,b\r\n1,2\r\n":                         "a,b\n1,2\n",
		"\r 10%\r 50%\r100%\ndone":               "100%\ndone",
		"working\r\x1b[Kok":                      "ok",
		"working\x1b[2K\x1b[1Gok":                "ok",
		"销售 1\b2":                                "销售 2",
		"\x1b[1;31m-5\x1b[0m \x1b(B\x1b[?25h7":   "-5 7",
		"\x1b]8;;http://a\x1b\\link\x1b]8;;\a":   "link",
		"a 1%\nb 1%\x1b[A\ra 9%\nb 9%\n":         "a 9%\nb 9%\n",
		"\b\x1b[99A\x1b[60000G\x1b[9Bx\x1b":      "x",
		strings.Repeat("line\r\n", 3*screenRows): strings.Repeat("line\n", 3*screenRows),
	} {
		if got := renderTerminal(printed); got != want {
			t.Errorf("%q is shown as %q, want %q", printed, got, want)
		}
	}
}

func TestNoCodeLengthensOutputOrHidesItsLastLine(t *testing.T) {
	codes := []string{"\r", "\n", "\b", "\x1b", "[", "]", "2", "99", "A", "B", "D", "F", "G", "K", "m", "é"}
	rapid.Check(t, func(t *rapid.T) {
		printed := strings.Join(rapid.SliceOf(rapid.SampledFrom(codes)).Draw(t, "pieces"), "") + "\nValueError"
		if got := renderTerminal(printed); len([]rune(got)) > len([]rune(printed)) || !strings.Contains(got, "ValueError") {
			t.Fatalf("%q is shown as %q", printed, got)
		}
	})
}
