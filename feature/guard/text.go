package guard

import (
	"iter"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"deckhand/internal/lazy"
)

const (
	// An address in a text never has one of these, or a space.
	wordEnds = "\"<>`"
	// It may have one of these or a letter outside ASCII, or it may end there: in a sentence, a Markdown link or a CSV row.
	maybeEnds = "'()[]{},;|*?#\\"
	// maxEnds bounds how many of those are tried, so that a page can offer only so many readings of one link.
	maxEnds = 64
)

// search looks for some addresses in texts. Only a whole address counts: were the start of one enough, its length could carry data.
type search struct {
	origins map[string]origin
	// wanted holds the keys that have no origin yet, and scanned the files that have been read.
	wanted, scanned map[string]bool
	// hosts and endings are those of the wanted as a text would have them, and rule out most words cheaply.
	hosts, endings map[string]bool
}

func newSearch() *search {
	return &search{map[string]origin{}, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
}

func (s *search) want(address *url.URL) {
	key := keyOf(address)
	s.wanted[key], s.endings[ending(key)], s.endings[ending(unescaped(key))] = true, true, true
	for _, host := range []string{hostOf(address), address.Hostname()} {
		s.hosts[strings.TrimPrefix(host, "www.")] = true
	}
}

func (s *search) find(key string, from origin) {
	if s.wanted[key] {
		s.origins[key] = from
		delete(s.wanted, key)
	}
}

func (s *search) scan(text string, from origin) {
	s.each(text, func(key string) { s.find(key, from) })
}

func (s *search) isAnyIn(text string) (found bool) {
	s.each(text, func(string) { found = true })
	return found
}

// each reports the wanted addresses that a text has, with a scheme or without.
func (s *search) each(text string, report func(key string)) {
	for word := range dottedWords(text) {
		for rest := strings.LastIndexByte(word, '.'); len(s.wanted) > 0 && rest > 0; {
			s.tryAt(word, report)
			next := strings.IndexFunc(word, mayEnd)
			if next < 0 {
				break
			}
			_, size := utf8.DecodeRuneInString(word[next:])
			word, rest = word[next+size:], rest-next-size
		}
	}
}

// dottedWords yields the words that have a dot, as an address must. It jumps from dot to dot, since every fetch of a link reads a whole page.
func dottedWords(text string) iter.Seq[string] {
	inWord := func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune(wordEnds, r) }
	return func(yield func(string) bool) {
		for dot := strings.IndexByte(text, '.'); dot >= 0; dot = strings.IndexByte(text, '.') {
			before, after := strings.TrimRightFunc(text[:dot], inWord), strings.TrimLeftFunc(text[dot:], inWord)
			if !yield(text[len(before) : len(text)-len(after)]) {
				return
			}
			text = after
		}
	}
}

func ending(address string) string {
	address = strings.TrimSuffix(address, "/")
	return strings.ToLower(address[max(0, len(address)-3):])
}

func mayEnd(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune(maybeEnds, r) }

// tryAt tries each reading of an address that starts a word.
func (s *search) tryAt(word string, report func(key string)) {
	word = word[:min(len(word), maxAddress)]
	first := word
	if end := strings.IndexFunc(word, mayEnd); end >= 0 {
		first = word[:end]
	}
	if at := strings.Index(first, "://"); at >= 0 { // with whatever runs into it, as in "Source:https://"
		word = word[max(0, strings.LastIndex(strings.ToLower(first[:at]), "http")):]
		first = first[at+len("://"):]
	}
	host, _, _ := strings.Cut(first, "/")
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	// A host that is cut short by a letter outside ASCII cannot be ruled out yet.
	if !s.hosts[strings.TrimPrefix(strings.ToLower(strings.TrimRight(host, ".!")), "www.")] && !isForeignHost(word) {
		return
	}
	tries := 0
	for i, r := range word + " " {
		if i < len(word) && (!mayEnd(r) || tries == maxEnds) {
			continue
		}
		tries++
		for _, reading := range []string{word[:i], strings.TrimRight(word[:i], ".:!_")} {
			if !s.endings[ending(reading)] {
				continue
			}
			if address, err := Parse(reading); err == nil && s.wanted[keyOf(address)] {
				report(keyOf(address))
			}
		}
	}
}

var foreignHost = lazy.Regexp(`^(?i)https?://[\w.-]*[^\x00-\x7f]`)

func isForeignHost(word string) bool {
	return len(word) > 4 && word[0]|0x20 == 'h' && foreignHost().MatchString(word)
}

var addressInText = lazy.Regexp(`(?i)https?://[^\s"<>` + "`" + `，。；、）]+|\b(?:[a-z0-9-]+\.)+[a-z]{2,}\b(?:/[^\s"<>` + "`" + `，。；、）]*)?`)

// AddressesIn returns the web addresses that a goal names. With no scheme it takes a path or a www to tell one from a file's name.
func AddressesIn(text string) (addresses []*url.URL) {
	for _, found := range addressInText().FindAllString(text, -1) {
		for before := ""; before != found; {
			before, found = found, strings.TrimRight(found, ".,;:!?'*")
			if strings.Count(found, ")") > strings.Count(found, "(") {
				found = strings.TrimSuffix(found, ")")
			}
		}
		address, err := Parse(found)
		if err != nil {
			continue
		}
		_, isICANN := publicsuffix.PublicSuffix(hostOf(address))
		if strings.Contains(found, "://") || isICANN && (address.Path != "" || strings.HasPrefix(address.Host, "www.")) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
