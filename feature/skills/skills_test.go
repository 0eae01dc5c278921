package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, isLink := strings.CutPrefix(content, "-> "); isLink && err == nil {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(dir string) (*Plugin, error) {
	p := &Plugin{Dir: dir}
	return p, p.Check(nil)
}

func TestHeadersAsPeopleWriteThem(t *testing.T) {
	for header, want := range map[string]string{
		"---\nname: a\ndescription: Plain.\n---\nBody":                       "Plain.",
		"\uFEFF---\r\nname: a\r\ndescription: From Windows.\r\n---\r\n":      "From Windows.",
		"---\ndescription: >\n  Two\n  lines.\nmetadata:\n  version: 1\n---": "Two lines.",
		"---\nname: a\ndescription: Use when: a colon is not quoted.\n---\n": "Use when: a colon is not quoted.",
		"---\nname: a\ndescription: \"发票 --- 处理\"\n---\n\n---\nmore\n---\n":  "发票 --- 处理",
	} {
		set, err := load(folderOf(t, map[string]string{"a/SKILL.md": header, "README.md": "", ".git/SKILL.md": "", "notes/x": ""}))
		if err != nil || !strings.HasSuffix(set.Prompt(), "\n- a: "+want) {
			t.Errorf("%q gave %v:\n%s", header, err, set.Prompt())
		}
	}
}

func TestABadSkillIsNamedWithItsFault(t *testing.T) {
	const good = "---\ndescription: Good.\n---\n"
	for want, files := range map[string]map[string]string{
		"has 0 folders":             {"SKILL.md": good},
		"a: SKILL.md must be":       {"a/SKILL.md": "# No header"},
		"needs a description":       {"a/SKILL.md": "---\nname: a\n---\n"},
		"cannot be read":            {"a/SKILL.md": "---\ndescription: \"open\n---\n"},
		"a b: a skill's folder":     {"a b/SKILL.md": good},
		"key: path escapes":         {"a/SKILL.md": good, "a/key": "-> ../secret", "secret": "x"},
		"16 levels":                 {"a/SKILL.md": good, "a/" + strings.Repeat("d/", 17) + "x": ""},
		"loop":                      {"a/SKILL.md": good, "a/loop": "-> ."},
		"big takes the skills past": {"a/SKILL.md": good, "a/big": strings.Repeat("x", maxBytes)},
	} {
		if _, err := load(folderOf(t, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestManySkillsShareABudget(t *testing.T) {
	files := map[string]string{}
	for n := range 50 {
		files[fmt.Sprintf("s%d/SKILL.md", n)] = "---\ndescription: " + strings.Repeat("word ", 200) + "\n---\n"
	}
	set, err := load(folderOf(t, files))
	if prompt := set.Prompt(); err != nil || len(prompt) > listBudget+1000 || strings.Count(prompt, "\n- ") != 55 || !strings.Contains(prompt, "deck from Markdown.") {
		t.Errorf("got %v and %d characters:\n%s", err, len(prompt), prompt)
	}
}
