package trim

import "testing"

func TestNoCutFallsWithinACharacter(t *testing.T) {
	for limit, want := range map[int]string{-1: "…", 0: "…", 1: "a…", 3: "a…", 4: "a茶…", 5: "a茶b", 99: "a茶b"} {
		if got := Clip("a茶b", limit); got != want {
			t.Errorf("within %d bytes: got %q, want %q", limit, got, want)
		}
	}
	if got := Head("\x80\x80\x80", 2); got != "" {
		t.Errorf("of bytes that begin no character, got %q", got)
	}
}
