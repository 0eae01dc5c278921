package research

import (
	"deckhand/feature/research/internal/quote"
	"deckhand/internal/say"
)

// fault says why a citation failed its check. It is stored.
type fault string

const (
	faultUnread   fault = "unread"
	faultAbsent   fault = "absent"
	faultNoQuote  fault = "no_quote"
	faultNoSource fault = "no_source"
	faultOwn      fault = "own_page"
	faultEcho     fault = "echo"
	faultShort    fault = "short"
)

var faultTexts = map[fault]say.Text{
	"": cellQuoteFound.With(), faultUnread: whyUnread.With(), faultAbsent: whyAbsent.With(),
	faultNoQuote: whyNoQuote.With(), faultNoSource: whyNoSource.With(), faultOwn: whyOwn.With(),
	faultEcho: whyEcho.With(), faultShort: whyShort.With(quote.MinLength, quote.MinLengthCJK),
}

// String is for a model to read.
func (f fault) String() string { return faultTexts[f].String() }

// verdictText says, for a person, whether a citation passed its check and why not.
func verdictText(citation Citation) say.Text { return faultTexts[citation.Fault] }
