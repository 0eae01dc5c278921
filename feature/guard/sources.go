package guard

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/store"
)

// origin is where an exact address came from.
type origin int

const (
	// composed is anything that the model or its code could have written, and so could hold data.
	composed origin = iota
	// linked is a link on a page, or a bare site: the model only chose it.
	linked
	// given is from the person or approved by them, or from one of their files, a search or a redirect.
	given
	// allowed is on a site to which the operator or the person lets anything go.
	allowed
)

// maxScanned is how much of a file is searched for addresses.
const maxScanned = 32 << 20

// originsOf returns each address's origin, by its key. It reads only the gateway's own records,
// since anything in the sandbox may be the model's work, and the cheap ones first.
func (g *Guard) originsOf(env *agent.ToolEnv, addresses []*url.URL) (map[string]origin, error) {
	s, grants := newSearch(), env.Grants()
	granted := map[store.Grant]bool{}
	for _, each := range grants {
		granted[each] = true
	}
	grants = slices.DeleteFunc(grants, func(each store.Grant) bool { return each.Action == addressGrant }) // of which a job can have a thousand
	isClosed := func(address *url.URL) bool { return !g.takesAnything(grants, address) }
	for _, address := range addresses {
		switch key := keyOf(address); {
		case !isClosed(address) && !slices.ContainsFunc(leadsOn(address), isClosed):
			s.origins[key] = allowed
		case granted[grant(addressGrant, key)]:
			s.origins[key] = given
		default:
			s.want(address)
		}
	}
	lead := env.LeadEvents()
	logs := [][]store.Event{env.Events()}
	if env.Files.Log != "" {
		logs = append(logs, lead)
	}
	s.scanWords(lead)
	s.scanResults(logs)
	for _, event := range slices.Backward(lead) {
		if event.Message != nil {
			for _, upload := range event.Message.Uploads {
				if !upload.FromOthers {
					s.scanFile(env, upload, given, "")
				}
			}
		}
	}
	for _, address := range addresses {
		if isBare(address) {
			s.find(keyOf(address), linked)
		}
	}
	s.scanPages(env, logs)
	// A worker has no other way to hear of another's pages than its brief, so a wide job's wrong guesses stay cheap.
	if len(s.wanted) == 0 || !env.MayAsk() && !s.isAnyIn(briefOf(env.Events())) {
		return s.origins, nil
	}
	whole, wholeErr := env.WholeLog()
	old := whole[:store.Outlined(lead)]
	logs, err := subLogs(env)
	logs = append(logs, old)
	s.scanWords(old)
	s.scanResults(logs)
	s.scanPages(env, logs)
	return s.origins, errors.Join(err, wholeErr)
}

// scanWords looks in what the person wrote.
func (s *search) scanWords(log []store.Event) {
	for _, event := range log {
		if history.IsOwnWords(event) {
			s.scan(event.Message.Text, given)
		}
	}
}

func briefOf(events []store.Event) string {
	if i := slices.IndexFunc(events, func(event store.Event) bool { return event.Message != nil }); i >= 0 {
		return events[i].Message.Text
	}
	return ""
}

func subLogs(env *agent.ToolEnv) (logs [][]store.Event, _ error) {
	all, err := env.Jobs.Jobs(env.LeadEvents(), jobs.IDs(env.LeadEvents())...)
	for _, job := range slices.Backward(all) {
		for _, node := range job.Nodes {
			for _, name := range node.Logs() {
				log, err := env.Jobs.Log(name)
				if err != nil {
					return logs, err
				}
				logs = append(logs, log)
			}
		}
	}
	return logs, err
}

// scanResults looks among the search hits, and the addresses at which pages were found.
func (s *search) scanResults(logs [][]store.Event) {
	for _, log := range logs {
		for _, event := range log {
			if event.Result == nil || len(s.wanted) == 0 {
				continue
			}
			for _, hit := range event.Result.Hits {
				s.scan(hit, given)
			}
			for _, page := range event.Result.Pages {
				if !page.Own {
					s.scan(page.URL, given)
				}
			}
		}
	}
}

// scanPages looks among the links of the pages that were read, the latest first.
func (s *search) scanPages(env *agent.ToolEnv, logs [][]store.Event) {
	for _, log := range logs {
		for _, event := range slices.Backward(log) {
			if event.Result == nil {
				continue
			}
			for _, page := range event.Result.Pages {
				if !page.Own {
					s.scanFile(env, page.Text, linked, pathAndQuery(page.Asked)+" "+pathAndQuery(page.URL))
				}
			}
		}
	}
}

// scanFile passes over a file that is not text or is gone, and over any address that only repeats a part of the request.
func (s *search) scanFile(env *agent.ToolEnv, file store.File, from origin, request string) {
	if len(s.wanted) == 0 || s.scanned[file.Blob] {
		return
	}
	s.scanned[file.Blob] = true
	content, err := env.Files.Open(file)
	if err != nil {
		return
	}
	defer func() { _ = content.Close() }()
	decoded := transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	head, _ := io.ReadAll(io.LimitReader(decoded, 4096))
	if bytes.IndexByte(head, 0) >= 0 {
		return
	}
	var text strings.Builder
	text.Grow(int(min(file.Size, maxScanned)))
	_, _ = io.Copy(&text, io.MultiReader(bytes.NewReader(head), io.LimitReader(decoded, maxScanned)))
	s.each(text.String(), func(key string) {
		if !Echoes(request, key) {
			s.find(key, from)
		}
	})
}

// Echoes reports whether an address is within what a site or a search engine was asked. One that repeats that would otherwise vouch for anything.
func Echoes(asked, address string) bool {
	parsed, err := Parse(address)
	return err == nil && !isBare(parsed) && strings.Contains(strings.ToLower(unescaped(asked)), strings.ToLower(unescaped(keyOf(parsed))))
}

// pathAndQuery is what a page's site was asked.
func pathAndQuery(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return parsed.RequestURI()
}
