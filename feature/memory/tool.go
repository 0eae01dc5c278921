package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"deckhand/agent"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// A memory joins every private conversation, so it is kept small.
const maxFacts, maxFactRunes = 30, 300

type rememberArguments struct {
	Fact     string `json:"fact"`
	Replaces int    `json:"replaces,omitempty" jsonschema:"an outdated fact's number"`
}

func remember(_ context.Context, desk *agent.Desk, a rememberArguments) (store.Result, error) {
	fact := trim.OneLine(a.Fact)
	memory, err := read(desk)
	has := func(matches func(Fact) bool) bool { return slices.ContainsFunc(memory.Facts, matches) }
	switch {
	case err != nil:
		return store.Result{}, err
	case !desk.Seat().Thread.Private:
		return store.Result{}, errors.New("memory is for private chats only; tell the person to ask you there")
	case fact == "" || utf8.RuneCountInString(fact) > maxFactRunes:
		return store.Result{}, fmt.Errorf("a fact is one sentence of at most %d characters; keep anything longer in a file", maxFactRunes)
	case desk.Redact(fact) != fact || agent.Placeholder.MatchString(fact):
		return store.Result{}, errors.New("passwords are never remembered")
	case has(func(old Fact) bool { return strings.EqualFold(old.Text, fact) }):
		return store.Result{Text: "You remember that already."}, nil
	case a.Replaces != 0 && !has(func(old Fact) bool { return old.Number == a.Replaces }):
		return store.Result{}, fmt.Errorf("there is no fact %d; leave replaces out to add a new one", a.Replaces)
	case a.Replaces == 0 && len(memory.Facts) >= maxFacts:
		return store.Result{}, fmt.Errorf("the memory is full at %d facts; set replaces to the least useful one, or ask the person which to drop", maxFacts)
	}
	language := desk.Language()
	return store.Result{Text: "Remembered, and the person has been told so.", Commit: func(tx *store.Tx, result *store.Result) error {
		number, err := add(tx, desk.Seat().Person, fact, a.Replaces)
		result.Post = say.Remembered.In(language, markup.Escape(fact), number)
		return err
	}}, nil
}

// Tool is remember.
func Tool() agent.Tool {
	tool := agent.NewTool("remember", "Keep a lasting fact or preference that the person told you, for later conversations.", remember).ForPerson()
	tool.Briefing = briefing
	return tool
}
