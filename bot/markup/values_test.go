package markup_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"deckhand/internal/markdown/markdowntest"
)

var listTag = regexp.MustCompile(`<ol(?: start="(\d+)")?>|<ul>|</[ou]l>|<li>`)

// withNumbers writes into a page the numbers that a browser would put before its lists' items.
func withNumbers(page string) string {
	var next []int // for each open list; negative for one with bullets
	return listTag.ReplaceAllStringFunc(page, func(tag string) string {
		switch last := len(next) - 1; {
		case tag == "<ul>":
			next = append(next, -1)
		case tag == "<ol>":
			next = append(next, 1)
		case tag[1] == 'o':
			start, _ := strconv.Atoi(listTag.FindStringSubmatch(tag)[1])
			next = append(next, start)
		case tag[1] == '/':
			next = next[:last]
		case next[last] >= 0:
			next[last]++
			return strconv.Itoa(next[last]-1) + ". "
		}
		return ""
	})
}

func TestNoDigitSignOrOperatorIsLost(t *testing.T) {
	for _, p := range platforms {
		t.Run(p.name, func(t *testing.T) {
			markdowntest.KeepsEveryValue(t, func(markdown string) (shown string) {
				for _, part := range p.render(markdown) {
					shown += p.check(t, part)
				}
				return shown
			})
		})
	}
}

func TestAnAddressThatAChatCannotOpenIsSpeltOut(t *testing.T) {
	for _, address := range []string{"www.example.com", "example.com/prices", "tel:+15550100", "s3://bucket/q3.csv"} {
		for _, p := range platforms {
			if shown := p.check(t, p.render("[here](" + address + ")")[0]); !strings.Contains(shown, address) {
				t.Errorf("%s shows a link to %s as %q", p.name, address, shown)
			}
		}
	}
}

func TestRenderingTakesMemoryInStepWithTheText(t *testing.T) {
	for _, p := range platforms {
		t.Run(p.name, func(t *testing.T) {
			markdowntest.GrowsInStep(t, 8000, func(markdown string) { p.render(markdown) }, "short rows", "a long header", `"> "`)
		})
	}
}
