package research

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"deckhand/internal/lazy"
	"deckhand/internal/say"
)

// These unusual spellings of Markdown's rule and of a heading's end mark our appendix, whatever its words,
// so that a report that is passed in again does not get two. What follows its last section is the draft's own.
const (
	appendixRule    = "_ _ _ _"
	sectionMark     = " ####"
	lastSectionMark = " #####"
)

var (
	fenceLine   = lazy.Regexp("^([ \t>]*)(`{3,}|~{3,})([^`]*)$")
	headingLine = lazy.Regexp(`^ {0,3}#{1,6}\s+(.*?)[\s#]*$`)
	// definition matches a Markdown link definition, which would turn a citation into a link or a footnote.
	definition     = lazy.Regexp(`^ {0,3}\[\^?\d{1,3}\]:`)
	referenceLine  = lazy.Regexp(`^\s*(?:$|(?:[-*] )?(?:\[\^?\d+\]|\d+[.)] .*https?://))`)
	listItem       = lazy.Regexp(`^\s*(?:[-*]|\d+[.)]) `)
	referencesHead = lazy.Regexp(`(?i)^[\d.* ]*(?:(` + inAnyLanguage(reportReferences) + `|bibliography)|sources|citations|来源|资料来源|参考资料)[*: ]*$`)
)

type draftLine struct {
	text   string
	isCode bool
}

// linesOf splits a draft into lines. It closes a code fence that was left open, which would swallow the references.
func linesOf(draft string) (lines []draftLine) {
	var open []string
	for text := range strings.Lines(draft) {
		text = strings.TrimRight(text, "\r\n")
		fence := fenceLine().FindStringSubmatch(text)
		lines = append(lines, draftLine{text, open != nil || fence != nil})
		if open == nil {
			open = fence
		} else if fence != nil && strings.HasPrefix(fence[2], open[2]) && strings.TrimSpace(fence[3]) == "" {
			open = nil
		}
	}
	if open != nil {
		lines = append(lines, draftLine{open[1] + open[2], true})
	}
	return lines
}

// withoutAppendix drops what the program writes itself: an earlier appendix and, if there are citations, the draft's own list of them.
func withoutAppendix(draft string, citations []Citation) (kept []draftLine) {
	cites := len(citations) > 0
	heading := func(line draftLine) bool { return !line.isCode && headingLine().MatchString(line.text) }
	inAppendix := false
	for lines := linesOf(draft); len(lines) > 0; {
		end := 1 + slices.IndexFunc(lines[1:], heading)
		if end == 0 {
			end = len(lines)
		}
		section, title := lines[:end], ""
		if lines = lines[end:]; heading(section[0]) {
			title = headingLine().FindStringSubmatch(section[0].text)[1]
		}
		named := referencesHead().FindStringSubmatch(title)
		onlyLists := !slices.ContainsFunc(section[1:], func(line draftLine) bool { return !isReference(line.text, citations) })
		isLast := inAppendix && strings.HasSuffix(section[0].text, lastSectionMark)
		inAppendix = inAppendix && strings.HasSuffix(section[0].text, sectionMark)
		if inAppendix || isLast || cites && named != nil && (named[1] != "" || onlyLists) {
			continue
		}
		for _, line := range section {
			if !line.isCode && line.text == appendixRule {
				inAppendix = true
			} else if line.isCode || !cites || !definition().MatchString(line.text) {
				kept = append(kept, line)
			}
		}
	}
	return kept
}

// isReference reports whether a line could be of a list of the cited pages. A plain item must name one, since "Sources" may be of energy or of income.
func isReference(line string, citations []Citation) bool {
	return referenceLine().MatchString(line) || listItem().MatchString(line) && slices.ContainsFunc(citations, func(c Citation) bool {
		address, err := url.Parse(c.URL)
		return c.Title != "" && strings.Contains(line, c.Title) ||
			err == nil && address.Host != "" && strings.Contains(line, strings.TrimPrefix(address.Hostname(), "www."))
	})
}

// inAnyLanguage is a regular expression that matches a phrase in each of its translations.
func inAnyLanguage(phrase say.Phrase) string {
	forms := phrase.Forms()
	for i, form := range forms {
		forms[i] = regexp.QuoteMeta(form)
	}
	return "(?:" + strings.Join(forms, "|") + ")"
}
