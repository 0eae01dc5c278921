// Package memory keeps facts about a person from one private conversation to the next.
package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/bot"
	"deckhand/bot/command"
	"deckhand/bot/markup"
	"deckhand/feature"
	"deckhand/internal/say"
	"deckhand/store"
)

// Plugin is the remember tool, the notice of what is remembered, and the memory command.
type Plugin struct{}

// Start implements [feature.Plugin].
func (*Plugin) Start(feature.Host) (feature.Feature, error) {
	return feature.Feature{
		Tools: []agent.Tool{agent.NewTool(agent.Spec[rememberArguments]{
			Name: "remember", Description: "Keep a lasting fact or preference that the person told you, for later conversations. " +
				"Quote their whole sentence word for word, in their language, less any \"remember that\": other wording may have to wait for their approval.",
			Run: remember, ForPerson: true, Line: agent.FixedLine[rememberArguments](stepRemember),
		})},
		Notices: []agent.Notice{notice},
		Extension: bot.Extension{Erased: erasedMemory, Commands: []command.Command{{
			Name: "memory", Aliases: []string{"记忆", "記憶"}, Arguments: `(?i)clear|delete \d+`, PrivateOnly: true, Help: doesMemory, Run: showOrDelete,
		}}},
	}, nil
}

// memories holds each person's, by their id.
const memories store.Bucket[Memory] = "memories"

// Memory is a person's facts, oldest first.
type Memory struct {
	Facts []Fact `json:"facts,omitempty"`
	// Last is the highest number so far. No number is used twice.
	Last int `json:"last,omitempty"`
}

// Fact is something that is remembered about a person.
type Fact struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// read returns nothing in a shared chat, where a person's memory has no place.
func read(env *agent.ToolEnv) (Memory, error) {
	if !env.Seat().Thread.Private {
		return Memory{}, nil
	}
	return store.Read(env.Store, func(tx *store.Tx) (Memory, error) { return memories.Get(tx, string(env.Seat().Person)) })
}

// notice tells the model what is remembered, or that what it may have been told is deleted.
var notice = agent.Notice{Kind: "memory", AtStart: func(env *agent.ToolEnv, last string) string {
	memory, err := read(env)
	hasReplied := history.Steps(env.Events()) > 0
	switch {
	case err != nil, len(memory.Facts) == 0 && (memory.Last == 0 || !hasReplied):
		return last
	case len(memory.Facts) == 0:
		return "The person has deleted all that you remembered about them. Use none of it."
	}
	text := "This is all that you remember about the person, in place of any earlier list. In it, \"I\" and \"we\" are them:"
	for _, fact := range memory.Facts {
		text += fmt.Sprintf("\n%d. %s", fact.Number, fact.Text)
	}
	return text
}}

// A memory joins every private conversation, so it is kept small.
const maxFacts, maxFactRunes = 30, 300

type rememberArguments struct {
	Fact     string `json:"fact"`
	Replaces int    `json:"replaces,omitempty" jsonschema:"an outdated fact's number"`
}

func remember(_ context.Context, env *agent.ToolEnv, a rememberArguments) (store.Result, error) {
	fact := visible(a.Fact)
	memory, err := read(env)
	isReplaced := func(old Fact) bool { return old.Number == a.Replaces }
	switch {
	case err != nil:
		return store.Result{}, err
	case !env.Seat().Thread.Private:
		return store.Result{}, errors.New("memory is for private chats only; tell the person to ask you there")
	case fact == "" || utf8.RuneCountInString(fact) > maxFactRunes:
		return store.Result{}, fmt.Errorf("a fact is one sentence of at most %d characters; keep anything longer in a file", maxFactRunes)
	case env.Secrets.Redact(fact) != fact || agent.Placeholder.MatchString(fact):
		return store.Result{}, errors.New("passwords and tokens are never remembered")
	case slices.ContainsFunc(memory.Facts, func(old Fact) bool { return strings.EqualFold(old.Text, fact) }):
		return store.Result{Text: "You remember that already."}, nil
	case a.Replaces != 0 && !slices.ContainsFunc(memory.Facts, isReplaced):
		return store.Result{}, fmt.Errorf("there is no fact %d; leave replaces out to add a new one", a.Replaces)
	case a.Replaces == 0 && len(memory.Facts) >= maxFacts:
		return store.Result{}, fmt.Errorf("the memory is full at %d facts; set replaces to the least useful one, or ask the person which to drop", maxFacts)
	// A page must not leave anything in later conversations, nor choose which fact is dropped from them.
	case env.Approved == nil && env.HasReadOutsideText() && (a.Replaces != 0 || !saidByPerson(fact, env.TaskEvents())):
		return askToRemember(env, fact, slices.DeleteFunc(memory.Facts, func(old Fact) bool { return !isReplaced(old) })), nil
	}
	language, person := env.Language(), string(env.Seat().Person)
	return store.Result{Text: "Remembered, and the person has been told so.", Commit: func(tx *store.Tx, result *store.Result) error {
		memory, err := memories.Get(tx, person)
		if err != nil {
			return err
		}
		memory.Last++
		memory.Facts = append(slices.DeleteFunc(memory.Facts, isReplaced), Fact{memory.Last, fact})
		result.Post = remembered.In(language, markup.Escape(fact), memory.Last)
		return memories.Put(tx, memory, person)
	}}, nil
}

func askToRemember(env *agent.ToolEnv, fact string, replaced []Fact) store.Result {
	language := env.Language()
	paragraphs := []string{askRemember.In(language, markup.Escape(fact))}
	for _, old := range replaced {
		paragraphs = append(paragraphs, askReplace.In(language, markup.Escape(old.Text)))
	}
	return env.RequestApproval(agent.ApprovalRequest{
		Action: "remember", Prompt: strings.Join(append(paragraphs, whyAsk.In(language)), "\n\n"), Yes: rememberButton, No: say.NoButton, Repeatable: true,
		Advice: "Nothing was remembered. Go on with the task.", Unattended: toRemember.In(language),
	})
}

func showOrDelete(tx *store.Tx, r command.Request) (string, error) {
	kept, err := memories.Get(tx, string(r.Person))
	if err = store.IgnoreDamage(err); err != nil {
		return "", err
	}
	verb, number, _ := strings.Cut(strings.ToLower(r.Arguments), " ")
	i := slices.IndexFunc(kept.Facts, func(fact Fact) bool { return strconv.Itoa(fact.Number) == number })
	switch {
	case verb == "clear":
		return memoryDeleted.In(r.Language), memories.Put(tx, Memory{Last: kept.Last}, string(r.Person))
	case verb == "delete" && i < 0:
		return memoryNoSuch.In(r.Language), nil
	case verb == "delete":
		kept.Facts = slices.Delete(kept.Facts, i, i+1)
		return memoryDeleted.In(r.Language), memories.Put(tx, kept, string(r.Person))
	case len(kept.Facts) == 0:
		return memoryEmpty.In(r.Language), nil
	}
	var lines []string
	for _, fact := range kept.Facts {
		lines = append(lines, memoryLine.In(r.Language, fact.Number, markup.Escape(fact.Text)))
	}
	return strings.Join([]string{memoryHeading.In(r.Language), command.List(lines, r.Language), memoryHowTo.In(r.Language)}, "\n\n"), nil
}
