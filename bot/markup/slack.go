package markup

import (
	"context"
	"regexp"
	"slices"
	"strings"

	gfm "github.com/yuin/goldmark/extension/ast"
)

// Slack's limits on one message.
const (
	slackMarkdownLength = 12000
	slackTextLength     = 4000 // a longer text may be split; this also keeps a table under its 10,000
	slackBlocks         = 45   // of the 50 that it derives, leaving room for buttons
	slackTableRows      = 100  // with the header
	// slackTableWidth is in characters, which in Slack's narrow type is a phone's screen and a short swipe.
	// It also keeps a table within its 20 columns.
	slackTableWidth = 60
)

// wordJoiner is invisible, and keeps Slack from reading a mention.
const wordJoiner = "\u2060"

var (
	mentionToken = regexp.MustCompile(`(<|&lt;)(\\?!(?i:channel|here|everyone|group|subteam)|@[A-Z0-9]+)`)
	escapeBars   = strings.NewReplacer(`\|`, `\|`, "|", `\|`).Replace
	slackRulers  = map[gfm.Alignment]string{gfm.AlignNone: "---", gfm.AlignLeft: ":--", gfm.AlignRight: "--:", gfm.AlignCenter: ":-:"}
)

// Slack renders Markdown for Slack. Rich is the content of one markdown block,
// and Plain is escaped for a message's text. Neither can notify anyone. It fails only if ctx ends.
func Slack(ctx context.Context, markdown string) ([]Part, error) {
	return writer(writeSlack).split(ctx, slackBlocksOf(ctx, markdown))
}

// slackBlocksOf writes a table that a phone cannot show as one paragraph a row.
func slackBlocksOf(ctx context.Context, markdown string) []block {
	blocks := withTablesAsText(ctx, parse(ctx, markdown), func(t table) bool { return t.width() <= slackTableWidth })
	for i, b := range blocks {
		if ctx.Err() == nil && b.kind == prose && b.size(slackTextLength) <= slackTextLength {
			blocks[i].slack = slackParagraph(b)
		}
	}
	return blocks
}

func writeSlack(blocks []block) (Part, bool) {
	text := escapeAngles(plain(blocks))
	if Length(text) > slackTextLength || !withinSlackLayout(blocks) {
		return Part{}, false
	}
	var out strings.Builder
	indents := margins{}
	for i, b := range blocks {
		if len(b.within) == 0 {
			clear(indents) // a rule or table ends the lists around it
		}
		if i > 0 {
			out.WriteString("\n")
			if !b.followsStraightOn(blocks[i-1]) {
				out.WriteString(strings.TrimRight(indents.continuing(b), " ") + "\n")
			}
		}
		out.WriteString(indents.opening(b))
		out.WriteString(strings.ReplaceAll(slackBlock(b), "\n", "\n"+indents.continuing(b)))
	}
	rich := mentionToken.ReplaceAllString(out.String(), "${1}"+wordJoiner+"${2}")
	return Part{Rich: rich, Plain: text}, Length(rich) <= slackMarkdownLength
}

// withinSlackLayout takes all but the later items of a list for a block each,
// which is never fewer than Slack derives.
func withinSlackLayout(blocks []block) bool {
	derived, tables := 0, 0
	for i, b := range blocks {
		if i == 0 || b.kind != prose || !b.followsStraightOn(blocks[i-1]) {
			derived++
		}
		if b.kind == grid {
			tables++
		}
		if len(b.table.rows) >= slackTableRows {
			return false
		}
	}
	return derived <= slackBlocks && tables <= 1
}

func (b block) isUncounted() bool {
	return slices.ContainsFunc(b.within, func(c *container) bool { return c.uncounted })
}

// followsStraightOn reports whether an item needs no blank line before it. It does after what is in
// no list, such as a table. One whose number is text would also run on from any line but its siblings'.
func (b block) followsStraightOn(before block) bool {
	if !b.tight || len(before.within) == 0 {
		return false
	}
	if !b.isUncounted() && !before.isUncounted() {
		return true
	}
	last := len(b.within) - 1
	return len(before.within) == len(b.within) && b.within[last].uncounted == before.within[last].uncounted &&
		slices.Equal(b.within[:last], before.within[:last])
}

// margins holds what starts each later line of the containers open in a part.
// An item begun in an earlier part has none: an indent alone would read as code.
type margins map[*container]string

func (m margins) opening(b block) string {
	var out strings.Builder
	for i, c := range b.within {
		switch {
		case c.isQuote():
			m[c] = "> "
			out.WriteString("> ")
		case i < b.continued:
			out.WriteString(m[c])
		case c.uncounted: // Slack would renumber a list, so the number is written as text
			digits := len(c.marker) - 1
			out.WriteString(c.marker[:digits] + `\` + c.marker[digits:] + " ")
			if i < len(b.within)-1 || b.kind != prose {
				out.WriteString("\n" + m.continuing(b) + "\n" + m.continuing(b))
			}
		default:
			m[c] = strings.Repeat(" ", len(c.marker)+1)
			out.WriteString(c.marker + " ")
		}
	}
	return out.String()
}

func (m margins) continuing(b block) string {
	var out strings.Builder
	for _, c := range b.within {
		out.WriteString(m[c])
	}
	return out.String()
}

func slackBlock(b block) string {
	switch b.kind {
	case heading:
		return strings.Repeat("#", b.level) + " " + slackPhrase(b.text)
	case rule:
		return "---"
	case listing:
		content := b.text.String()
		fence := backticksAround(content, 3)
		return fence + b.language + "\n" + content + "\n" + fence
	case grid:
		return slackTable(b.table)
	default:
		if b.slack != "" {
			return b.slack
		}
		return slackParagraph(b)
	}
}

func slackTable(t table) string {
	var lines []string
	for i, cells := range t.allRows() {
		line := "|"
		for _, cell := range cells.inOneLine() {
			line += " " + escapeBars(slackPhrase(cell)) + " |"
		}
		lines = append(lines, line)
		if i == 0 {
			ruler := "|"
			for _, alignment := range t.alignments {
				ruler += " " + slackRulers[alignment] + " |"
			}
			lines = append(lines, ruler)
		}
	}
	return strings.Join(lines, "\n")
}
