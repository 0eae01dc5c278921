package sandbox

import (
	"strconv"
	"strings"

	"deckhand/internal/lazy"
)

// screenRows is how far up a program can move the cursor, as several progress bars at once do.
const screenRows = 50

// control matches a character that moves the cursor, or an escape sequence, with the parameter and the letter of a CSI one.
var control = lazy.Regexp(`^(?:[\r\n\x08]|\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\][^\a\x1b\n]{0,1000}(?:\a|\x1b\\)|\x1b(?:[ -/]*[0-~])?)`)

// renderTerminal returns what a terminal would be left showing: no colour codes, and the last state of each progress bar.
func renderTerminal(output string) string {
	if !strings.ContainsAny(output, "\r\b\x1b") {
		return output
	}
	s := screen{rows: make([][]rune, 1)}
	for {
		next := strings.IndexAny(output, "\r\n\b\x1b")
		if next < 0 {
			s.print(output)
			return s.text()
		}
		s.print(output[:next])
		match := control().FindStringSubmatch(output[next:])
		s.applyControl(match[0], match[1], match[2])
		output = output[next+len(match[0]):]
	}
}

// screen is a terminal of any width. Its cursor never passes the end of a row, so no code makes the text longer.
type screen struct {
	scrolled    strings.Builder
	rows        [][]rune
	row, column int
}

func (s *screen) print(text string) {
	for _, character := range text {
		if row := s.rows[s.row]; s.column < len(row) {
			row[s.column] = character
		} else {
			s.rows[s.row] = append(row, character)
		}
		s.column++
	}
}

func (s *screen) applyControl(code, parameter, letter string) {
	number, _ := strconv.ParseUint(parameter, 10, 16)
	count := max(int(number), 1)
	switch {
	case code == "\n":
		s.newLine()
	case code == "\r":
		s.column = 0
	case code == "\b":
		s.column--
	case letter == "A":
		s.row = max(s.row-count, 0)
	case letter == "B":
		s.row = min(s.row+count, len(s.rows)-1)
	case letter == "F":
		s.row, s.column = max(s.row-count, 0), 0
	case letter == "D":
		s.column -= count
	case letter == "G":
		s.column = count - 1
	case letter == "K" && number == 0:
		s.rows[s.row] = s.rows[s.row][:s.column]
	case letter == "K" && number == 2:
		s.rows[s.row] = nil
	}
	s.column = max(0, min(s.column, len(s.rows[s.row])))
}

func (s *screen) newLine() {
	if s.row, s.column = s.row+1, 0; s.row == len(s.rows) {
		s.rows = append(s.rows, nil)
	}
	if len(s.rows) > screenRows {
		s.scrolled.WriteString(string(s.rows[0]) + "\n")
		s.rows, s.row = s.rows[1:], s.row-1
	}
}

func (s *screen) text() string {
	lines := make([]string, len(s.rows))
	for i, row := range s.rows {
		lines[i] = string(row)
	}
	return s.scrolled.String() + strings.Join(lines, "\n")
}
