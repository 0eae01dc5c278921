package attach

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"
	"unicode/utf8"
)

var (
	// formulaStart is what makes a spreadsheet run a cell. In some countries one starts after each semicolon.
	formulaStart = regexp.MustCompile(`(^|;)([\s"]*[-+=@－＋＝＠])`)
	signedNumber = regexp.MustCompile(`^[-+]\p{Sc}?[\d.,]*%?$`)
)

// tableLength counts the characters of a table's cells, and of the headings if each cell below has its own.
func tableLength(rows [][]string) (cells, headings int) {
	labels := make([]int, len(rows[0]))
	for i, heading := range rows[0] {
		labels[i] = utf8.RuneCountInString(heading) + len(": ")
		cells += labels[i]
	}
	for _, row := range rows[1:] {
		for i, cell := range row {
			cells, headings = cells+utf8.RuneCountInString(cell)+1, headings+labels[i]
		}
	}
	return cells, headings
}

// asCSV begins with the mark by which Excel knows UTF-8, and puts an apostrophe before what would be a formula.
func asCSV(rows [][]string) []byte {
	out := bytes.NewBufferString("\uFEFF")
	writer := csv.NewWriter(out)
	for _, row := range rows {
		cells := slices.Clone(row)
		for i, cell := range cells {
			if !signedNumber.MatchString(cell) {
				cells[i] = formulaStart.ReplaceAllString(cell, "${1}'${2}")
			}
		}
		_ = writer.Write(cells) // a buffer takes every write
	}
	writer.Flush()
	return out.Bytes()
}
