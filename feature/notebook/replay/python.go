// Package replay writes the Python by which a notebook does again what a tool did. The functions that it calls are in the .py files here.
package replay

import (
	"regexp"
	"strconv"
	"strings"

	"deckhand/internal/lazy"
)

// Call writes a call to deckhand.replay. Its name is given in full, since a cell may reuse any short one.
func Call(function string, arguments ...string) string {
	return "deckhand.replay." + function + "(" + strings.Join(arguments, ", ") + ")"
}

// Editors change control characters, and IPython strips what looks like a prompt, even inside a string.
var fragile = lazy.Regexp(`[^\pL\pM\pN\pP\pS \n\t]|(?m)^\s*(>>>|\.\.\.|In \[|\[(nav|ins)\])`)

// Literal writes a Python string, as readably as its content allows.
func Literal(text string) string {
	if quoted := strconv.Quote(text); quoted == `"`+text+`"` {
		return quoted
	}
	for _, quotes := range []string{`"""`, `'''`} {
		if !fragile().MatchString(text) && !strings.Contains(text, quotes) && !strings.HasSuffix(text, quotes[:1]) && !strings.HasSuffix(text, `\`) {
			return "r" + quotes + text + quotes
		}
	}
	// Go's escapes for valid UTF-8 are Python's too.
	var parts strings.Builder
	for line := range strings.Lines(text) {
		parts.WriteString("    " + strconv.Quote(line) + "\n")
	}
	return "(\n" + parts.String() + ")"
}

// statement is one of a cell's top-level statements.
type statement struct {
	// first is the index of its first line.
	first int
	// compound is set if it has statements inside it, so that a part of it can have run.
	compound bool
}

var (
	opensBlock     = regexp.MustCompile(`^(?:@|(?:if|for|while|try|with|def|class|async)\b)`)
	continuesBlock = regexp.MustCompile(`^(?:else|elif|except|finally)\b`)
	isMagic        = regexp.MustCompile(`^\s*(?:\w+\s*=\s*)?[!%]`)
)

// statements splits the lines of a cell that IPython has parsed, so it need not check them.
func statements(lines []string) (found []statement) {
	var s scanner
	var decorated bool
	for i, line := range lines {
		atStart := s.quotes == "" && s.depth == 0 && !s.joined
		code := strings.TrimSpace(line)
		switch indented := !strings.HasPrefix(line, code); {
		case !atStart:
		case code == "" || code[0] == '#':
			continue
		case len(found) > 0 && (indented || decorated || continuesBlock.MatchString(line)):
			found[len(found)-1].compound, decorated = true, !indented && code[0] == '@'
		default:
			found, decorated = append(found, statement{i, opensBlock.MatchString(line) || code[0] == '%'}), code[0] == '@'
		}
		if atStart && isMagic.MatchString(line) {
			continue
		}
		if s.scan(strings.TrimRight(line, "\r\n")) {
			found[len(found)-1].compound = true
		}
	}
	return found
}

// scanner follows the strings, brackets and backslashes that carry a statement over a line's end.
type scanner struct {
	quotes string
	depth  int
	joined bool
}

func (s *scanner) scan(line string) (hasSemicolon bool) {
	s.joined = false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
			s.joined = i == len(line)
		case s.quotes != "":
			if strings.HasPrefix(line[i:], s.quotes) {
				i, s.quotes = i+len(s.quotes)-1, ""
			}
		case c == '#':
			return hasSemicolon
		case c == '"' || c == '\'':
			if s.quotes = strings.Repeat(string(c), 3); !strings.HasPrefix(line[i:], s.quotes) {
				s.quotes = string(c)
			}
			i += len(s.quotes) - 1
		case c == '(' || c == '[' || c == '{':
			s.depth++
		case c == ')' || c == ']' || c == '}':
			s.depth--
		case c == ';':
			hasSemicolon = true
		}
	}
	return hasSemicolon
}
