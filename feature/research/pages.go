package research

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/feature/guard"
	"deckhand/feature/research/internal/quote"
	"deckhand/store"
)

// maxPage bounds how much of a page's text is searched.
const maxPage = 32 << 20

// pageIndex holds the pages that were read in some logs, against which citations are checked.
type pageIndex struct {
	// readFile reads the gateway's copy of a page.
	readFile func(file store.File, limit int64) ([]byte, error)
	// pages is keyed by address, with the latest copy first.
	pages map[string][]store.Page
	// opened is the copy searched last, since quotes from one page tend to come together.
	opened     store.Page
	openedText *quote.Page
}

// newPageIndex takes the agent's own events, and the names of other logs.
func newPageIndex(env *agent.ToolEnv, events []store.Event, logs []string) (*pageIndex, error) {
	x := &pageIndex{readFile: env.Files.Read, pages: map[string][]store.Page{}}
	x.add(events)
	for _, name := range logs {
		events, err := env.Jobs.Log(name)
		if err != nil {
			return nil, err
		}
		x.add(events)
	}
	return x, nil
}

func (x *pageIndex) add(events []store.Event) {
	for _, event := range events {
		if event.Result == nil {
			continue
		}
		for _, page := range event.Result.Pages {
			if addressKey(page.URL) == "" {
				continue
			}
			for _, address := range []string{page.URL, page.Asked} {
				key := addressKey(address)
				if key != "" && !slices.ContainsFunc(x.pages[key], func(had store.Page) bool { return had.Text.Blob == page.Text.Blob && had.Own == page.Own }) {
					x.pages[key] = slices.Insert(x.pages[key], 0, page)
				}
			}
		}
	}
}

// addressKey is the same for the usual ways of writing one page's address, and empty for what is not on the web.
func addressKey(address string) string {
	if address = strings.Trim(address, "<> \t\n"); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return ""
	}
	host := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), ":443"), ":80")
	query, _ := url.QueryUnescape(u.RawQuery)
	return strings.TrimPrefix(host, "www.") + strings.TrimSuffix(u.Path, "/") + "?" + cmp.Or(query, u.RawQuery)
}

func (x *pageIndex) hasRead(address string) bool { return len(x.pages[addressKey(address)]) > 0 }

// check returns a citation with its verdict, and with only the words that were checked. One that passes has the address at which its page was found.
func (x *pageIndex) check(address, words string) (Citation, error) {
	citation := Citation{URL: strings.TrimSpace(address), Quote: strings.TrimSpace(quote.Plain(words)), Fault: faultUnread}
	key := addressKey(address)
	if citation.Quote == "" {
		citation.Fault = faultNoQuote
		return citation, nil
	}
	for _, page := range x.pages[key] {
		text, err := x.open(page)
		if err != nil {
			return citation, fmt.Errorf("the copy of %s cannot be read: %w", page.URL, err)
		}
		citation.Title = page.Title
		switch verdict := text.Find(words); {
		case verdict == quote.Absent && citation.Fault == faultUnread:
			citation.Fault = faultAbsent
		case verdict == quote.Absent: // keep the more specific fault from another copy
		case page.Own:
			citation.Fault = faultOwn
		case verdict == quote.TooShort:
			citation.Fault = faultShort
		case isInQuery(key, words):
			citation.Fault = faultEcho
		default:
			citation.URL, citation.Fault = page.URL, ""
			return citation, nil
		}
	}
	return citation, nil
}

// isInQuery reports whether the quote is in the address's query, which many sites repeat on the page.
func isInQuery(key, words string) bool {
	_, query, _ := strings.Cut(key, "?")
	return quote.NewPage(query).Find(words) != quote.Absent
}

// open prepares a copy of a page for searching. Its title is searched too, so the cached one is reused only if both match.
func (x *pageIndex) open(page store.Page) (*quote.Page, error) {
	if x.opened.Text.Blob != page.Text.Blob || x.opened.Title != page.Title {
		text, err := x.readFile(page.Text, maxPage)
		if err != nil {
			return nil, err
		}
		x.opened, x.openedText = page, quote.NewPage(page.Title+"\n\n"+string(text))
	}
	return x.openedText, nil
}

// countSites counts the independent sites among the citations that passed. Hosts under one registered domain are one site.
func countSites(citations []Citation) int {
	sites := map[string]bool{}
	for _, citation := range citations {
		if u, err := url.Parse(citation.URL); citation.Fault == "" && err == nil {
			sites[guard.SiteOf(u)] = true
		}
	}
	return len(sites)
}

func tallyOf(file string, citations []Citation) *Tally {
	tally := &Tally{File: file, Quotes: len(citations)}
	for _, citation := range citations {
		if citation.Fault == "" {
			tally.Found++
		}
	}
	return tally
}
