package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"deckhand/feature/internal/page"
	"deckhand/internal/lazy"
)

// A page with fewer letters than bare has no content to speak of, and one with fewer than thin may be only a notice.
const bare, thin = 200, 1000

var (
	errBotWall = errors.New("the site checks for bots and kept fetch out, so the page was not read; use another source, or tell the person")
	errLogin   = errors.New("the page is behind a login, so it was not read; use another source, have the browser agent sign in, or ask the person to upload it")

	botCheckTitle = lazy.Regexp(`(?i)^(just a moment|attention required|access denied|pardon our interruption|robot check|are you a (ro)?bot|human verification|client challenge)\b`)
	botCheckText  = lazy.Regexp(`(?i)(verify|verifying|confirm|prove) (that )?you('re| are) (a )?(human|not a (ro)?bot)|checking your browser|unusual traffic from your|(complete|solve) the captcha|enable js and disable any ad blocker`)
	loginWords    = lazy.Regexp(`(?i)\b(log[ _-]?[io]n|sign[ _-]?[io]n|sso|authwall|oauth2?|authorize)\b`)
	scriptNotice  = lazy.Regexp(`(?im)(enable|requires?|needs?|turn on) javascript|javascript (is|must be) (required|disabled|enabled)|^loading\b.{0,20}(\.\.\.|…)`)
)

func isBotCheck(p page.Page) bool {
	return p.Letters < thin && (botCheckTitle().MatchString(p.Title) || botCheckText().MatchString(p.Main))
}

// wall returns an error if what came is not the page that was asked for, but a gate before it.
func wall(p page.Page, asked, found *url.URL) error {
	diverted := found.Host != asked.Host || found.Path != asked.Path
	sentToLogin := diverted && loginWords().MatchString(found.Host+found.Path) && !loginWords().MatchString(asked.Host+asked.Path)
	switch {
	case isBotCheck(p):
		return errBotWall
	case p.Letters < thin && (sentToLogin || p.AsksPassword && (p.Letters < bare || loginWords().MatchString(p.Title))):
		return errLogin
	}
	return nil
}

// needsScripts reports whether a page seems to be a shell that its scripts fill.
func needsScripts(p page.Page, source []byte) bool {
	const bulky = 50 << 10
	return p.Scripted && (p.Letters < bare || p.Letters < thin && (len(source) > bulky || scriptNotice().MatchString(p.Main)))
}

// statusError explains a response that is not the page. p is what it said instead.
func statusError(response *http.Response, p page.Page) error {
	advice := "check the address, or use another source"
	switch status := response.StatusCode; {
	case response.Header.Get("Cf-Mitigated") == "challenge" || response.Header.Get("X-Amzn-Waf-Action") != "" || isBotCheck(p):
		return fmt.Errorf("%s: %w", statusName(status), errBotWall)
	case status == http.StatusUnauthorized || status == http.StatusForbidden && p.AsksPassword:
		return fmt.Errorf("%s: %w", statusName(status), errLogin)
	case status == http.StatusForbidden || status == http.StatusPaymentRequired || status == http.StatusUnavailableForLegalReasons:
		advice = "the site refuses this reader, so use another source"
	case status == http.StatusNotFound || status == http.StatusGone:
		advice = "there is no such page, so search for it and do not guess addresses"
	case status == http.StatusTooManyRequests:
		advice = fmt.Sprintf("leave this site alone for %s", max(retryAfter(response.Header), time.Minute).Round(time.Second))
	case status >= http.StatusInternalServerError:
		advice = "the site is in trouble, so try once more later, or use another source"
	}
	return fmt.Errorf("%s: %s", statusName(response.StatusCode), advice)
}
