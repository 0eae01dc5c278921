package markup

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"deckhand/internal/trim"

	"github.com/rivo/uniseg"
)

// maxPartBytes is more text than any platform's message holds. Looking no further
// keeps the cost of a part from growing with the block that it is cut from.
const maxPartBytes = 16 << 10

// writer turns blocks into one part, and reports whether it is within the
// platform's limits. Any one character of any block must be.
type writer func(blocks []block) (part Part, fits bool)

// split packs blocks into parts. It measures what is really written, so no
// estimate of escapes or tags can be wrong.
func (write writer) split(ctx context.Context, blocks []block) ([]Part, error) {
	var parts []Part
	for len(blocks) > 0 && ctx.Err() == nil {
		var first []block
		first, blocks = write.fill(blocks)
		if part, _ := write(first); !isBlank(part.Plain) {
			parts = append(parts, part)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return parts, nil
}

func (write writer) fits(blocks []block, more ...block) bool {
	blocks, room := slices.Concat(blocks, more), maxPartBytes
	for _, b := range blocks {
		if room -= b.size(room); room < 0 {
			return false
		}
	}
	_, fits := write(blocks)
	return fits
}

// fill takes what goes in the next part. It cuts a block only when no part
// could hold it whole.
func (write writer) fill(blocks []block) (taken, rest []block) {
	n := longest(len(blocks), func(n int) bool { return write.fits(blocks[:n]) })
	taken, rest = blocks[:n:n], blocks[n:]
	if len(rest) == 0 {
		return taken, nil
	}
	if next := rest[0]; !write.fits(nil, next) {
		cut := write.cutText
		if next.kind == grid {
			cut = write.cutTable
		}
		if head, tail, ok := cut(taken, next); ok {
			rest[0] = tail
			return append(taken, head), rest
		}
		if n == 0 {
			rest[0] = next.table.lines() // a row is larger than a message
			return nil, rest
		}
	}
	if n > 1 && taken[n-1].kind == heading {
		n-- // a heading stays with what it heads
	}
	return blocks[:n], blocks[n:]
}

// cutTable cuts between rows, so that both sides have the header.
func (write writer) cutTable(before []block, b block) (head, tail block, ok bool) {
	t := b.table
	n := longest(len(t.rows), func(n int) bool { return write.fits(before, t.withRows(t.rows[:n])) })
	return t.withRows(t.rows[:n]), t.withRows(t.rows[n:]), n > 0
}

func (write writer) cutText(before []block, b block) (head, tail block, ok bool) {
	b.slack = ""
	upTo := func(end int) block {
		head := b
		head.text = b.text.slice(0, end)
		if n := len(head.text); n > 0 {
			head.text[n-1].text = strings.ToValidUTF8(head.text[n-1].text, "") // less a character that was cut in two
		}
		return head
	}
	room := longest(min(b.size(maxPartBytes), maxPartBytes), func(end int) bool { return write.fits(before, upTo(end)) })
	text := b.text.slice(0, room+2*utf8.UTFMax).String() // with enough after it to see where a character ends
	room = trim.RuneStart(text, room)
	end, resume, natural := breakBefore(text, room)
	if !natural && len(before) > 0 {
		return head, tail, false // a fresh part may have room for the whole line or word
	}
	if end == 0 || !write.fits(before, upTo(end)) {
		end, resume = room, room
	}
	if end == 0 {
		return head, tail, false
	}
	head, tail = upTo(end), b
	tail.text, tail.continued, tail.tight = b.text.cutOff(resume), len(b.within), false
	return head, tail, true
}

// breakBefore finds the best place to end text within room bytes, and where to
// resume. A natural place is the end of a line, a sentence or a word.
func breakBefore(text string, room int) (end, resume int, natural bool) {
	for _, mark := range []string{"\n", ". ", "。", " "} {
		if at := strings.LastIndex(text[:room], mark); at > room/2 {
			return at + len(strings.TrimSpace(mark)), at + len(mark), true
		}
	}
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		_, to := characters.Positions()
		if to > room {
			break
		}
		end = to
	}
	return end, end, false
}

// longest finds the largest n up to limit that is ok, or zero. It doubles before
// it bisects, so that its cost follows the size of a part, not of the document.
func longest(limit int, ok func(n int) bool) int {
	good, bad := 0, limit+1
	for good+1 < bad {
		try := (good + bad) / 2
		if bad > limit {
			try = min(2*good+1, limit)
		}
		if ok(try) {
			good = try
		} else {
			bad = try
		}
	}
	return good
}
