package research

import (
	"cmp"

	"deckhand/feature/research/internal/quote"
	"deckhand/internal/say"
	"deckhand/store"
)

// A citation's fault is kept, and read by models, in English.
const (
	faultUnread   = string(say.FaultUnread)
	faultAbsent   = string(say.FaultAbsent)
	faultNoQuote  = string(say.FaultNoQuote)
	faultNoSource = string(say.FaultNoSource)
	faultOwn      = string(say.FaultOwn)
	faultEcho     = string(say.FaultEcho)
)

var faultShort = say.FaultShort.With(quote.MinLength, quote.MinLengthCJK)

// checkOf is a citation's fault, or its lack of one, for a person to read.
func checkOf(citation store.Citation) say.Text {
	if citation.Fault == faultShort.String() {
		return faultShort
	}
	return cmp.Or(say.Phrase(citation.Fault), say.CellQuoteFound).With()
}
