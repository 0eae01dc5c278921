package live

import (
	"html"
	"html/template"
	"regexp"
	"strings"
	"testing"

	"deckhand/agent"
	"deckhand/internal/markdown"
	"deckhand/internal/markdown/markdowntest"
)

func paintProse(t *testing.T, text string) string {
	p := &painter{story: &story{}, highlighted: map[agent.Listing]template.HTML{}}
	p.markdown = markdown.NewHTMLRenderer(p)
	page, err := p.prose(text)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestAPageLosesNoDigitSignOrOperator(t *testing.T) {
	tags := regexp.MustCompile(`<li value="(\d+)">|<[^>]*>`)
	markdowntest.KeepsEveryValue(t, func(markdown string) string {
		return html.UnescapeString(tags.ReplaceAllString(paintProse(t, markdown), "$1"))
	})
}

func TestAPageTakesMemoryInStepWithItsText(t *testing.T) {
	markdowntest.GrowsInStep(t, 2000, func(markdown string) { paintProse(t, markdown) }, "short rows", `"> "`)
	if page := paintProse(t, strings.Repeat("> ", 5000)+"a"); strings.Count(page, "<blockquote>") > 30 {
		t.Error("quotes nest without limit")
	}
}
