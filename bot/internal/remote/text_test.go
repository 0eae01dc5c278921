package remote

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"abcde":       "abcde",
		"abcdef":      "abcd…",
		" a\r\n\x00b": "a b",
		"😀😀😀":         "😀😀…",
		"a😀😀😀":        "a😀…",
		" \n":         "…",
	} {
		if got := Line(text, 5); got != want {
			t.Errorf("Line(%q, 5) = %q, want %q", text, got, want)
		}
	}
}
