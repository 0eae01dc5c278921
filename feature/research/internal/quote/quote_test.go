package quote

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

const page = `# Annual *report*

Revenue at [Acme Corp](https://acme.test/a_(b) "Acme") rose to **$12.5 million** in 2024, up from 1,234 units;
the board’s chair called it “a good year”. Its margin was -5.2% for the whole of the year, and debt
stood at 12 500 euros when the year closed. A swing of −$3 was seen in the quarter. Growth of .5 points came in 2020–2024.

- first point about R&amp;D
- 7 offices opened across the region

| Name | Staff | Sites |
|---|--:|---|
| Bolt | 12 | 300 |
| Crane and Sons Limited | 45 | 2 |

## Later years

The firm was unprofitable in every year [[4]](https://acme.test/#n4) until its inter-
national ofﬁces opened—all at once.[5] It now holds 10^6 shares in itself.

> - cheap to run
> - quick to mend

其⼈员总数已经达到三十五万名正式员工。
据报道，公司２０２４年营收为12.5亿元，同比增长-3%，「成绩不错」。截至2023，300名员工已经入职。`

func TestFind(t *testing.T) {
	p := NewPage(page)
	for want, quotes := range map[Verdict][]string{
		Found: {
			"Revenue at Acme Corp rose to $12.5 million",
			"revenue  at [Acme Corp](https://acme.test/a_(b)) rose\nto",
			`up from 1,234 units; the board's chair called it "a good year".`,
			"“Its margin was −5.2% for the whole”",
			"stood at 12\u00a0500 euros when the year",
			"A swing of -$3 was seen in", "Growth of .5 points came in 2020-2024",
			"first point about R&D 7 offices", "- 7 offices opened across the region",
			"...was unprofitable in every year until its international offices opened - all at once. It now…",
			"in every year [4] until its inter- national", "Staff | Sites | |---|--:|---| | Bolt | 12 | 300", "45 | 2 | ## Later years The firm",
			"> - cheap to run > - quick to mend", "• cheap to run\n• quick to mend", "其人员总数已经达到三十五万",
			"| Bolt | 12 | 300 |", "Bolt 12 300", "Name | Staff | Sites | Bolt | 12", "300 Crane and Sons Limited",
			"2024年营收为12.5亿元", "营收为 12.5 亿元,同比增长-3%,“成绩不错”", "300名员工已经入职",
		},
		TooShort: {"Acme Corp", "Acme - - - - - - - - - - Corp", "Bolt | 12", "营收为12.5", `"""""""""""" a good year ******`},
		Absent: {
			"", `""""""""""""""""""""""""`, "Revenue at Acme Corp fell to $12.5 million",
			"Acme Corp rose to $125 million", "Acme Corp rose to $12,5 million", "Acme Corp rose to $12. 5 million",
			"Revenue at Acme Corp rose to $12", "Revenue at Acme Corp rose to $12.", "Revenue at Acme Corp rose to $1",
			"2.5 million in 2024, up from", "5 million in 2024, up from 1,234", "234 units; the board's chair",
			"in 2024, up from 1234 units", "in 2024, up from 1.234 units", "in 2024, up from 1, 234 units",
			"Its margin was 5.2% for the whole", "Its margin was +5.2% for the whole", "5.2% for the whole of the year",
			"500 euros when the year closed", "the year, and debt stood at 12", "stood at 12500 euros when the year",
			"$3 was seen in the quarter", "3 was seen in the quarter", "5 points came in 2020-2024",
			"-7 offices opened across the region", "Bolt 123 00", "Bolt 12300", "Crane and Sons Limited 452",
			"2024年营收为125亿元", "2.5亿元，同比增长", "同比增长3%，成绩不错", "3%，「成绩不错」。截至",
			"https://acme.test/a_(b) Acme rose", "profitable in every year", "Acme Corp rose to $12.5 m", "十五万名正式员工。",
			"at once. It now holds 10", "It now holds 106 shares in itself", "- 1,234 units; the board's chair", "- $12.5 million in 2024, up",
		},
	} {
		for _, quote := range quotes {
			if got := p.Find(quote); got != want {
				t.Errorf("%q: got verdict %d, want %d", quote, got, want)
			}
		}
	}
}

func TestWholeWordsPassAndAChangedDigitNeverDoes(t *testing.T) {
	word := rapid.OneOf(
		rapid.StringMatching(`[A-Za-zé]{1,8}[,.;]?`),
		rapid.StringMatching(`\(?[-+]?[$€]?[1-9]\d{0,2}(,\d{3})?(\.\d{1,2})?%?\)?[,.]? [a-z]{2,5}`),
	)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 30).Draw(t, "words")
		from := rapid.IntRange(0, len(words)-1).Draw(t, "from")
		quoted := words[from:rapid.IntRange(from+1, len(words)).Draw(t, "to")]
		p, quote := NewPage(strings.Join(words, " ")), strings.ToUpper(strings.Join(quoted, "\n "))
		if p.Find(quote) == Absent {
			t.Fatalf("%q is not found", quote)
		}
		if i := strings.IndexFunc(quote, unicode.IsDigit); i >= 0 && p.Find(quote[:i]+"98765"+quote[i+1:]) != Absent {
			t.Fatalf("%q is found with other digits", quote)
		}
	})
}
