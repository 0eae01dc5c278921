package web

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
)

const (
	savedFolder = "web"
	maxAddress  = 8000
)

// parseAddress forgives a missing scheme, and drops a fragment that only marks a place in the page.
func parseAddress(text string) (*url.URL, error) {
	full := strings.Trim(text, " \t\r\n<>")
	if !schemeForm.MatchString(full) {
		full = "https://" + strings.TrimPrefix(full, "//")
	}
	address, err := url.Parse(full)
	if err != nil || len(full) > maxAddress || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("url takes an http or https address, not %.100q", text)
	}
	address.Host = strings.ToLower(address.Host)
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
	if !strings.ContainsAny(address.Fragment, "/!=") || strings.HasPrefix(address.Fragment, ":~:") {
		address.Fragment, address.RawFragment = "", ""
	}
	return address, nil
}

var (
	schemeForm = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+-]*:(\D|$)`) // a port is no scheme
	notInNames = regexp.MustCompile(`[^a-z0-9]+`)
)

// savedName is where an address's content goes, less the extension. Its hash keeps every address apart.
func savedName(address *url.URL) string {
	last := path.Base(address.Path)
	words := fmt.Sprintf("%.20s %.24s", strings.TrimPrefix(address.Hostname(), "www."), strings.TrimSuffix(last, path.Ext(last)))
	sum := sha256.Sum256([]byte(address.String()))
	name := notInNames.ReplaceAllString(fmt.Sprintf("%s %x", strings.ToLower(words), sum[:6]), "-")
	return path.Join(savedFolder, strings.TrimPrefix(name, "-"))
}
