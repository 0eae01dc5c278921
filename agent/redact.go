package agent

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"deckhand/internal/credential"
	"deckhand/store"
)

// Redact puts placeholders in place of the task's secrets, in the forms in which a page or a program may echo them.
// It also withholds the tokens of the person's earlier tasks.
func (t TaskSecrets) Redact(text string) string {
	var past credential.Fingerprints
	t.all.with(t.person, func(p *personSecrets) { past = p.past })
	return past.Withhold(redact(text, t.list()))
}

// Hide has a value redacted from now on, such as a password that the person has typed into a page themselves. No tool can use it.
func (t TaskSecrets) Hide(value string) {
	if !slices.ContainsFunc(t.list(), func(secret Secret) bool { return secret.Value == value }) {
		t.Take([]string{t.all.Put(t.person, rand.Text(), Secret{Value: value})})
	}
}

// LooseSecrets belong to no task. They are for recognising the values that [TaskSecrets.Hide] is given.
func LooseSecrets() TaskSecrets { return TaskSecrets{all: new(Secrets)} }

func redact(text string, secrets []Secret) string {
	if len(secrets) == 0 {
		return text
	}
	replacements := map[string]string{}
	for _, secret := range secrets {
		replacements[secret.placeholder] = secret.placeholder // a password such as "password" is in its own placeholder
		if secret.Variable != "" && len(secret.Value) < credential.ShortestDistinct {
			replacements[":"+secret.Value+"@"] = ":" + secret.placeholder + "@" // only a URL's can be so short, and elsewhere it is likely to be data
			continue
		}
		for _, form := range echoes(secret) {
			replacements[form] = secret.placeholder
		}
	}
	var pairs []string
	for _, form := range slices.SortedFunc(maps.Keys(replacements), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, form, replacements[form])
	}
	replacer := strings.NewReplacer(pairs...)
	// Each site chooses for itself which characters to escape.
	return escaped.ReplaceAllStringFunc(replacer.Replace(text), func(stretch string) string {
		asPath, _ := url.PathUnescape(stretch)
		asQuery, _ := url.QueryUnescape(stretch)
		for _, plain := range []string{asPath, asQuery, html.UnescapeString(stretch)} {
			if redacted := replacer.Replace(plain); redacted != plain {
				return redacted
			}
		}
		return stretch
	})
}

// escaped matches a stretch of text with an escape of a URL or of HTML in it.
var escaped = regexp.MustCompile(`[^\s"<>=]*(?:%[0-9A-Fa-f]{2}|&#?\w+;)[^\s"<>]*`)

// echoes returns the ways in which a secret is commonly spelt.
func echoes(secret Secret) []string {
	const shortestPiece = 16
	value, quoted := secret.Value, strconv.Quote(secret.Value)
	forms := []string{value, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), quoted[1 : len(quoted)-1]}
	if secret.Variable == "" {
		return forms
	}
	if plain, err := url.PathUnescape(value); err == nil && len(plain) >= credential.ShortestDistinct {
		forms = append(forms, plain)
	}
	// A key may be printed a line at a time.
	pieces := slices.DeleteFunc(strings.Fields(value), func(line string) bool { return strings.HasPrefix(line, "-----") })
	// In an HTTP Basic header it follows a user's name, so its Base64 may begin at any of three bytes.
	for skip := range 3 {
		rest := value[skip:]
		pieces = append(pieces, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
	}
	return append(forms, slices.DeleteFunc(pieces, func(piece string) bool { return len(piece) < shortestPiece })...)
}

func (t TaskSecrets) redactResult(result *store.Result) {
	result.Text, result.Advice, result.Brief, result.Post = t.Redact(result.Text), t.Redact(result.Advice), t.Redact(result.Brief), t.Redact(result.Post)
	if result.Question != nil {
		result.Question.Text = t.Redact(result.Question.Text)
	}
	for i, page := range result.Pages {
		result.Pages[i].URL, result.Pages[i].Asked, result.Pages[i].Title = t.Redact(page.URL), t.Redact(page.Asked), t.Redact(page.Title)
	}
}
