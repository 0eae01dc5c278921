package agent

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"deckhand/agent/history"
	"deckhand/internal/credential"
	"deckhand/store"
)

// Placeholder matches what stands for a password or a token in the log and in the model's view.
var Placeholder = regexp.MustCompile(`\{\{(?:password|token)-[a-z0-9]{6}\}\}`)

// Secret is a password that was asked for, or a token that was pasted.
type Secret struct {
	Value string
	// Site is the origin of the one site that may be given a password. IsCode is set for a one-time code.
	Site   string
	IsCode bool
	// Variable is the environment variable in which the task's code gets a token.
	Variable string

	// kind is Variable before any number is added to it.
	placeholder, kind string
}

// Secrets holds passwords and tokens in memory alone: while their message waits, and then until its task ends.
// The zero value is ready for use.
type Secrets struct {
	mu     sync.Mutex
	people map[store.Person]*personSecrets
}

type personSecrets struct {
	// waiting is by placeholder, and tasks by conversation.
	waiting map[string]Secret
	tasks   map[string]*heldByTask
	// past has the fingerprints of earlier tasks' tokens, which their code may have left in a file.
	past credential.Fingerprints
}

type heldByTask struct {
	secrets []Secret
	onEnd   map[any]func()
}

// with gives work a person's secrets, under the lock.
func (s *Secrets) with(person store.Person, work func(*personSecrets)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.people == nil {
		s.people = map[store.Person]*personSecrets{}
	}
	if s.people[person] == nil {
		s.people[person] = &personSecrets{waiting: map[string]Secret{}, tasks: map[string]*heldByTask{}}
	}
	work(s.people[person])
}

// Put holds a secret until a task takes it, and returns the placeholder to store in its stead. That comes from
// the source, which says where the secret stood and nothing of its value, so a change that is run again holds it once.
func (s *Secrets) Put(person store.Person, source string, secret Secret) string {
	secret.kind = secret.Variable
	kind, digest := "token", sha256.Sum256([]byte(source))
	if secret.Site != "" {
		kind = "password"
	}
	secret.placeholder = fmt.Sprintf("{{%s-%.6s}}", kind, strings.ToLower(base32.StdEncoding.EncodeToString(digest[:])))
	s.with(person, func(p *personSecrets) { p.waiting[secret.placeholder] = secret })
	return secret.placeholder
}

// Drop forgets the secrets of a message that no task is to take after all.
func (s *Secrets) Drop(person store.Person, placeholders []string) {
	s.with(person, func(p *personSecrets) {
		for _, placeholder := range placeholders {
			delete(p.waiting, placeholder)
		}
	})
}

// PasswordPlaceholder returns that of a password which one of a person's open tasks holds, or nothing if the text is none.
func (s *Secrets) PasswordPlaceholder(person store.Person, text string) (placeholder string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.people[person]; p != nil {
		for _, held := range p.tasks {
			if i := slices.IndexFunc(held.secrets, func(secret Secret) bool { return secret.Site != "" && secret.Value == text }); i >= 0 {
				return held.secrets[i].placeholder
			}
		}
	}
	return ""
}

// Erase drops all that is held of a person, once their tasks have ended.
func (s *Secrets) Erase(person store.Person) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.people, person)
}

// Of returns the secrets of a conversation's open task.
func (s *Secrets) Of(c *store.Conversation) TaskSecrets {
	return TaskSecrets{all: s, person: c.Person, conversation: c.ID}
}

// TaskSecrets are the secrets of one conversation's open task.
type TaskSecrets struct {
	all          *Secrets
	person       store.Person
	conversation string
	// noVariables is set for an agent whose code gets no token.
	noVariables bool
}

func (t TaskSecrets) list() (secrets []Secret) {
	t.all.with(t.person, func(p *personSecrets) {
		if held := p.tasks[t.conversation]; held != nil {
			secrets = slices.Clone(held.secrets)
		}
	})
	return secrets
}

// Take moves a waiting message's secrets to the task, and returns the variables of its tokens. It can be repeated.
func (t TaskSecrets) Take(placeholders []string) (variables []string) {
	t.all.with(t.person, func(p *personSecrets) {
		for _, placeholder := range placeholders {
			if secret, waits := p.waiting[placeholder]; waits {
				if p.tasks[t.conversation] == nil {
					p.tasks[t.conversation] = &heldByTask{onEnd: map[any]func(){}}
				}
				p.tasks[t.conversation].add(secret)
				delete(p.waiting, placeholder)
			}
		}
	})
	for _, secret := range t.list() {
		if secret.Variable != "" && slices.Contains(placeholders, secret.placeholder) {
			variables = append(variables, secret.Variable)
		}
	}
	return variables
}

// add numbers a token's variable, if another token has that name.
func (h *heldByTask) add(secret Secret) {
	isTaken := func(other Secret) bool { return other.Variable == secret.Variable && other.Value != secret.Value }
	for name, n := secret.Variable, 2; name != "" && slices.ContainsFunc(h.secrets, isTaken); n++ {
		secret.Variable = fmt.Sprint(name, "_", n)
	}
	h.secrets = append(h.secrets, secret)
}

// Holds reports whether the task has what a placeholder stands for. It has not after a restart.
func (t TaskSecrets) Holds(placeholder string) bool {
	return slices.ContainsFunc(t.list(), func(secret Secret) bool { return secret.placeholder == placeholder })
}

// Get returns the password that a placeholder stands for. There is none after its task or a restart.
func (t TaskSecrets) Get(placeholder string) (Secret, bool) {
	for _, secret := range t.list() {
		if secret.placeholder == placeholder && secret.Site != "" {
			return secret, true
		}
	}
	return Secret{}, false
}

// Variables returns the task's tokens, for the environment of its code.
func (t TaskSecrets) Variables() map[string]string {
	variables := map[string]string{}
	for _, secret := range t.list() {
		if secret.Variable != "" && !t.noVariables {
			variables[secret.Variable] = secret.Value
		}
	}
	return variables
}

// OnEnd has work done, once for each key, when the task ends, if it holds any secret. It is for ending a process that was given one.
func (t TaskSecrets) OnEnd(key any, work func()) {
	t.all.with(t.person, func(p *personSecrets) {
		if held := p.tasks[t.conversation]; held != nil {
			held.onEnd[key] = work
		}
	})
}

// SetPasted gives it all the tokens that the person has ever pasted, which a restart would otherwise lose.
func (t TaskSecrets) SetPasted(all credential.Fingerprints) {
	t.all.with(t.person, func(p *personSecrets) { p.past = all })
}

// End forgets the task's secrets, and returns once the processes that had them are ended.
func (t TaskSecrets) End() {
	var ended heldByTask
	t.all.with(t.person, func(p *personSecrets) {
		if held := p.tasks[t.conversation]; held != nil {
			ended = *held
		}
		delete(p.tasks, t.conversation)
		for _, secret := range ended.secrets {
			if secret.Variable != "" {
				p.past = append(slices.Clip(p.past), credential.Credential{Value: secret.Value, Variable: secret.kind}.Fingerprint())
			}
		}
	})
	for _, work := range ended.onEnd {
		work()
	}
}

const (
	tokensNotice = "The person's tokens are kept from you. Code that python and shell run has them as environment variables, " +
		"each with the very text that its placeholder took the place of:\n%s" +
		"Use the variables, never the placeholders; no other tool can use a token. Do not print one or write it to a file. " +
		"When this task ends they are gone, with Python's variables and the background commands that had them, so if you need more from the person, ask before you answer."
	noTokensNotice = "The tokens that were given earlier are no longer held, and their environment variables are gone. If one is needed, the person must send it again."
)

// notice tells an agent of its variables, before the first step after they have changed.
func (t TaskSecrets) notice() Notice {
	return Notice{Kind: store.NoticeTokens, BeforeStep: func(env *ToolEnv) string {
		var lines string
		for _, secret := range t.list() {
			if secret.Variable != "" {
				lines += fmt.Sprintf("- %s is in %s\n", secret.placeholder, secret.Variable)
			}
		}
		text, last := fmt.Sprintf(tokensNotice, lines), history.LastNotice(env.Events(), store.NoticeTokens)
		if lines == "" {
			text = noTokensNotice
		}
		if text == last || lines == "" && last == "" {
			return ""
		}
		return text
	}}
}
