package replay

import (
	"fmt"
	"strings"
	"testing"
)

func TestThePartOfAFailedCellThatRan(t *testing.T) {
	for name, c := range map[string]struct {
		code string
		// line is where the outermost frame is, and rest what follows it.
		line       int
		rest, want string
	}{
		"first line":       {"df['x']\nb = 1", 1, "KeyError: 'x'", ""},
		"blank lines":      {"\n\na = 1\n# next\nboom\nb = 2", 3, "NameError: boom", "a = 1\n# next"},
		"inside brackets":  {"a = 1\nb = [\n1,\nboom]\nc = 1", 4, "NameError: boom", "a = 1"},
		"after a string":   {"a = '''(\nif\n'''\nb = a + \\\nboom", 5, "NameError: boom", "a = '''(\nif\n'''"},
		"after a magic":    {"!echo it's (\nboom", 2, "NameError: boom", "!echo it's ("},
		"semicolon":        {"a = 1; boom\nb = 2", 1, "NameError: boom", `until_error(r"""a = 1; boom` + "\n" + `""", "NameError")`},
		"in a loop":        {"a = 1\nfor x in y:\n  f(x)\nelse:\n  boom", 5, "NameError: boom", "a = 1\nuntil_error(r\"\"\"for x in y:\n  f(x)\nelse:\n  boom\"\"\", \"NameError\")"},
		"own function":     {"@a\ndef f():\n  boom\nf()", 4, "  cell, line 3: boom\nCaused by A: b\nc.Error: d", "@a\ndef f():\n  boom\nuntil_error(\"f()\", \"c.Error\")"},
		"a program":        {"run(x, check=True)", 1, "subprocess.CalledProcessError: 1", `until_error("run(x, check=True)", "subprocess.CalledProcessError")`},
		"stopped in loop":  {"a = 1\nwhile True:\n  pass", 3, "KeyboardInterrupt", "a = 1"},
		"no memory":        {"a = 1\nfor x in y: grow()", 2, "numpy._core._exceptions._ArrayMemoryError: 9 GiB", "a = 1"},
		"indented as such": {"  a = 1\n  boom", 2, "NameError: boom", "until_error(r\"\"\"  a = 1\n  boom\"\"\", \"NameError\")"},
	} {
		quoted := strings.TrimSpace(strings.Split(strings.TrimLeft(c.code, "\n"), "\n")[c.line-1])
		output := fmt.Sprintf("printedTraceback:\n  cell, line %d: %s\n%s\nThe cell failed.", c.line, quoted, c.rest)
		if got := strings.ReplaceAll(PartThatRan(c.code, output), "deckhand.replay.", ""); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
	if got := PartThatRan("a = 1\nb = (", "  Cell In[1], line 2\nSyntaxError: incomplete input"); got != "" {
		t.Errorf("a cell that never began reruns as %s", got)
	}
	if got := PartThatRan("%%time\na = 1\nboom", "Traceback:\n  cell, line 1: get_ipython().run_cell_magic()\nNameError: boom"); !strings.Contains(got, "until_error(r\"\"\"%%time") {
		t.Errorf("a cell whose traceback quotes other code reruns as %s", got)
	}
}

func TestLiterals(t *testing.T) {
	for text, want := range map[string]string{
		"é 📈":       `"é 📈"`,
		`a\n"b"c`:   `r"""a\n"b"c"""`,
		`say "hi"`:  `r'''say "hi"'''`,
		`ends\`:     "(\n    \"ends\\\\\"\n)",
		"a\r\n\x00": "(\n    \"a\\r\\n\"\n    \"\\x00\"\n)",
		"a\n>>> b":  "(\n    \"a\\n\"\n    \">>> b\"\n)",
	} {
		if got := Literal(text); got != want {
			t.Errorf("%q became %s, want %s", text, got, want)
		}
	}
}
