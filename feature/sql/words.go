package sql

import (
	"fmt"
	"strings"
	"unicode"
)

// wordsOf splits a name or a sentence into small-lettered words without plural endings, so that OrderItems meets "order item".
// Chinese has no spaces, so there each pair of characters is a word.
func wordsOf(text string) (words []string) {
	var word []rune
	end := func() {
		if len(word) > 0 {
			words, word = append(words, singular(string(word))), word[:0]
		}
	}
	last := ' '
	for _, r := range text {
		isHan, wasHan := unicode.Is(unicode.Han, r), unicode.Is(unicode.Han, last)
		if isHan && wasHan && len(word) == 2 {
			end()
			word = append(word, last)
		} else if isHan != wasHan || unicode.IsUpper(r) && unicode.IsLower(last) {
			end()
		}
		if last = r; unicode.IsLetter(r) || unicode.IsDigit(r) {
			word = append(word, unicode.ToLower(r))
		} else {
			end()
		}
	}
	end()
	return words
}

func singular(word string) string {
	switch {
	case len(word) < 4 || strings.HasSuffix(word, "ss"):
		return word
	case strings.HasSuffix(word, "ies"):
		return word[:len(word)-3] + "y"
	}
	return strings.TrimSuffix(word, "s")
}

// distance is how many letters must be added, dropped, changed or swapped to make one word of the other.
func distance(a, b string) int {
	x, y := []rune(a), []rune(b)
	rows := make([]int, 3*(len(y)+1))
	older, last, row := rows[:len(y)+1], rows[len(y)+1:2*(len(y)+1)], rows[2*(len(y)+1):]
	for j := range last {
		last[j] = j
	}
	for i := range x {
		row[0] = i + 1
		for j := range y {
			if row[j+1] = min(last[j], last[j+1], row[j]) + 1; x[i] == y[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && x[i] == y[j-1] && x[i-1] == y[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(y)]
}

// bare is a name as people compare it: without its schema, its quotes or its capitals.
func bare(name string) string {
	return strings.ToLower(strings.Trim(name[strings.LastIndexByte(name, '.')+1:], "\"`"))
}

func counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
