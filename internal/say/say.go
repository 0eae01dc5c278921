// Package say puts the fixed text that people read into their language. Each package declares its own phrases, with [New].
// Text for the model and for operators is in English alone, and needs none of this.
package say

import (
	"fmt"
	"slices"
	"time"

	"deckhand/store"
)

// Phrase is a format for [fmt.Sprintf], in each language. The zero Phrase says nothing.
type Phrase struct{ english, chinese string }

// New takes literals that use the same values, which a test checks throughout the repository.
func New(english, chinese string) Phrase { return Phrase{english, chinese} }

// Wordless is for a format that only arranges its values.
func Wordless(format string) Phrase { return Phrase{format, format} }

// IsZero reports whether the phrase was left out.
func (p Phrase) IsZero() bool { return p == Phrase{} }

// In fills the phrase in. A value that is a phrase or a [Text] is translated too.
func (p Phrase) In(language Language, values ...any) string {
	values = slices.Clone(values)
	for i, value := range values {
		switch value := value.(type) {
		case Phrase:
			values[i] = value.In(language)
		case Text:
			values[i] = value.In(language)
		}
	}
	if language == Chinese {
		return fmt.Sprintf(p.chinese, values...)
	}
	return fmt.Sprintf(p.english, values...)
}

// String is the English, for a model or an operator.
func (p Phrase) String() string { return p.In(English) }

// Forms returns the phrase in every language, for knowing it again when the language may have changed.
func (p Phrase) Forms() (forms []string) {
	for _, language := range Languages {
		forms = append(forms, p.In(language))
	}
	return forms
}

// Text is a phrase with its values, for a reader whose language is not known yet.
type Text struct {
	phrase Phrase
	values []any
}

// With keeps the values for later.
func (p Phrase) With(values ...any) Text { return Text{p, values} }

// In puts the text into a language.
func (t Text) In(language Language) string { return t.phrase.In(language, t.values...) }

func (t Text) String() string { return t.In(English) }

// Verbatim is for words that are not ours.
var Verbatim = Wordless("%s")

// Noun is something that is counted.
type Noun struct{ One, Many Phrase }

// Count puts a number before the noun.
func (n Noun) Count(count int) Text {
	if count == 1 {
		return n.One.With(count)
	}
	return n.Many.With(count)
}

// DateAndTime names a time in a zone, or in the gateway's if that is empty.
func DateAndTime(t time.Time, zone string) Text {
	location, theirs := store.Account{Zone: zone}.Location()
	if t = t.In(location); !theirs {
		zone = t.Format("UTC-07:00")
	}
	return moment.With(Weekdays[t.Weekday()], t.Format(time.DateOnly), t.Format("15:04"), zone)
}
