package publish

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// isForeign reports whether another site's page made the request, other than by leading the visitor here.
func isForeign(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	if site == "same-origin" { // a page that sends no referrer has the origin "null"
		return false
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		u, err := url.Parse(origin)
		return err != nil || hostname(u.Host) != hostname(r.Host)
	}
	return site != "" && site != "none" && r.Header.Get("Sec-Fetch-Dest") != "document" && r.Header.Get("Sec-Fetch-Mode") != "navigate"
}

// isolate keeps a reply from other sites, search engines and shared caches.
func isolate(h http.Header) {
	h.Set("X-Robots-Tag", "noindex, nofollow")
	// No other site gets a referrer. With "no-referrer" the app's own forms would lose their origin too.
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Origin-Agent-Cluster", "?1") // or two previews could agree on a document.domain
	h.Add("Content-Security-Policy", "frame-ancestors 'self'")
	if !strings.Contains(h.Get("Cache-Control"), "no-store") {
		h.Set("Cache-Control", "private, no-cache")
	}
}

// overreaching begins the names of the headers that would open a preview to other
// sites, act on the domain above it, or give orders to the operator's proxy or CDN.
var overreaching = []string{
	"Access-Control-", "Clear-Site-Data", "Strict-Transport-Security", "Alt-Svc", "Nel", "Report-To", "Set-Cookie2",
	"X-Accel-", "X-Sendfile", "X-Lighttpd-", "Surrogate-", "Cdn-Cache-Control", "Cloudflare-Cdn-",
}

// distrust takes from an app's reply all that would reach beyond its own host.
func distrust(h http.Header) {
	for name := range h {
		if slices.ContainsFunc(overreaching, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			delete(h, name)
		}
	}
	for i, cookie := range h["Set-Cookie"] {
		parts := strings.Split(cookie, ";")
		attributes := slices.DeleteFunc(parts[1:], func(attribute string) bool {
			name, _, _ := strings.Cut(attribute, "=")
			return strings.EqualFold(strings.TrimSpace(name), "domain")
		})
		h["Set-Cookie"][i] = strings.Join(parts[:1+len(attributes)], ";")
	}
}
