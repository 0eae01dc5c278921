package e2e

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func textOfFile(path string) string { return string(must(os.ReadFile(path))) }

// firstGroups returns the first group of each match.
func firstGroups(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func docPages() []string { return append(must(filepath.Glob("../docs/*.md")), "../README.md") }

func TestEveryTestThatTheDocsNameExists(t *testing.T) {
	t.Parallel()
	var sources strings.Builder
	must(0, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if strings.HasPrefix(path, "../.") && err == nil && entry.IsDir() {
			return filepath.SkipDir
		}
		if strings.HasSuffix(path, "_test.go") {
			sources.WriteString(textOfFile(path))
		}
		return err
	}))
	named := 0
	for _, page := range docPages() {
		for _, name := range firstGroups("`((?:Test|Fuzz|Benchmark)\\w+)`", textOfFile(page)) {
			if named++; !strings.Contains(sources.String(), "func "+name+"(") {
				t.Errorf("%s: there is no %s", page, name)
			}
		}
	}
	if named == 0 {
		t.Error("the docs name no test")
	}
}

func TestEveryRelativeLinkInTheDocsLeadsSomewhere(t *testing.T) {
	t.Parallel()
	notInAnchor := regexp.MustCompile(`[^\w -]`)
	code := regexp.MustCompile("`[^`\n]+`")
	for _, page := range docPages() {
		for _, link := range firstGroups(`\]\(([^):]+)\)`, code.ReplaceAllString(textOfFile(page), "")) {
			name, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(page), cmp.Or(name, filepath.Base(page)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.ContainsFunc(firstGroups(`(?m)^#+ (.+)`, textOfFile(target)), func(heading string) bool {
				return anchor == strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
			}) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}

func TestTheSettingsPageAgreesWithTheFlagsAndTheExample(t *testing.T) {
	t.Parallel()
	page, help := textOfFile("../docs/settings.md"), deckhand(t, t.TempDir(), nil, "--help").start().wait().wantExit(0).output()
	for _, name := range append(firstGroups(`\$([A-Z_]+)`, help), firstGroups(`(?m)^#?(\w+)=`, textOfFile("../.env.example"))...) {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("the page lacks %s", name)
		}
	}
	for _, name := range firstGroups(`(DECKHAND_\w+)`, page) {
		if !strings.Contains(help, name) {
			t.Errorf("the program has no %s", name)
		}
	}
	defaults := regexp.MustCompile(`(?s)--[\w-]+="([^"]+)".*?\(\$(\w+)`).FindAllStringSubmatch(help, -1)
	for _, match := range defaults {
		if got := firstGroups("(?m)^\\| `"+match[2]+"`[^|]*\\| `([^`]+)` \\|", page); !slices.Equal(got, match[1:2]) {
			t.Errorf("the page has %q as the default of %s, want %s", got, match[2], match[1])
		}
	}
	if len(defaults) == 0 {
		t.Errorf("no default is in:\n%s", help)
	}
}
