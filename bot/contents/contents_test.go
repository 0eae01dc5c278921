package contents

import (
	"strings"
	"testing"
)

func TestAnUploadsNameIsOneEntryOfAFolder(t *testing.T) {
	long := strings.Repeat("é", 200) + ".csv"
	for name, want := range map[string]string{
		"Q1 sales 📈.csv": "Q1 sales 📈.csv", "../../etc/passwd": "passwd", `C:\Users\a\b.csv`: "b.csv",
		"..": "upload", "": "upload", "/": "upload", "a\x00\n.csv": "a.csv", long: strings.Repeat("é", 98) + ".csv",
	} {
		if got := SafeName(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}
