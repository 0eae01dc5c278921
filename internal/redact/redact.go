// Package redact hides the operator's tokens and keys in text.
package redact

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
)

// shortest is the length under which a value is a placeholder, and would match ordinary words.
const shortest = 4

// Forms returns each secret, also as JSON and URLs spell it.
func Forms(secrets []string) (forms []string) {
	for _, secret := range secrets {
		if len(secret) >= shortest {
			forms = append(forms, secret, inJSON(secret, false), inJSON(secret, true), url.QueryEscape(secret), url.PathEscape(secret))
		}
	}
	return forms
}

// WithoutURL takes off the wrapping in which net/http repeats a request's address, which may be signed or hold a key.
func WithoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

// New returns a replacer that hides each secret, in all its [Forms].
func New(secrets []string) *strings.Replacer {
	var pairs []string
	forms := Forms(secrets)
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) }) // one may begin with another
	for _, form := range forms {
		pairs = append(pairs, form, "[secret]")
	}
	return strings.NewReplacer(pairs...)
}

func inJSON(text string, escapeHTML bool) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // no string fails
	return quoted.String()[1 : quoted.Len()-len("\"\n")]
}
