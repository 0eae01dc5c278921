package memory

import (
	"slices"
	"strings"
	"unicode"

	"deckhand/agent/history"
	"deckhand/internal/lazy"
	"deckhand/internal/trim"
	"deckhand/store"
)

// A fact is in the person's own words only if it is whole sentences of theirs, since a part of one can mean
// the opposite. Where these patterns are in doubt they make sentences longer, which costs a press at worst.
var (
	// request is how someone begins who asks for something to be remembered.
	request = lazy.Regexp(`(?i)^(?:(?:(?:and|also|please|ok|oh|hi|hey|can you|could you),? )*(?:remember|note|keep in mind|don't forget)(?: that| this| to)?[:,]? ` +
		`|(?:另外|还有|请你|请|請|帮我|幫我|，)*(?:记住|記住|记得|記得|记一下)[：:，, ]*)`)
	// laterRequest is one that follows another wish in the same sentence.
	laterRequest = lazy.Regexp(`(?i) and (?:please )?remember(?: that)? |，(?:另外|并且|并|请)+记住[：，]?`)
	// stop may end a sentence, unless it is an abbreviation's.
	stop         = lazy.Regexp(`[.!?]+ |[。！？]+ ?`)
	abbreviation = lazy.Regexp(`(?i)(?:(?:^|[^\pL\pN'])(?:\pL|\d{1,2}|mrs?|ms|dr|prof|[js]r|st|no|inc|ltd|co|corp|dept|ext|vs|etc|approx)|\.)\. $`)
	// opening begins a quotation or a list, which what came before may disown: "They wrote: …", "Never do these: …".
	opening = lazy.Regexp("[:：](?:[^/\\d]|$)|[\"“„«「『(（`]|(?:^| )['‘>]")
	// hedge, elsewhere in the message, may take a sentence back.
	hedge = lazy.Regexp(`(?i)\b(?:no|not|never|cannot|dont|false|wrong|untrue|ignore|if|unless|except|but|only)\b|n't|[不没沒别別勿非错錯假但除]|如果`)
)

// saidByPerson reports whether a fact is what the person wrote in a task. Their earlier tasks do not count,
// or a page could pick what they have since corrected.
func saidByPerson(fact string, task []store.Event) bool {
	return slices.ContainsFunc(task, func(event store.Event) bool { return history.IsOwnWords(event) && quotes(fact, event.Message.Text) })
}

// quotes reports whether a fact is a whole message, or whole sentences from it, with or without the request to remember them.
func quotes(fact, message string) bool {
	fact, message = bare(fact), plain(message)
	ends := sentenceEnds(message)
	for i, start := range append([]int{0}, ends[:len(ends)-1]...) {
		asked := request().FindString(message[start:])
		starts := []int{start, start + len(asked)}
		if later := laterRequest().FindStringIndex(message[start:ends[i]]); later != nil && !opening().MatchString(message[start:start+later[0]]) {
			starts = append(starts, start+later[1])
		}
		for _, end := range ends[i:] {
			if end-starts[len(starts)-1] > len(fact)+maxPunctuation {
				break
			}
			for _, from := range starts {
				words := message[min(from, end):end]
				if strings.Contains(strings.ToLower(asked), " you") { // "Can you remember that …?" asks about nothing
					words = strings.TrimRight(words, "? ")
				}
				if strings.EqualFold(bare(words), fact) && (asked != "" && from <= starts[1] || !hedge().MatchString(message[:from]+" "+message[end:])) {
					return true
				}
			}
		}
	}
	return false
}

// maxPunctuation is how many bytes of it a quotation may drop. It keeps a long message from costing much.
const maxPunctuation = 20

// sentenceEnds returns the offset after each sentence of a message that is [plain]. The last is its length.
func sentenceEnds(message string) (ends []int) {
	start := 0
	for _, found := range stop().FindAllStringIndex(message, -1) {
		sentence := message[start:found[1]]
		if opening().MatchString(sentence[len(request().FindString(sentence)):]) {
			break
		}
		if start = found[1]; start < len(message) && !abbreviation().MatchString(sentence) {
			ends = append(ends, start)
		}
	}
	return append(ends, len(message))
}

// plain is a text on one line, with one kind of apostrophe.
func plain(text string) string { return strings.ReplaceAll(visible(text), "’", "'") }

// bare leaves out what a faithful quotation may add or drop. A question mark stays.
func bare(text string) string {
	return strings.TrimRight(strings.TrimLeft(plain(text), `"“「`), `"”」.!。！ `)
}

// visible is a text on one line, without the characters that a model reads and a person cannot see. Some scripts need the two joiners.
func visible(text string) string {
	return trim.OneLine(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\u200c' || r == '\u200d' || unicode.IsGraphic(r) && !unicode.Is(unicode.Variation_Selector, r) {
			return r
		}
		return -1
	}, text))
}
