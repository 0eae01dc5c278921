// Package credential finds tokens, keys and passwords in text, by the forms that their issuers give them.
// It would rather miss one than take a hash or an id for one, since what it finds is taken out of a person's message.
package credential

import (
	"slices"
	"strings"
)

// Withheld takes the place of a credential whose value is not kept.
const Withheld = "[a secret, which is withheld]"

// ShortestDistinct is the length below which a value, such as a weak password, may well occur in other text by chance.
const ShortestDistinct = 6

// Credential is one that was found.
type Credential struct {
	Value string
	// Variable is the environment variable in which programs usually look for it. It is empty for a piece of one.
	Variable string
}

type match struct {
	Credential
	start, end int
}

// Replace puts what with returns in place of each credential, in the order of the text.
func Replace(text string, with func(Credential) string) string {
	return replace(text, find(text), with)
}

func replace(text string, found []match, with func(Credential) string) string {
	var out strings.Builder
	done := 0
	for _, m := range found {
		out.WriteString(text[done:m.start])
		out.WriteString(with(m.Credential))
		done = m.end
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// Withhold puts [Withheld] in place of each credential.
func Withhold(text string) string { return WithholdIf(text, func(Credential) bool { return true }) }

// WithholdIf is Withhold for those that picks chooses.
func WithholdIf(text string, picks func(Credential) bool) string {
	found := slices.DeleteFunc(find(text), func(m match) bool { return !picks(m.Credential) })
	return replace(text, found, func(Credential) string { return Withheld })
}

// find returns matches in order. Of two that overlap, the one whose form is listed first stands.
func find(text string) (found []match) {
	var taken []bool
	add := func(m match) bool {
		if taken == nil {
			taken = make([]bool, len(text))
		}
		if slices.Contains(taken[m.start:m.end], true) {
			return false
		}
		for i := m.start; i < m.end; i++ {
			taken[i] = true
		}
		found = append(found, m)
		return true
	}
	var unmarked []Credential
	for _, f := range forms {
		if !slices.ContainsFunc(f.hints, func(hint string) bool { return strings.Contains(text, hint) }) {
			continue
		}
		for _, at := range f.pattern().FindAllStringSubmatchIndex(text, -1) {
			start, end := at[len(at)-2], at[len(at)-1]
			if !f.accepts(text[:start], text[start:end], text[end:]) {
				continue
			}
			// A key that was copied out of JSON has its line breaks escaped.
			c := Credential{text[start:end], f.variable}
			if strings.HasPrefix(c.Value, "-----") {
				c.Value = strings.NewReplacer(`\n`, "\n", `\r`, "").Replace(c.Value)
			}
			if add(match{c, start, end}) && f.unmarked && len(c.Value) >= ShortestDistinct && len(unmarked) < maxUnmarked && !slices.Contains(unmarked, c) {
				unmarked = append(unmarked, c)
			}
		}
	}
	for _, c := range unmarked {
		start := 0
		for before := range strings.SplitSeq(text, c.Value) {
			if start += len(before); start < len(text) {
				add(match{c, start, start + len(c.Value)})
			}
			start += len(c.Value)
		}
	}
	slices.SortFunc(found, func(a, b match) int { return a.start - b.start })
	return found
}

// maxUnmarked bounds the values that are looked for again, each of which takes a pass over the text.
const maxUnmarked = 20
