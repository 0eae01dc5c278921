package say

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	formatVerb = regexp.MustCompile(`%(?:\[(\d+)\])?([-+# 0-9.]*[a-zA-Z%])`)
	letter     = regexp.MustCompile(`\pL`)
)

// verbsOf says how each value is formatted, in whichever order they are used.
func verbsOf(format string) map[int]string {
	verbs, next := map[int]string{}, 1
	for _, match := range formatVerb.FindAllStringSubmatch(format, -1) {
		if match[1] != "" {
			next, _ = strconv.Atoi(match[1])
		}
		if match[2] != "%" {
			verbs[next] = match[2]
			next++
		}
	}
	return verbs
}

// declared matches a call of New or Wordless, with its arguments if they are literals.
var declared = regexp.MustCompile(`(?:say\.|[^.\w])(New|Wordless)\(\s*(?:(` + literal + `)(?:,\s*(` + literal + `))?\))?`)

const literal = `"(?:[^"\\]|\\.)*"|` + "`[^`]*`"

func TestEveryPhraseHasATranslationThatTakesItsValues(t *testing.T) {
	found := 0
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") && path != "../.." {
			return filepath.SkipDir
		} else if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, call := range declared.FindAllStringSubmatch(string(source), -1) {
			if !strings.HasPrefix(call[0], "say.") && path != filepath.FromSlash("../../internal/say/phrases.go") {
				continue
			}
			found++
			english, _ := strconv.Unquote(call[2])
			chinese, _ := strconv.Unquote(call[3])
			switch {
			case english == "":
				t.Errorf("%s: a phrase is not made of literals", path)
			case call[1] == "Wordless" && letter.MatchString(formatVerb.ReplaceAllString(english, "")):
				t.Errorf("%s: %q has words, and no translation", path, english)
			case call[1] == "New" && (chinese == "" || !maps.Equal(verbsOf(english), verbsOf(chinese))):
				t.Errorf("%s: %q does not take the values of %q", path, chinese, english)
			}
		}
		return err
	})
	if err != nil || found < 100 {
		t.Errorf("found %d phrases: %v", found, err)
	}
}

func TestAButtonsLabelMeansTheSameWhenTyped(t *testing.T) {
	for _, label := range slices.Concat(YesButton.Forms(), ApproveButton.Forms(), []string{"好的。", "Yes, please!"}) {
		if !IsYes(label) || IsNo(label) {
			t.Errorf("%q is not a plain yes", label)
		}
	}
	for _, label := range slices.Concat(NoButton.Forms(), NotNowButton.Forms()) {
		if !IsNo(label) || IsYes(label) {
			t.Errorf("%q is not a plain no", label)
		}
	}
}

func TestALanguageIsToldFromProseAlone(t *testing.T) {
	for text, want := range map[string]Language{
		"你好":                       Chinese,
		"帮我看看 Q3 sales report 的收入": Chinese,
		"画个图 ```for x in rows: print(x, y, z)```":  Chinese,
		"总结 https://example.com/a-long-way/to-go":  Chinese,
		strings.Repeat("很长", 200):                  Chinese,
		"What does “营业收入” mean in this table?":     English,
		"Wie hoch ist der Umsatz?":                 English,
		"売上を合計してください":                              English,
		"[a location: latitude 1, longitude 2]":    "",
		"ok":                                       "",
		"sales.csv":                                "",
		"Please sum the 收入 column for each region": "",
	} {
		if got := Detect(text); got != want {
			t.Errorf("%.40q: got %q, want %q", text, got, want)
		}
	}
}

func TestContinueApprovesNothing(t *testing.T) {
	if IsYes("continue") || IsYes("继续") {
		t.Error("the word for going on after a halt is taken for a yes")
	}
}
