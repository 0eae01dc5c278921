package research

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"deckhand/bot/markup"
	"deckhand/internal/lazy"
	"deckhand/internal/say"
	"deckhand/internal/trim"
)

// maxListed bounds each of the lists before a report's references.
const maxListed = 30

// markSingle follows a claim that rests on a single site, and markFailed, with a word in brackets, one whose quotes all failed.
// A report that is passed in again has its marks known by these signs, whatever that word was.
const markSingle, markFailed = "†", "‡"

// document finishes a draft: it marks each claim with the result of checking its quotes, and appends the references.
type document struct {
	language      say.Language
	sources       *pageIndex
	citations     []Citation
	disagreements []disagreement
	// taskIDs are those of the graphs behind it.
	taskIDs []string

	// finish fills these in.
	unread, idsShown []string
	hasSingle        bool
}

var (
	// claimMarks matches a claim's citations, as in "[1][2]", "[1, 2]" or "[1-3]", with any marks of an earlier run. It also matches code and images, to skip them.
	claimMarks = lazy.Regexp("`[^`]*`|!\\[\\d+\\]\\(|" +
		`((?: ?(?:\\?\[|【)\^?\d{1,3}(?: ?[,;，、–-] ?\d{1,3})*(?:\\?\]|】))+)(?:` + markSingle + `|` + markFailed + `(?: [(（][^()（）]{1,30}[)）])?)*`)
	// linkedMark matches a citation written as a link, which a reader would follow without seeing whether it passed.
	linkedMark  = lazy.Regexp(`\[\[?(\d{1,3})\]?\]\(https?://(?:[^\s()]|\([^\s()]*\))*\)`)
	plainMarks  = strings.NewReplacer("^", "", `\`, "", "【", "[", "】", "]")
	numberRange = lazy.Regexp(`(\d+)(?: ?[–-] ?(\d+))?`)
	idWord      = lazy.Regexp(`\b(?:[a-z]+-?\d+|[A-Za-z\d]+_\w+)\b`)
	webLink     = lazy.Regexp("https?://(?:[^\\s<>()\\[\\]\"'|*`，。、；（）]|\\([^\\s()]*\\))+")
)

func (d *document) finish(draft string) (string, error) {
	d.unread, d.idsShown, d.hasSingle = nil, nil, false
	var body strings.Builder
	lines := withoutAppendix(strings.ToValidUTF8(draft, "\uFFFD"), d.citations)
	for _, line := range lines {
		if !line.isCode {
			var err error
			if line.text, err = d.mark(line.text); err != nil {
				return "", err
			}
			d.noteLinks(line.text)
			d.noteIDs(line.text)
		}
		body.WriteString(line.text + "\n")
	}
	sections := slices.Concat(d.list(disagreementsHeading(lines), unsaid(d.disagreements, lines)), d.list(reportUnread, d.unread), d.references())
	return strings.Trim(body.String(), "\n") + "\n\n" + appendixRule + "\n\n" + strings.Join(sections, "\n\n") + "\n", nil
}

// mark puts a verdict after each claim's citations.
func (d *document) mark(line string) (marked string, err error) {
	marked = claimMarks().ReplaceAllStringFunc(linkedMark().ReplaceAllString(line, "[$1]"), func(match string) string {
		marks := claimMarks().FindStringSubmatch(match)[1]
		if marks == "" {
			return match
		}
		verdict, failure := d.verdictOn(marks)
		if failure != nil {
			err = failure
		}
		return plainMarks.Replace(marks) + verdict
	})
	return marked, err
}

func (d *document) noteLinks(line string) {
	for _, link := range webLink().FindAllString(line, -1) {
		link = strings.TrimRight(link, ".,;:!?")
		if shown := escapeMarkdown(link); !d.sources.hasRead(link) && !slices.Contains(d.unread, shown) {
			d.unread = append(d.unread, shown)
		}
	}
}

// noteIDs notes the tasks' ids in a line that could not be ordinary words, such as t3 or market_size.
func (d *document) noteIDs(line string) {
	for _, word := range idWord().FindAllString(webLink().ReplaceAllString(line, ""), -1) {
		if slices.Contains(d.taskIDs, word) && !slices.Contains(d.idsShown, word) {
			d.idsShown = append(d.idsShown, word)
		}
	}
}

// verdictOn returns the mark for a claim that has these citations.
func (d *document) verdictOn(marks string) (string, error) {
	var cited []Citation
	for _, span := range numberRange().FindAllStringSubmatch(marks, -1) {
		from, _ := strconv.Atoi(span[1])
		to, _ := strconv.Atoi(span[2])
		if to = max(from, to); from < 1 || to > len(d.citations) {
			return "", fmt.Errorf("the file cites %s, but there are %d citations, numbered from 1; if that is no citation, put it in backticks", strings.TrimSpace(marks), len(d.citations))
		}
		cited = append(cited, d.citations[from-1:to]...)
	}
	switch countSites(cited) {
	case 0:
		return markFailed + " " + reportMarkFailed.In(d.language), nil
	case 1:
		d.hasSingle = true
		return markSingle, nil
	}
	return "", nil
}

func (d *document) list(heading say.Phrase, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	if len(items) > maxListed {
		items = append(slices.Clone(items[:maxListed]), andMore.In(d.language, len(items)-maxListed))
	}
	return []string{"## " + heading.In(d.language) + sectionMark, "- " + strings.Join(items, "\n- ")}
}

func (d *document) references() []string {
	heading := "## " + reportReferences.In(d.language) + lastSectionMark
	if len(d.citations) == 0 {
		return []string{heading, reportNoQuotes.In(d.language)}
	}
	tally := tallyOf("", d.citations)
	note := reportTally.In(d.language, tally.Found, tally.Quotes)
	if d.hasSingle {
		note += " " + reportSingleSource.In(d.language, markSingle)
	}
	var lines []string
	for i, citation := range d.citations {
		line := fmt.Sprintf("%d. ", i+1)
		if first := slices.Index(d.citations, citation); first < i { // the draft cites it by both numbers
			lines = append(lines, line+reportSameAs.In(d.language, first+1))
			continue
		}
		if citation.Fault != "" {
			line += reportUnverified.In(d.language, faultTexts[citation.Fault]) + " "
		}
		line += "“" + escapeMarkdown(trim.Head(citation.Quote, maxPassage)) + "” — "
		if citation.Title != "" && citation.Title != citation.URL && citation.Title != citation.Quote {
			line += escapeMarkdown(trim.Head(citation.Title, maxLabel)) + ", "
		}
		lines = append(lines, line+link(citation))
	}
	return []string{heading, note, strings.Join(lines, "\n")}
}

// link shows an address in full, for a report on paper. Only a page that was read can be clicked.
func link(citation Citation) string {
	u, err := url.Parse(citation.URL)
	if err != nil || citation.Fault != "" {
		return escapeMarkdown(trim.Head(citation.URL, maxPassage))
	}
	u.User = nil
	return "<" + strings.NewReplacer(" ", "%20", "<", "%3C", ">", "%3E").Replace(u.String()) + ">"
}

// escapeMarkdown puts text from a page or a worker on one line, with nothing in it that Markdown would act on.
func escapeMarkdown(text string) string { return markup.Escape(trim.OneLine(text)) }
