package say

import (
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// compiled opens a package's export data, which is much quicker than checking its source.
func compiled(path string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
}

// phrasesInSource has the type checker find every phrase, whether it is named or stands in a table.
func phrasesInSource(t *testing.T) map[Phrase]bool {
	names, _ := filepath.Glob("*.go")
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, "_zh.go") {
			continue
		}
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", compiled), IgnoreFuncBodies: true, Error: func(err error) {
		if !strings.Contains(err.Error(), "undefined: chinese") { // the translations, which were left out
			t.Error(err)
		}
	}}
	_, _ = config.Check("say", positions, files, info)
	phrases := map[Phrase]bool{}
	for _, typed := range info.Types {
		if typed.Value != nil && typed.Type.String() == "say.Phrase" {
			phrases[Phrase(constant.StringVal(typed.Value))] = true
		}
	}
	return phrases
}

var (
	formatVerb = regexp.MustCompile(`%(?:\[(\d+)\])?([-+# 0-9.]*[a-zA-Z%])`)
	letter     = regexp.MustCompile(`\pL`)
)

// verbsOf says how each value is formatted, in whichever order they are used.
func verbsOf(phrase Phrase) map[int]string {
	verbs, next := map[int]string{}, 1
	for _, match := range formatVerb.FindAllStringSubmatch(string(phrase), -1) {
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

func TestEveryPhraseHasATranslationThatTakesItsValues(t *testing.T) {
	phrases := phrasesInSource(t)
	for _, language := range Languages[1:] {
		translated := translations[language].phrases
		for phrase := range phrases {
			hasWords := letter.MatchString(formatVerb.ReplaceAllString(string(phrase), ""))
			if translation, ok := translated[phrase]; !ok && hasWords {
				t.Errorf("%s lacks %q", language, phrase)
			} else if ok && !maps.Equal(verbsOf(phrase), verbsOf(translation)) {
				t.Errorf("%q does not take the values of %q", translation, phrase)
			}
		}
		for phrase, translation := range translated {
			if !phrases[phrase] {
				t.Errorf("%q translates %q, which is no phrase", translation, phrase)
			}
		}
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
