package markup_test

import (
	"strings"
	"testing"

	"deckhand/bot/markup"
)

func TestASlackDraftOnlyEverGrowsIntoTheAnswer(t *testing.T) {
	for name, answer := range map[string]string{
		"styles": "Revenue is **up by a fifth** in _the north_, ~~not down~~, says `the sales table` [1]. So 5 * 3 < 16, and <!channel> or @here ping nobody. See " +
			"[the full report](https://x.test/a), ![a chart](https://x.test/c.png) or https://x.test/b for __all of__ it.",
		"lists":    "## Findings\n\nThree things:\n* one **big** thing\n* another\n\n1. First step\n   - a detail\n   - one more\n\n2. Second step\n\n3. Third step\n\n> A quote of two\n> lines\n\n---\nThe end.",
		"code":     "Run this:\n\n```python\nfor x in rows:\n    print(x * 2, '<@U1>')\n\ndone = a | b\n```\n\nThen look at it.",
		"tables":   "By city:\n\n| City | N |\n|---|--:|\n| Oslo | 5 |\n| Bern | 7 |\n\nAnd:\n\n| A | B |\n|-|-|\n| x | y |\n| z | " + strings.Repeat("wide ", 20) + "|\n\nThat is all.",
		"formulas": "The ratio is \\( \\frac{150}{100} \\) so that\n\n\\[\n100\n- 70\n+ 25\n\\]\n\nis all that is left of it.",
		"chinese":  "北方的收入**增长了两成**，南方持平。\n\n- 第一点\n- 第二点\n\n以上。",
		"long":     strings.Repeat("### Part\n\n"+strings.Repeat("Somewhatlengthy words. ", 30)+"\n\n", 7),
	} {
		t.Run(name, func(t *testing.T) {
			var shown string
			for end := range answer {
				if len(answer) > 1000 && end%37 != 0 {
					continue
				}
				draft := markup.SlackDraft(answer[:end])
				if _, grew := markup.SlackRest(shown, draft); grew {
					shown = draft
				} else if _, behind := markup.SlackRest(draft, shown); !behind {
					t.Fatalf("%q does not go on from %q", draft, shown)
				}
			}
			whole := onSlack(answer)[0].Rich
			if rest, ok := markup.SlackRest(shown, whole); !ok || len(rest) > 30 {
				t.Errorf("the last draft is %q, and the answer %q", shown, whole)
			}
		})
	}
}

func TestSlackListsTheRowsOfATableThatIsTooWideForAPhone(t *testing.T) {
	note := strings.Repeat("far too long ", 4) + "for a phone"
	for markdown, want := range map[string]string{
		"| City | N |\n|-|-|\n| Oslo | 5 |":               "| City | N |\n| --- | --- |\n| Oslo | 5 |",
		"| City | Note |\n|-|-|\n| Oslo | " + note + " |": "**City: Oslo**\nNote: " + note,
	} {
		if got := onSlack(markdown)[0].Rich; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
