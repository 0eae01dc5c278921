// Package say is the catalogue of the fixed text that people read in a chat.
// Text for the model lives beside the agent, and text for operators beside its cause.
package say

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"deckhand/store"
)

// Phrase is one entry of the catalogue: a format for [fmt.Sprintf], in English.
type Phrase string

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
	return fmt.Sprintf(string(cmp.Or(translations[language].phrases[p], p)), values...)
}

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
const Verbatim Phrase = "%s"

// Noun is something that is counted.
type Noun struct{ one, many Phrase }

// Count puts a number before the noun.
func (n Noun) Count(count int) Text {
	if count == 1 {
		return n.one.With(count)
	}
	return n.many.With(count)
}

// DateAndTime names a time in a zone, or in the gateway's if that is empty.
func DateAndTime(t time.Time, zone string) Text {
	location, theirs := store.Account{Zone: zone}.Location()
	if t = t.In(location); !theirs {
		zone = t.Format("UTC-07:00")
	}
	return Moment.With(Weekdays[t.Weekday()], t.Format(time.DateOnly), t.Format("15:04"), zone)
}
