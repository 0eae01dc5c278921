package guard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"deckhand/agent"
	"deckhand/internal/lazy"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// Which link the model chooses tells the site a few bits, so a task may follow only so many unasked: for each agent, and for each site.
const maxByAgent, maxBySite = 50, 200

const otherWays = "Search for the page, or open the site's front page and follow its links, each exactly as it is given."

// Visit returns what to ask before an address is opened, or nil if it may be, and then counts it.
// If there is a question, it also covers those that the same step would open later.
func (g *Guard) Visit(env *agent.ToolEnv, address *url.URL, later ...*url.URL) (*agent.ApprovalRequest, error) {
	if !g.IsOn() {
		return nil, nil
	}
	if err := g.check(address); err != nil {
		return nil, err
	}
	origins, err := g.originsOf(env, []*url.URL{address})
	if err != nil {
		return nil, err
	}
	switch origin := origins[keyOf(address)]; {
	case origin == allowed:
		return nil, nil
	case origin != composed:
		return g.count(env, address, origin)
	}
	others, err := g.composed(env, later)
	if err != nil {
		return nil, err
	}
	unknown := append([]*url.URL{address}, others...)
	return askAbout(env, unknown[:min(len(unknown), maxShown)], say.Phrase{}, "that address is not from the person, a search or a page, so it needs their leave")
}

// count returns what to ask if a visit would be one too many. The first to an address that was given is free.
func (g *Guard) count(env *agent.ToolEnv, address *url.URL, from origin) (*agent.ApprovalRequest, error) {
	key, t := keyOf(address), g.taskOf(env)
	_, isRepeat := t.visited.LoadOrStore(key, true)
	justAllowed := env.Approved != nil && slices.Contains(env.Approved.Question.Approval.Grants, grant(addressGrant, key))
	if (from == linked || isRepeat) && !justAllowed {
		if _, isWithin, err := t.counts.spend(env, quota{"links by", env.AgentID(), maxByAgent}, quota{"links to", SiteOf(address), maxBySite}); err != nil {
			return nil, err
		} else if !isWithin {
			return askAbout(env, []*url.URL{address}, askFurther, "you have followed as many links as go without the person's leave")
		}
	}
	return nil, nil
}

// composed returns, once each, those of some addresses that the model made up and that the person could allow.
func (g *Guard) composed(env *agent.ToolEnv, addresses []*url.URL) (unknown []*url.URL, _ error) {
	origins, err := g.originsOf(env, addresses)
	for _, address := range addresses {
		if origins[keyOf(address)] == composed && g.check(address) == nil {
			origins[keyOf(address)], unknown = allowed, append(unknown, address)
		}
	}
	return unknown, err
}

// Goals returns the one question to put before workers, who cannot ask, are given some goals, or nil if there is none.
func (g *Guard) Goals(env *agent.ToolEnv, goals ...string) (*store.Result, error) {
	if !g.IsOn() {
		return nil, nil
	}
	unknown, err := g.composed(env, AddressesIn(strings.Join(goals, "\n")))
	if len(unknown) == 0 || err != nil {
		return nil, err
	}
	request, err := askAbout(env, unknown, say.Phrase{}, "those addresses need the person's leave")
	if err != nil {
		return nil, err
	}
	request.Advice = "Leave those addresses out of the goals, and let the researchers search."
	result := env.RequestApproval(*request)
	if len(unknown) > maxShown {
		list, err := env.Files.Keep("addresses.txt", strings.NewReader(strings.Join(distinct(unknown, shown), "\n")+"\n"), env.Files.MaxSend)
		result.Sent = []store.File{list}
		return &result, err
	}
	return &result, nil
}

// askAbout takes the zero phrase for the usual question.
func askAbout(env *agent.ToolEnv, addresses []*url.URL, question say.Phrase, refusal string) (*agent.ApprovalRequest, error) {
	language, texts, sites := env.Language(), distinct(addresses, shown), distinct(addresses, SiteOf)
	if len(texts) > 1 {
		question = askAddresses
	}
	request := agent.ApprovalRequest{
		Prompt: cmp.Or(question, askAddress).In(language, bullets(texts[:min(len(texts), maxShown)])), Advice: otherWays,
		Yes: allowButton, Wider: allowSiteButton, Grants: grantsOf(addressGrant, distinct(addresses, keyOf)),
	}
	if len(texts) > maxShown {
		request.Prompt += "\n\n" + moreInFile.In(language, len(texts))
	}
	if len(sites) <= maxShown {
		request.Prompt += "\n\n" + widerMeans.In(language, code(sites...))
		request.WiderGrants = grantsOf(siteGrant, sites)
	}
	return ask(env, request, distinct(addresses, hostOf), refusal)
}

// Standing returns the grants for a task that is to run while the person is away, and Markdown that tells them what those are.
func (g *Guard) Standing(env *agent.ToolEnv, task string, names []string) (grants []store.Grant, words string, _ error) {
	if !g.IsOn() {
		return nil, "", nil
	}
	hosts, err := g.unlisted(names)
	addresses := slices.DeleteFunc(AddressesIn(task), g.destinations.Lists)
	var paragraphs []string
	if len(addresses) > 0 {
		paragraphs = append(paragraphs, eachRunOpens.In(env.Language(), bullets(distinct(addresses, shown))))
	}
	if len(hosts) > 0 {
		paragraphs = append(paragraphs, eachRunSends.In(env.Language(), code(hosts...)))
	}
	return append(grantsOf(addressGrant, distinct(addresses, keyOf)), grantsOf(hostGrant, hosts)...), strings.Join(paragraphs, "\n\n"), err
}

// Lasting returns those of a task's grants that may be kept for its later runs. A script can send anywhere, so that is asked each time.
func Lasting(grants []store.Grant) []store.Grant {
	return slices.DeleteFunc(grants, func(each store.Grant) bool { return each.Action == scriptGrant })
}

// Targets is Markdown that names the hosts, sites and addresses of some grants, in a line.
func Targets(grants []store.Grant) string {
	targets := distinct(grants, func(each store.Grant) string { return strings.ReplaceAll(trim.Line(each.Target), "`", "%60") })
	if len(targets) > maxShown {
		targets = append(targets[:maxShown], "…")
	}
	return code(targets...)
}

// vouches implements [agent.Agent.Vouches]. A link is vouched for if the agent could have opened it unasked.
func (g *Guard) vouches(env *agent.ToolEnv, links []string) []string {
	parsed := map[string]*url.URL{}
	var addresses []*url.URL
	for _, link := range links {
		if address, err := Parse(link); err == nil {
			parsed[link], addresses = address, append(addresses, address)
		}
	}
	origins, _ := g.originsOf(env, addresses) // one whose source cannot be read is written out
	return slices.DeleteFunc(slices.Clone(links), func(link string) bool { return parsed[link] == nil || origins[keyOf(parsed[link])] == composed })
}

const maxAddress = 8000

var scheme = lazy.Regexp(`^[a-zA-Z][a-zA-Z0-9+-]*:(\D|$)`) // a port is no scheme

// Parse reads a web address, and forgives a missing scheme.
func Parse(text string) (*url.URL, error) {
	full := strings.Trim(text, " \t\r\n<>")
	if !scheme().MatchString(full) {
		full = "https://" + strings.TrimPrefix(full, "//")
	}
	address, err := url.Parse(full)
	if err != nil || len(full) > maxAddress || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("url takes an http or https address, not %.100q", text)
	}
	address.Host = strings.ToLower(address.Host)
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
	return address, nil
}

// keyOf is all that a site would learn from an address, short of three choices of one bit each
// in which people and models are careless: the scheme, a leading www and a final slash.
func keyOf(address *url.URL) string {
	key := strings.TrimPrefix(hostOf(address), "www.")
	if port := address.Port(); port != "" && port != map[string]string{"http": "80", "https": "443"}[address.Scheme] {
		key += ":" + port
	}
	if address.User != nil {
		key = address.User.String() + "@" + key
	}
	if key += strings.TrimSuffix(address.EscapedPath(), "/"); address.RawQuery != "" {
		key += "?" + address.RawQuery
	}
	if address.Fragment != "" { // which the page's scripts can read
		key += "#" + address.EscapedFragment()
	}
	return key
}

// shown is a whole address in printable ASCII, so that nothing in it is hidden from the person.
func shown(address *url.URL) string {
	plain := *address
	plain.Host = strings.Replace(address.Host, address.Hostname(), hostOf(address), 1)
	var text strings.Builder
	for _, c := range []byte(plain.String()) {
		if c <= ' ' || c > '~' || c == '`' {
			fmt.Fprintf(&text, "%%%02X", c)
		} else {
			text.WriteByte(c)
		}
	}
	return text.String()
}

// isBare reports whether an address is only a domain that anyone could register, which leaves no room for data.
func isBare(address *url.URL) bool {
	suffix, isICANN := publicsuffix.PublicSuffix(hostOf(address))
	name, _ := strings.CutSuffix(keyOf(address), "."+suffix)
	return isICANN && keyOf(address) == strings.TrimPrefix(hostOf(address), "www.") && !strings.Contains(name, ".")
}

var innerAddress = lazy.Regexp(`(?i)(?:https?:[/\\]*|[=:][/\\]{2})([\w.-]+\.[\w-]+(?::\d+)?)`)

// leadsOn returns the sites that are named within an address. One that forwards there would pass the rest on.
func leadsOn(address *url.URL) (inner []*url.URL) {
	for _, found := range innerAddress().FindAllStringSubmatch(unescaped(address.RequestURI()+"#"+address.Fragment), -1) {
		inner = append(inner, &url.URL{Scheme: address.Scheme, Host: found[1]})
	}
	return inner
}

var escape = lazy.Regexp(`%(?:25)*[0-9A-Fa-f]{2}`)

// unescaped undoes any depth of percent-encoding, and leaves a stray percent sign as it is.
func unescaped(text string) string {
	return escape().ReplaceAllStringFunc(text, func(code string) string {
		plain, _ := url.PathUnescape("%" + code[len(code)-2:])
		return plain
	})
}
