// Package markdowntest holds the checks that everything which shows an answer must pass.
package markdowntest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"unicode"
)

// Case is Markdown and its reading, in which ⟦b:…⟧ is bold, and so on. With no Shows, it reads as it is written.
type Case struct{ Markdown, Shows string }

// Cases returns the table that the Python writers are tested on too.
func Cases(t testing.TB) (cases []Case) {
	root := "."
	for range 5 {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err != nil {
			root = filepath.Join(root, "..")
		}
	}
	data, err := os.ReadFile(filepath.Join(root, "image", "tests", "markdown_cases.json"))
	if err = cmp.Or(err, json.Unmarshal(data, &cases)); err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		cases[i].Shows = cmp.Or(c.Shows, c.Markdown)
	}
	return cases
}

var (
	styleMark = regexp.MustCompile(`⟦\D:|[⟦⟧]`)
	itemMark  = regexp.MustCompile(`⟦(\d+):`)
)

// KeepsEveryValue checks the text that a reader sees, on the table of cases and on answers drawn from a fixed seed.
func KeepsEveryValue(t *testing.T, show func(markdown string) string) {
	t.Helper()
	for _, c := range Cases(t) {
		shown, want := show(c.Markdown), styleMark.ReplaceAllString(itemMark.ReplaceAllString(c.Shows, "$1"), "")
		if !inOrder(shown, strings.Split(dense(want), "")) || strings.Count(shown, "*")+strings.Count(shown, `\`) != strings.Count(want, "*")+strings.Count(want, `\`) {
			t.Errorf("%q shows as %q, want %q", c.Markdown, shown, want)
		}
	}
	random := rand.New(rand.NewPCG(16, 1)) //nolint:gosec // a failure must repeat
	for range 400 {
		markdown, values := answer(random)
		if shown := show(markdown); !inOrder(shown, values) {
			t.Fatalf("%q shows as %q, which lacks one of %q", markdown, shown, values)
		}
	}
}

func dense(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\u2060' {
			return -1
		}
		return r
	}, text)
}

func inOrder(shown string, values []string) (found bool) {
	shown = dense(shown)
	for _, value := range values {
		if _, shown, found = strings.Cut(shown, dense(value)); !found {
			return false
		}
	}
	return true
}

// answer strings sums together, in every kind of block and style.
func answer(random *rand.Rand) (markdown string, values []string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	figure := func() string {
		return fmt.Sprintf(pick("%d", "%d", "%d.5", "$%d", "%d%%", "(%d)", "(-%d)", "x_%d", "€%d"), random.IntN(3000))
	}
	sum := func() string {
		text := pick("", "", "-", "+", "~", "<", "#", "±") + figure()
		for range random.IntN(4) {
			operator := pick("*", "*", "**", "~", "+", "-", "/", "^", "=", "<", ">", "<=", "&", "×")
			text += fmt.Sprintf(pick("%s", "%s", " %s "), operator) + figure()
		}
		values = append(values, text)
		return text
	}
	phrase := func() string {
		return fmt.Sprintf(pick("a %s", "**a %s b**", "*a %s b*", "~~a %s b~~", "`%s`", "共%s元", "[a %s](Q3 report.csv)", `\( %s \)`), sum())
	}
	line := func() string { return phrase() + pick(" and ", ", ", "，") + phrase() }
	kept := func(text string) string {
		values = append(values, text)
		return text
	}
	blocks := []func() string{
		line,
		func() string { return line() + "\n" + line() },
		func() string { return "## " + line() },
		func() string { return "> " + line() },
		func() string { return "- " + line() + "\n  - " + line() },
		func() string {
			return kept(fmt.Sprint(random.IntN(3000))) + ". " + line() + "\n" + kept(fmt.Sprint(random.IntN(3000))) + ". " + line()
		},
		func() string { return "| A | B |\n|-|-|\n| " + phrase() + "<br>" + sum() + " | " + phrase() + " |" },
		func() string { return kept(figure() + "\n- " + figure() + "\n+ " + figure() + "\n= " + figure()) },
		func() string { return "\\[\n" + kept(figure()+"\n=\n"+figure()+"\n- "+figure()) + "\n\\]" },
		func() string { return kept(pick("> ", ">", ">= ") + fmt.Sprint(random.IntN(99)) + " days") },
		func() string { return "```\n" + sum() + "\n```" },
	}
	for range 1 + random.IntN(4) {
		markdown += blocks[random.IntN(len(blocks))]() + "\n\nThen:\n\n"
	}
	return markdown, values
}

// Costly returns texts of about the given size that are built to be slow or large to render.
func Costly(size int) map[string]string {
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	half := func(unit string) string { return strings.Repeat(unit, size/len(unit)/2) }
	var stairs, ticks strings.Builder
	for i := 0; stairs.Len() < size; i++ {
		stairs.WriteString(strings.Repeat("  ", i) + "- a\n")
		ticks.WriteString(strings.Repeat("`", 2*i+1) + " a ")
	}
	texts := map[string]string{
		"short rows":      strings.Repeat("|a", size/8) + "|\n" + strings.Repeat("|-", size/8) + "|\n" + half("b|\n"),
		"a long header":   "|" + half("a") + "|b|\n|-|-|\n" + half("|1|2|\n"),
		"a linked header": "|[a](https://x.test/" + strings.Repeat("a", 1900) + ")|\n|-|\n" + fill("|1|\n"),
		"a long table":    "|a|b|\n|-|-|\n" + fill("|`\\|`|2|\n"),
		"tags in a cell":  "|a|\n|-|\n|" + fill("<b></b><p></p>"),
		"a cited address": "[a]: https://x.test/" + strings.Repeat("a", 1900) + "\n\n" + fill("[a] "),
		"stairs":          stairs.String(),
		"backticks":       ticks.String(),
		"nested styles":   half("*a **b ") + half(" b** a*"),
		"nested brackets": half("[") + half("]"),
		"nested braces":   fill(`\(` + strings.Repeat(`\frac{`, 600) + `\)`),
		"a listing":       "```py\n" + fill("x = '1' + y\n"),
	}
	for _, unit := range []string{
		"> ", "- ", "1. ", "> - a\n", "- *a*\n", "[", "[a](", "[a](b c.d", "![", "[*a*](b.c) ", "[a]\n", "[a]: b.c\n", "*", "*a ", "*a_ ", "a* ", "_a", "~~a ", "`", "`a",
		"<", "<a", "a", "a ", "a\n", "a\n\n", "&", "\\", "\\(", "\\[\n", "$", "$$\n", "$a ", "|", "|-\n", "# a\n", "a@", "(http://", "字",
	} {
		texts[fmt.Sprintf("%q", unit)] = fill(unit)
	}
	return texts
}

// Allocated counts the bytes that f allocates, which unlike its time is the same on any machine.
func Allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// GrowsInStep checks that four times the text takes not much over four times the memory.
func GrowsInStep(t *testing.T, size int, render func(markdown string), names ...string) {
	t.Helper()
	small, large := Costly(size), Costly(4*size)
	for _, name := range names {
		if small[name] == "" {
			t.Fatalf("no costly text is named %s", name)
		}
		if less, more := Allocated(func() { render(small[name]) }), Allocated(func() { render(large[name]) }); more > 7*less {
			t.Errorf("%s: %d bytes of text take %d, and four times as many take %d", name, size, less, more)
		}
	}
}
