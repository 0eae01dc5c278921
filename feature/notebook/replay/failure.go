package replay

import (
	"slices"
	"strconv"
	"strings"

	"deckhand/internal/lazy"
)

// These read what brief_traceback writes, in the image's shell.py.
var (
	traceback = lazy.Regexp(`(?m)Traceback:\n((?:  .*, line \d+: .*\n)+)(?s:Caused by .*?\n)?(?: .*\n)*([\w.]+)(?::|$)`)
	cellFrame = lazy.Regexp(`^  cell, line (\d+): (.*)`)

	leadingBlankLines = lazy.Regexp(`^(?:[ \t\r]*\n)+`)
)

// maxFrames is the length at which a traceback may have lost its outermost frames.
const maxFrames = 12

// PartThatRan returns code that does again what a cell did before it failed, since
// later cells rely on that. It is empty if nothing ran, or if the output does not say what did.
func PartThatRan(code, output string) string {
	all := traceback().FindAllStringSubmatch(output, -1)
	if all == nil {
		return ""
	}
	frames, errorName := slices.Collect(strings.Lines(all[len(all)-1][1])), all[len(all)-1][2]
	// A statement that was cut off might never end, or take all the memory that there is.
	cutOff := errorName == "KeyboardInterrupt" || strings.HasSuffix(errorName, "MemoryError")

	before, failing, compound := splitAtFailure(leadingBlankLines().ReplaceAllString(code, ""), frames)
	parts := []string{before}
	// A lone statement that failed left nothing behind, unless it had got into the conversation's own code or run a program.
	if !cutOff && (compound || len(frames) > 1 || strings.HasSuffix(errorName, "CalledProcessError")) {
		parts = append(parts, Call("until_error", Literal(failing), Literal(errorName)))
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// splitAtFailure returns the statements that ran to their end, and the one that
// did not. If the traceback does not show which that is, it is the whole cell.
func splitAtFailure(code string, frames []string) (before, failing string, compound bool) {
	lines := slices.Collect(strings.Lines(code))
	outermost := cellFrame().FindStringSubmatch(frames[0])
	if outermost == nil || len(frames) >= maxFrames || strings.HasPrefix(code, " ") || strings.HasPrefix(code, "\t") {
		return "", code, true
	}
	number, _ := strconv.Atoi(outermost[1])
	if number < 1 || number > len(lines) || strings.TrimSpace(lines[number-1]) != outermost[2] {
		return "", code, true
	}
	found := append(statements(lines), statement{first: len(lines)})
	next := slices.IndexFunc(found, func(s statement) bool { return s.first >= number })
	if next < 1 {
		return "", code, true
	}
	failed := found[next-1]
	if next > 1 {
		before = strings.Join(lines[:failed.first], "")
	}
	return strings.TrimRight(before, "\n"), strings.Join(lines[failed.first:found[next].first], ""), failed.compound
}
