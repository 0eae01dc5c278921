package api

import (
	"net/http"
	"net/url"
	"strings"

	"deckhand/feature/connection"
	"deckhand/internal/lazy"
)

// These match a header's name in lower case.
var (
	hopByHop = lazy.Regexp(`^(connection|keep-alive|proxy(-.*)?|te|trailer|transfer-encoding|upgrade|http2-settings)$`)
	// notPassedOn are those that would sign in as someone else, name another address than the request's own,
	// or ask for a reply in which the secret could not be found.
	notPassedOn = lazy.Regexp(`^(authorization|cookie2?|host|forwarded(-.*)?|via|origin|referer|destination|max-forwards|expect|content-length|` +
		`accept-encoding|accept-charset|request-range|(true-client|client|x-real|x-client|cf-connecting)-ip|` +
		`x-(forwarded|original|rewrite|override|envoy|middleware|accel|invoke|proxy|http-host|http-destination|http-path)(-?.*)|x-(host|url|uri|request-ur[il]|script-name))$`)
	changesMethod = lazy.Regexp(`^(x-)?(http-method(-override)?|method-override)$|^x-method$`)
	// notPassedBack are credentials, would have a program ask for some, or lead elsewhere.
	notPassedBack = lazy.Regexp(`^(set-cookie2?|authorization|www-authenticate|authentication-info|alt-svc|refresh)$`)

	linkTarget = lazy.Regexp(`<[^<>]*>`)
)

// passedOn returns those of a program's headers that the API is to get, short of the connection's own.
func passedOn(given, own http.Header) (http.Header, error) {
	if strings.Contains(strings.ToLower(given.Get("Upgrade")), "websocket") {
		return nil, refuse(http.StatusBadRequest, "a connection carries no WebSocket. Use plain requests")
	}
	passed := http.Header{}
	for name, values := range given {
		// CGI, and all that descends from it, cannot tell these apart from hyphens.
		plain := strings.ToLower(strings.NewReplacer("_", "-", ".", "-").Replace(name))
		isOwn := false
		for ownName := range own {
			isOwn = isOwn || strings.EqualFold(strings.ReplaceAll(ownName, "_", "-"), plain)
		}
		if changesMethod().MatchString(plain) {
			return nil, refuse(http.StatusBadRequest, "a header would change its method. Use the method itself")
		} else if !isOwn && !hopByHop().MatchString(plain) && !notPassedOn().MatchString(plain) {
			passed[name] = values
		}
	}
	return passed, nil
}

// passBack copies a reply's headers, with its addresses as a sandbox reaches them and no secret.
func passBack(to http.Header, response *http.Response, c *connection.Connection, secrets secrets) {
	local := func(reference string) string {
		if address, err := response.Request.URL.Parse(reference); err == nil {
			if within, ok := inward(c, address); ok {
				return within
			}
		}
		return reference
	}
	for name, values := range response.Header {
		plain := strings.ToLower(name)
		if hopByHop().MatchString(plain) || notPassedBack().MatchString(plain) {
			continue
		}
		for _, value := range values {
			switch plain {
			case "location", "content-location", "operation-location":
				value = local(value)
			case "link":
				value = linkTarget().ReplaceAllStringFunc(value, func(target string) string { return "<" + local(target[1:len(target)-1]) + ">" })
			}
			to.Add(name, secrets.hideIn(value))
		}
	}
}

// redirectOutside returns where a reply leads, if it is a redirect that leaves the connection.
func redirectOutside(c *connection.Connection, response *http.Response) *url.URL {
	if response.StatusCode/100 != 3 || response.Header.Get("Location") == "" {
		return nil
	}
	address, err := response.Location()
	if err != nil {
		return &url.URL{}
	} else if _, isWithin := inward(c, address); isWithin {
		return nil
	}
	return address
}
