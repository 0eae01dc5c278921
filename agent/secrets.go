package agent

import (
	"crypto/rand"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"deckhand/store"
)

// Placeholder matches what stands for a password in the log and in the model's view.
var Placeholder = regexp.MustCompile(`\{\{password-[a-z0-9]{6}\}\}`)

// Secrets holds passwords in memory alone, each until its task ends. The zero value is ready for use.
type Secrets struct {
	mu             sync.Mutex
	byConversation map[string]map[string]Secret
}

// Secret is a password, and the origin of the one site that may be given it.
type Secret struct {
	Value, Site string
	IsCode      bool
}

// Put returns the placeholder to log in a password's stead.
func (s *Secrets) Put(conversation string, secret Secret) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byConversation == nil {
		s.byConversation = map[string]map[string]Secret{}
	}
	if s.byConversation[conversation] == nil {
		s.byConversation[conversation] = map[string]Secret{}
	}
	placeholder := "{{password-" + strings.ToLower(rand.Text()[:6]) + "}}"
	s.byConversation[conversation][placeholder] = secret
	return placeholder
}

// TaskSecrets are the passwords of one conversation's open task.
type TaskSecrets struct {
	all          *Secrets
	conversation string
}

func (t TaskSecrets) forget() {
	t.all.mu.Lock()
	defer t.all.mu.Unlock()
	delete(t.all.byConversation, t.conversation)
}

// Get returns what a placeholder stands for. There is none after its task or a restart.
func (t TaskSecrets) Get(placeholder string) (Secret, bool) {
	t.all.mu.Lock()
	defer t.all.mu.Unlock()
	secret, ok := t.all.byConversation[t.conversation][placeholder]
	return secret, ok
}

// Redact puts placeholders in place of the passwords, in the forms in which a page may echo them.
func (t TaskSecrets) Redact(text string) string {
	t.all.mu.Lock()
	defer t.all.mu.Unlock()
	var pairs []string
	for placeholder, secret := range t.all.byConversation[t.conversation] {
		quoted := strconv.Quote(secret.Value)
		pairs = append(pairs, placeholder, placeholder) // a password such as "password" is in its own placeholder
		for _, form := range []string{
			secret.Value, url.QueryEscape(secret.Value), url.PathEscape(secret.Value), html.EscapeString(secret.Value), quoted[1 : len(quoted)-1],
		} {
			pairs = append(pairs, form, placeholder)
		}
	}
	if pairs == nil {
		return text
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

func (t TaskSecrets) redactResult(result *store.Result) {
	result.Text, result.Advice, result.Brief = t.Redact(result.Text), t.Redact(result.Advice), t.Redact(result.Brief)
	if result.Question != nil {
		result.Question.Text = t.Redact(result.Question.Text)
	}
	for i, page := range result.Pages {
		result.Pages[i].URL, result.Pages[i].Asked, result.Pages[i].Title = t.Redact(page.URL), t.Redact(page.Asked), t.Redact(page.Title)
	}
}
