package web

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"deckhand/feature/guard"
)

const savedFolder = "web"

// parseAddress forgives a missing scheme, and drops a fragment that only marks a place in the page.
func parseAddress(text string) (*url.URL, error) {
	address, err := guard.Parse(text)
	if err != nil {
		return nil, err
	}
	if !strings.ContainsAny(address.Fragment, "/!=") || strings.HasPrefix(address.Fragment, ":~:") {
		address.Fragment, address.RawFragment = "", ""
	}
	return address, nil
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// savedName is where an address's content goes, less the extension. Its hash keeps every address apart.
func savedName(address *url.URL) string {
	last := path.Base(address.Path)
	words := fmt.Sprintf("%.20s %.24s", strings.TrimPrefix(address.Hostname(), "www."), strings.TrimSuffix(last, path.Ext(last)))
	sum := sha256.Sum256([]byte(address.String()))
	name := notInNames.ReplaceAllString(fmt.Sprintf("%s %x", strings.ToLower(words), sum[:6]), "-")
	return path.Join(savedFolder, strings.TrimPrefix(name, "-"))
}
