package agent

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"deckhand/internal/markdown"
)

// ShowAddresses returns Markdown of the model's in which each link to the web that nobody vouches for
// is written out. Such an address may hold the person's data, which a click would send to its site.
func (e *ToolEnv) ShowAddresses(ctx context.Context, text string) (string, error) {
	vouches := e.loop.agent.Vouches
	if vouches == nil || !strings.Contains(text, "]") {
		return text, nil
	}
	document, err := markdown.ParseContext(ctx, text)
	if err != nil {
		return "", err
	}
	links := slices.DeleteFunc(document.Links, func(link markdown.Link) bool { return !leadsToWeb(link.Destination) })
	var addresses []string
	for _, link := range links {
		addresses = append(addresses, link.Destination)
	}
	vouched := map[string]bool{}
	for _, address := range vouches(e, addresses) {
		vouched[address] = true
	}
	if links = slices.DeleteFunc(links, func(link markdown.Link) bool { return vouched[link.Destination] }); len(links) == 0 {
		return text, nil
	}
	slices.SortFunc(links, func(a, b markdown.Link) int { return a.Whole.Start - b.Whole.Start })
	var shown strings.Builder
	done := 0
	for _, link := range links {
		if link.Whole.Start < done { // an image within a link, which has become text with the rest of that label
			continue
		}
		shown.Write(document.Source[done:link.Whole.Start])
		label := markdown.Unescape(link.Label.Value(document.Source))
		if label != link.Destination {
			shown.WriteString(markdown.Escape(label) + " ")
		}
		shown.WriteString(`\(` + markdown.Escape(link.Destination) + ")")
		done = link.Whole.Stop
	}
	return shown.String() + string(document.Source[done:]), nil
}

// leadsToWeb counts mail addresses too, since those can carry a text.
func leadsToWeb(destination string) bool {
	u, err := url.Parse(destination)
	return markdown.FilePath(destination) == "" && (err != nil || u.Scheme != "" || u.Host != "" || strings.Contains(u.Path, "."))
}

// linkTarget matches the start of a link's address, or of a definition that gives one.
var linkTarget = regexp.MustCompile(`\][(:]`)

// beforeAnyLink is as much of an unfinished reply as can be shown before its links have been checked.
func (a *Agent) beforeAnyLink(draft string) string {
	if at := linkTarget.FindStringIndex(draft); a.Vouches != nil && at != nil {
		return draft[:max(0, strings.LastIndexByte(draft[:at[0]], '['))]
	}
	return draft
}
