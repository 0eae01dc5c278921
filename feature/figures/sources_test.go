package figures

import (
	"encoding/json"
	"slices"
	"testing"

	"deckhand/agent/jobs"
	"deckhand/feature/figures/internal/numeral"
	"deckhand/internal/say"
	"deckhand/store"
)

func ran(arguments any, output string) []store.Event {
	encoded, _ := json.Marshal(arguments)
	return []store.Event{
		{Reply: &store.Reply{Calls: []store.Call{{ID: "a", Arguments: string(encoded)}}}},
		{Result: &store.Result{CallID: "a", Status: store.StatusOK, Text: output, Box: "box"}},
	}
}

func cell(code, output string) []store.Event { return ran(map[string]string{"code": code}, output) }

func tracesOf(t *testing.T, events []store.Event, text, file string) []store.Trace {
	var claims []claim
	for _, figure := range numeral.Figures(shownText(t.Context(), text)) {
		claims = append(claims, claim{figure, file})
	}
	s, err := sourcesOf(events, &jobs.Reader{})
	if err != nil {
		t.Fatal(err)
	}
	return s.trace(t.Context(), claims, say.English)
}

func TestANumberThatCodeOnlyRepeatsIsNoSource(t *testing.T) {
	const printed = "290216.0"
	readReport := ran(map[string]string{"path": "outputs/r.pdf"}, "The total is 290,216.")
	draft := ran(map[string]string{"path": "r.md", "content": "The total is 290,216."}, "")
	for name, test := range map[string]struct {
		events []store.Event
		found  bool
	}{
		"computed":             {cell("print(df.a.sum())", printed), true},
		"typed":                {cell("print(290216)", printed), false},
		"typed and rounded":    {cell("print(round(290_216.04, 1))", printed), false},
		"through variables":    {slices.Concat(cell("x = 290216\nz = 1", ""), cell("y = x", ""), cell("print(y)", printed)), false},
		"variable replaced":    {slices.Concat(cell("x = 290216", ""), cell("x = df.a.sum()\nprint(x)", printed)), true},
		"through a document":   {slices.Concat(cell("md = 'The total is 290,216.'\nsave_pdf(md, 'outputs/r.pdf')", ""), readReport), false},
		"through a file":       {slices.Concat(ran(map[string]string{"path": "a.py", "content": "print(290216)"}, ""), ran(map[string]string{"command": "python a.py"}, printed)), false},
		"through a report":     {slices.Concat(draft, readReport), false},
		"through a wildcard":   {slices.Concat(draft, cell("cat outputs/*.md", printed)), false},
		"through a folder":     {slices.Concat(draft, cell("cat outputs/*", printed)), false},
		"another wildcard":     {slices.Concat(draft, cell("tail data/*.csv", printed)), true},
		"read by a made name":  {slices.Concat(draft, cell("print(open(f'{stem}.md').read())", printed)), false},
		"read from a listing":  {slices.Concat(draft, cell("for f in os.listdir(): print(open(f).read())", printed)), false},
		"saved by a made name": {slices.Concat(cell("save_pdf('290,216', stem + '.pdf')", ""), readReport), false},
		"another made name":    {slices.Concat(draft, cell("print(load_table(f'{year}.csv').a.sum())", printed)), true},
		"computed after all":   {slices.Concat(cell("save_pdf('290,216', 'r.pdf')", ""), cell("print(df.a.sum())\nsave_pdf(text(), 'r.pdf')", printed)), true},
		"computed, repeated":   {slices.Concat(cell("print(df.a.sum())", printed), cell("print(290216)", printed)), true},
		"an answer, quoted":    {append(cell("1", "1"), store.Event{Reply: &store.Reply{Text: "It is 290,216."}}, store.Event{Message: &store.Message{Quoted: "It is 290,216."}}), false},
		"the person's":         {append(cell("1", "1"), store.Event{Message: &store.Message{Text: "Our target is 290.216,00 €"}}), true},
		"in a profile":         {[]store.Event{{Profile: &store.Profile{Name: "a.csv", Text: "290,216 rows"}}}, true},
	} {
		if traces := tracesOf(t, test.events, "The total is **290,216**.", ""); len(traces) != 1 || traces[0].Found() != test.found {
			t.Errorf("%s: got %+v", name, traces)
		}
	}
}

func TestAJobsCountOfRowsIsASourceThoughItsOrderHasThatNumber(t *testing.T) {
	events := ran(map[string]string{"goal": "Which of the 250 firms sell over 417 boats?"}, "Job 1 has 250 in all: 250 ok.\nAcme: 417")
	events[1].Result.Order = &store.Order{Job: 1}
	var s sources
	s.typed = typing{map[string][]string{}}
	s.addOutputs(map[string][]store.Event{"": events}, []*jobs.Job{{ID: 1, Workers: true, Nodes: make([]*jobs.Node, 250)}})
	for answer, found := range map[string]bool{"I checked 250 firms.": true, "Acme sells 417 boats.": false} {
		if traces := s.trace(t.Context(), []claim{{numeral.Figures(answer)[0], ""}}, say.English); len(traces) != 1 || traces[0].Found() != found {
			t.Errorf("%s: got %+v", answer, traces)
		}
	}
}

func TestEveryWayIntoAVariableIsFollowed(t *testing.T) {
	for _, code := range []string{
		"print(1); x = 290216", "b = 1; x = 290216", "if a:\n    x = [\n        290216]", "if a: x = 290216", "b, x = 1, 290216",
		"x: float = 290216", "x['total'] = 290216", "x.loc[0, 'a'] += 290216", "x.append(290216)",
	} {
		for printer, found := range map[string]bool{"print(x)": false, "print(y)": true, "x = df.a.sum()\nprint(x)": true} {
			traces := tracesOf(t, slices.Concat(cell(code, ""), cell(printer, "290216")), "The total is 290,216.", "")
			if len(traces) != 1 || traces[0].Found() != found {
				t.Errorf("%q, then %q: got %+v", code, printer, traces)
			}
		}
	}
}

func TestOnlyWhatAReaderSeesIsChecked(t *testing.T) {
	const answer = "41. [Chart](outputs/5123.png) of orders over $1,000: `77.5`, by `a > 88.5`\n\n```python\nx = 99.5\n```\n\n| a | b |\n|-|-|\n| 120 | 450 |"
	var got []string
	for _, trace := range tracesOf(t, cell("df[df.a > 1000]", "none"), answer, "") {
		got = append(got, trace.Figure)
	}
	if want := []string{"77.5", "120", "450"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestADocumentsFigureIsTracedIfCodePutItThere(t *testing.T) {
	events := cell("save_pdf(f'Sales were {total:,.0f}, and costs 8,412.', 'outputs/r.pdf')", "Wrote 1 page.")
	if traces := tracesOf(t, events, "Sales were 29,022, and costs 8,412.", "r.pdf"); len(traces) != 2 || !traces[0].Found() || traces[1].Found() {
		t.Errorf("got %+v", traces)
	}
}

func TestTheOldPartOfALogIsReadIfCodeCouldRepeatANumberFromThere(t *testing.T) {
	old := []store.Event{
		{Outlined: true, Message: &store.Message{Uploads: []store.File{{Name: "sales.csv"}}}},
		{Outlined: true, Result: &store.Result{Box: "box", Kernel: "old"}},
		{Message: &store.Message{Uploads: []store.File{{Name: "costs.csv"}}}},
	}
	for _, test := range []struct {
		code, kernel string
		want         bool
	}{
		{"load_table('costs.csv').a.sum()", "new", false}, {"df.to_csv('made.csv')", "new", false},
		{"load_table('sales.csv').a.sum()", "new", true}, {"open(f'{stem}.md').read()", "new", true},
		{"print(x)", "old", true}, {"cat notes.txt", "", true}, {"cat outputs/*.md", "", true}, {"grep total .history/*", "", true},
	} {
		step := cell(test.code, "1")
		step[1].Result.Kernel = test.kernel
		if s, _ := sourcesOf(slices.Concat(old, step), &jobs.Reader{}); s.looksBack != test.want {
			t.Errorf("%q in the kernel %q: got %t", test.code, test.kernel, s.looksBack)
		}
	}
}

func TestTheOldPartOfALogIsReadForAFigureThatOnlySeemsToHaveASource(t *testing.T) {
	old := []store.Event{{Outlined: true, Profile: &store.Profile{Name: "sales.csv"}}}
	edit := ran(map[string]string{"path": "r.md", "old": "Sales", "new": "Revenue"}, "")
	for name, test := range map[string]struct {
		events []store.Event
		file   string
		want   bool
	}{
		"computed":            {cell("print(1 + 1)", "290216"), "", false},
		"in a new document":   {cell("save_pdf(text, 'r.pdf')", ""), "r.pdf", false},
		"in an old document":  {cell("print(1 + 1)", "2"), "r.pdf", true},
		"in an edited report": {slices.Concat(edit, ran(map[string]string{"path": "r.md"}, "It is 290,216.")), "", true},
		"remembered":          {[]store.Event{{Notice: &store.Notice{Kind: "memory", Text: "It is 290,216."}}}, "", true},
		"quoted":              {[]store.Event{{Message: &store.Message{Quoted: "It is 290,216."}}}, "", true},
	} {
		s, _ := sourcesOf(slices.Concat(old, test.events), &jobs.Reader{})
		traces := s.trace(t.Context(), []claim{{numeral.Figures("It is 290,216.")[0], test.file}}, say.English)
		if len(traces) != 1 || !traces[0].Found() || s.looksBack != test.want {
			t.Errorf("%s: got %t, with %+v", name, s.looksBack, traces)
		}
	}
}
