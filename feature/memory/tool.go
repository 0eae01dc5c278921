package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"deckhand/agent"
	"deckhand/bot"
	"deckhand/bot/command"
	"deckhand/bot/markup"
	"deckhand/feature"
	"deckhand/internal/trim"
	"deckhand/store"
)

// A memory joins every private conversation, so it is kept small.
const maxFacts, maxFactRunes = 30, 300

type rememberArguments struct {
	Fact     string `json:"fact"`
	Replaces int    `json:"replaces,omitempty" jsonschema:"an outdated fact's number"`
}

func remember(_ context.Context, env *agent.ToolEnv, a rememberArguments) (store.Result, error) {
	fact := trim.OneLine(a.Fact)
	memory, err := read(env)
	has := func(matches func(Fact) bool) bool { return slices.ContainsFunc(memory.Facts, matches) }
	switch {
	case err != nil:
		return store.Result{}, err
	case !env.Seat().Thread.Private:
		return store.Result{}, errors.New("memory is for private chats only; tell the person to ask you there")
	case fact == "" || utf8.RuneCountInString(fact) > maxFactRunes:
		return store.Result{}, fmt.Errorf("a fact is one sentence of at most %d characters; keep anything longer in a file", maxFactRunes)
	case env.Secrets.Redact(fact) != fact || agent.Placeholder.MatchString(fact):
		return store.Result{}, errors.New("passwords are never remembered")
	case has(func(old Fact) bool { return strings.EqualFold(old.Text, fact) }):
		return store.Result{Text: "You remember that already."}, nil
	case a.Replaces != 0 && !has(func(old Fact) bool { return old.Number == a.Replaces }):
		return store.Result{}, fmt.Errorf("there is no fact %d; leave replaces out to add a new one", a.Replaces)
	case a.Replaces == 0 && len(memory.Facts) >= maxFacts:
		return store.Result{}, fmt.Errorf("the memory is full at %d facts; set replaces to the least useful one, or ask the person which to drop", maxFacts)
	}
	language := env.Language()
	return store.Result{Text: "Remembered, and the person has been told so.", Commit: func(tx *store.Tx, result *store.Result) error {
		number, err := add(tx, env.Seat().Person, fact, a.Replaces)
		result.Post = remembered.In(language, markup.Escape(fact), number)
		return err
	}}, nil
}

// Plugin is the remember tool, the notice of what is remembered, and the memory command.
type Plugin struct{}

// Start implements [feature.Plugin].
func (*Plugin) Start(feature.Host) (feature.Feature, error) {
	return feature.Feature{
		Tools: []agent.Tool{agent.NewTool(agent.Spec[rememberArguments]{
			Name: "remember", Description: "Keep a lasting fact or preference that the person told you, for later conversations.",
			Run: remember, ForPerson: true, Line: agent.FixedLine[rememberArguments](stepRemember),
		})},
		Notices: []agent.Notice{notice},
		Extension: bot.Extension{Erased: erasedMemory, Commands: []command.Command{{
			Name: "memory", Aliases: []string{"记忆", "記憶"}, Arguments: `(?i)clear|delete \d+`, PrivateOnly: true, Help: doesMemory, Run: showOrDelete,
		}}},
	}, nil
}
