package main

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/docker/go-units"

	"deckhand/agent/model"
	"deckhand/bot"
	"deckhand/store"
)

// checker gathers every bad value, so that one start shows them all.
type checker struct {
	err error
	// secrets are those that it has read, for the log to hide.
	secrets []string
}

func (c *checker) failf(format string, values ...any) {
	c.err = errors.Join(c.err, fmt.Errorf(format, values...))
}

func (c *checker) require(ok bool, name, value, takes string) {
	if !ok {
		c.failf("%s takes %s, not %q", name, takes, value)
	}
}

// matches compiles the pattern each time, since a setting is checked once and a compiled one is held for ever.
func matches(pattern, value string) bool { return regexp.MustCompile(pattern).MatchString(value) }

func (c *checker) count(name, value string, least int) int {
	n, err := strconv.Atoi(value)
	c.require(err == nil && n >= least, name, value, fmt.Sprintf("a whole number from %d up", least))
	return n
}

func (c *checker) duration(name, value string) time.Duration {
	d, err := time.ParseDuration(value)
	c.require(err == nil && d > 0, name, value, "a duration such as 30s or 15m")
	return d
}

func (c *checker) size(name, value, least string) int64 {
	bytes, err := units.RAMInBytes(value)
	floor, _ := units.RAMInBytes(least)
	c.require(err == nil && bytes >= floor, name, value, "a size such as 512m or 2g, from "+least+" up")
	return bytes
}

func (c *checker) url(name, value string) string {
	u, err := url.Parse(value)
	c.require(value == "" || err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "",
		name, withoutPassword(value), "a URL that begins with http:// or https://")
	return c.hidingPassword(value)
}

// withoutPassword is for showing a URL that may be too mistyped to parse.
func withoutPassword(address string) string {
	if at := strings.LastIndex(address, "@"); at >= 0 {
		return "…" + address[at:]
	}
	return address
}

// hidingPassword takes a URL, whose scheme may be left out as a proxy's can.
func (c *checker) hidingPassword(address string) string {
	for _, form := range []string{address, "http://" + address} {
		if u, err := url.Parse(form); err == nil {
			password, _ := u.User.Password()
			c.secrets = append(c.secrets, password)
		}
	}
	return address
}

func (c *checker) address(name, value string) string {
	_, port, _ := net.SplitHostPort(value)
	_, err := net.LookupPort("tcp", port)
	c.require(value == "" || port != "" && err == nil, name, value, "an address such as 127.0.0.1:8080 or :8080")
	return value
}

// secret never shows the value.
func (c *checker) secret(name string) string {
	value := strings.TrimSpace(os.Getenv(name))
	c.secrets = append(c.secrets, value)
	if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
		c.failf("%s takes a token, which has no spaces, line breaks or unusual characters", name)
	}
	return value
}

// people also takes the wildcards that it is given, such as "telegram:*".
func (c *checker) people(name, value string, wildcards ...string) (people []store.Person) {
	for entry := range strings.SplitSeq(value, ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			c.require(bot.IsPerson(entry) || slices.Contains(wildcards, entry), name, entry, "ids separated by commas, such as slack:U0123ABC,telegram:42")
			people = append(people, store.Person(entry))
		}
	}
	return people
}

var priceForm = regexp.MustCompile(`^(?:(.+)=)?(\d*\.?\d+)/(\d*\.?\d+)/(\d*\.?\d+)$`)

func (c *checker) prices(name, value string) map[string]model.Price {
	prices := map[string]model.Price{}
	for entry := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' }) {
		parts := priceForm.FindStringSubmatch(entry)
		if c.require(parts != nil, name, entry, "prices for a million tokens as input/cached/output, such as 1.25/0.125/10, each with MODEL= before it if there are several"); parts == nil {
			continue
		}
		var price model.Price
		_, _ = fmt.Sscan(strings.Join(parts[2:], " "), &price.Input, &price.Cached, &price.Output)
		prices[parts[1]] = price
	}
	return prices
}

func (c *checker) instructions(name, path string) string {
	const most = 20_000
	if path == "" {
		return ""
	}
	content, err := os.ReadFile(path)
	if err != nil {
		c.failf("%s takes a file of text: %w", name, err)
	}
	c.require(utf8.Valid(content) && utf8.RuneCount(content) <= most, name, path, fmt.Sprintf("a file of UTF-8 text, of at most %d characters", most))
	return strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
}
