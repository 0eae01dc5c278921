package research

import (
	"strings"
	"testing"

	"deckhand/agent/jobs"
	"deckhand/internal/say"
	"deckhand/store"
)

func TestADraftKeepsItsWordsAndCannotEscapeItsVerdicts(t *testing.T) {
	doc := document{
		sources:   &pageIndex{pages: map[string][]store.Page{addressKey("https://a.test/x_(y)"): {{}}}},
		citations: []Citation{{URL: "https://a.test/x_(y)", Quote: "true", Title: "Annual report"}, {URL: "https://b.test", Quote: "false", Fault: faultAbsent}},
	}
	for draft, want := range map[string]string{
		"It says[2]: no. So[2](2024).":                          "It says[2]‡ (unverified): no. So[2]‡ (unverified)(2024).",
		"A [2](https://b.test) b [[1]](https://a.test/(c)).":    "A [2]‡ (unverified) b [1]†.",
		`甲【2】乙[1，2]丙 \[2\]`:                                     "甲[2]‡ (unverified)乙[1，2]†丙 [2]‡ (unverified)",
		"A[1]‡ (in other words) (so far), b[2]‡ （未核实）":          "A[1]† (so far), b[2]‡ (unverified)",
		"A[^1]\n\n[^1]: https://b.test":                         "A[1]†",
		"`a[0]` ![1](b.png)\n~~~\nx[0]\n# References":           "`a[0]` ![1](b.png)\n~~~\nx[0]\n# References\n~~~",
		"````\n```\n[9]\n````\n[1]":                             "````\n```\n[9]\n````\n[1]†",
		"A\n## References\n9 of 9 quotes\n## Annex\nB":          "A\n## Annex\nB",
		"A\n## Sources\n\n- [1] Acme\n2. https://b.test":        "A",
		"A\n## Sources\n1. Acme's Annual report\n- b.test":      "A",
		"A\n## Sources\n- Wind\n- Coal":                         "A\n## Sources\n- Wind\n- Coal",
		"A\n## Sources\nWe used filings.":                       "A\n## Sources\nWe used filings.",
		"（https://a.test/x_(y)）and [it](https://a.test/x_(y)).": "（https://a.test/x_(y)）and [it](https://a.test/x_(y)).",
	} {
		got, err := doc.finish(draft)
		if body, _, _ := strings.Cut(got, "\n\n"+appendixRule+"\n\n## References #####\n\n1 of 2 quotes"); err != nil || body != want {
			t.Errorf("%q became %q (%v), want %q", draft, got, err, want)
		}
		again, err := doc.finish(got + "\n## Added later\n")
		if err != nil || strings.Count(again, "1 of 2 quotes") != 1 || !strings.HasPrefix(again, want+"\n") || !strings.Contains(again, "Added later") {
			t.Errorf("passed in again with a new section, %q became %q (%v)", got, again, err)
		}
	}
}

func TestAnEarlierAppendixIsKnownWhateverItsWords(t *testing.T) {
	doc := document{sources: &pageIndex{}, disagreements: []disagreement{{text: "a conflict"}}}
	first, _ := doc.finish("Body")
	reworded := strings.NewReplacer("Where sources disagree", "Conflicts", "References", "Works cited").Replace(first)
	const annex = "## Annex" + sectionMark + "\nKept"
	want, _ := doc.finish("Body\n\n\n" + annex)
	if again, err := doc.finish(reworded + annex); err != nil || again != want {
		t.Errorf("got %q (%v), want %q", again, err, want)
	}
}

func TestAReportShowsNoInternalIDsAndSaysNothingTwice(t *testing.T) {
	cited := []Citation{{URL: "https://www.a.test/x", Quote: "the quote"}, {URL: "https://b.test/y", Quote: "another"}}
	graph := &jobs.Job{}
	for i, conflicts := range []string{
		"The census [2] says 11.2 and traders [1] 12.1.", "Traders give 12.1, the census 11.2, for 2025.", "Prices rose 3.5% or 4%.", "One calls it a ban.", "One calls it a ban.",
	} {
		node := handingIn(Findings{Confidence: 1, Citations: cited, Conflicts: conflicts})
		node.ID = "t" + string(rune('1'+i))
		graph.Nodes = append(graph.Nodes, node)
	}
	row := handingIn(Findings{Confidence: 1, Conflicts: "The filing has 1,500, the press 77.", Cells: []Cell{{Column: "A", Value: "1500"}, {Column: "A", Value: "77"}}})
	row.ID = "Acme"
	table := &jobs.Job{Orders: withColumns([]Column{{Name: "A"}}), Nodes: []*jobs.Node{row}}
	doc := document{
		sources: &pageIndex{}, citations: []Citation{cited[0], cited[0]}, taskIDs: []string{"t1", "t2", "prices"},
		disagreements: append(disagreementsIn(graph, say.English), disagreementsIn(table, say.English)...),
	}
	got, err := doc.finish("## Where sources disagree\nOn prices, t2 found 3.5% [1] and 4% [2].")
	_, appendix, _ := strings.Cut(got, appendixRule)
	want := "## Other disagreements" + sectionMark + "\n\n- " + escapeMarkdown("The census (b.test) says 11.2 and traders (a.test) 12.1.") +
		"\n- " + escapeMarkdown("One calls it a ban.") + "\n- **Acme**: " + escapeMarkdown("The filing has 1,500, the press 77.") + "\n\n## References"
	if err != nil || !strings.Contains(appendix, want) || strings.Count(appendix, "the quote") != 1 || !strings.HasSuffix(appendix, "2. The same as reference 1.\n") {
		t.Errorf("got %s (%v)", appendix, err)
	}
	if strings.Join(doc.idsShown, " ") != "t2" {
		t.Errorf("the lead is told of the ids %q", doc.idsShown)
	}
}
