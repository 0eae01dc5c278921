package markup

import (
	"context"
	"regexp"
	"strings"
)

// slackWordByWord is the length past which a draft grows by whole blocks, since one that
// turns out too long for the message moves to the next.
const slackWordByWord = 3000

var (
	// unfinished is a last word, with any lone mark before it, and tableSoFar the last lines if they may be a table.
	unfinished = regexp.MustCompile(`(?:\s[[:punct:]]+\s+)?[!-~]*$`)
	tableSoFar = regexp.MustCompile(`(?:^|\n)(?:[^\n]*\|[^\n]*\n?)+$`)
	// opener is a mark, or the start of a link, whose other half has not come.
	opener = regexp.MustCompile("(?:^|\\W)_+\\S|[*~]+[^\\s*~]|`|!?\\[[^\\]]*(?:$|\\]\\()")
)

// SlackDraft renders Markdown that is still being written, for a stream, which can only be added to.
// It leaves out what may yet change, so that nearly always the first part of the whole goes on from it.
func SlackDraft(markdown string) string {
	markdown = Opening(markdown)
	markdown = beforeOpenFormula(markdown[:len(markdown)-len(unfinished.FindString(markdown))])
	blocks := slackBlocksOf(context.Background(), markdown[:len(markdown)-len(tableSoFar.FindString(markdown))])
	if n := len(blocks); n > 0 && Length(plain(blocks)) > slackWordByWord {
		blocks = blocks[:n-1]
	} else if n > 0 && blocks[n-1].kind == prose {
		if blocks[n-1].text, blocks[n-1].slack = beforeOpener(blocks[n-1].text), ""; isBlank(blocks[n-1].text.String()) || isMarker(blocks[n-1]) {
			blocks = blocks[:n-1]
		}
	}
	blocks = blocks[:longest(len(blocks), func(n int) bool { return writer(writeSlack).fits(blocks[:n]) })]
	for len(blocks) > 0 && blocks[len(blocks)-1].kind == heading { // it may move with what it heads
		blocks = blocks[:len(blocks)-1]
	}
	part, _ := writeSlack(blocks)
	if n := len(blocks); n > 0 && blocks[n-1].kind == listing {
		return part.Rich[:strings.LastIndex(part.Rich, "\n")] // its closing fence
	}
	return part.Rich
}

// beforeOpenFormula holds back LaTeX until it ends, since it then reads otherwise.
func beforeOpenFormula(markdown string) string {
	for _, pair := range [][2]string{{`\(`, `\)`}, {`\[`, `\]`}} {
		if at := strings.LastIndex(markdown, pair[0]); at > strings.LastIndex(markdown, pair[1]) {
			markdown = markdown[:at]
		}
	}
	if strings.Count(markdown, "$$")%2 == 1 {
		return markdown[:strings.LastIndex(markdown, "$$")]
	}
	return markdown
}

// isMarker spots an item of a list that has no words yet.
func isMarker(b block) bool { return strings.Trim(b.text.String(), "-.0123456789 ") == "" }

func beforeOpener(text spans) spans {
	at := 0
	for _, one := range text {
		if found := opener.FindStringIndex(one.text); found != nil && one.style&(code|linked) == 0 {
			return text.slice(0, at+found[0])
		}
		at += len(one.text)
	}
	return text
}

// SlackRest returns what must be added to a draft to make a later one, or the whole, if that can be done.
// It overlooks the blank lines that a list gains throughout once its later items have them.
func SlackRest(draft, later string) (rest string, ok bool) {
	for {
		line, more, broken := strings.Cut(draft, "\n")
		if !broken {
			return strings.CutPrefix(later, line)
		}
		if later, ok = strings.CutPrefix(later, line+"\n"); !ok {
			return "", false
		}
		if draft = more; !strings.HasPrefix(draft, "\n") {
			later = strings.TrimPrefix(later, "\n")
		}
	}
}
