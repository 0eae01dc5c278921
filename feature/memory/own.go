package memory

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/bot/markup"
	"deckhand/feature/sharing"
	"deckhand/internal/say"
	"deckhand/store"
)

// memories holds each person's, by their id.
const memories store.Bucket[Memory] = "memories"

// Memory is a person's own facts, oldest first.
type Memory struct {
	Facts []Fact `json:"facts,omitempty"`
	// Last is the highest number so far. No number is given to a second fact.
	Last int `json:"last,omitempty"`
}

// Fact is something that is remembered about a person. It keeps its number when it is changed.
type Fact struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// index is negative if no fact has that number.
func (m Memory) index(number int) int {
	return slices.IndexFunc(m.Facts, func(fact Fact) bool { return fact.Number == number })
}

// add numbers a person's facts from 1, until those numbers would meet the shared facts'.
func (m *Memory) add(tx *store.Tx, text string) (err error) {
	if m.Last++; m.Last >= sharing.FirstNumber {
		m.Last, err = sharing.NextNumber(tx)
	}
	m.Facts = append(m.Facts, Fact{m.Last, text})
	return err
}

// ownAt returns nothing in a shared chat, where a person's memory has no place.
func ownAt(tx *store.Tx, seat store.Seat) (Memory, error) {
	if !seat.Thread.Private {
		return Memory{}, nil
	}
	return memories.Get(tx, string(seat.Person))
}

func read(env *agent.ToolEnv) (Memory, error) {
	return store.Read(env.Store, func(tx *store.Tx) (Memory, error) { return ownAt(tx, env.Seat()) })
}

const ownGone = "The person has deleted all that you remembered about them. Use none of it."

// listOwn tells the model what is remembered of the person.
func listOwn(tx *store.Tx, seat store.Seat) (string, error) {
	memory, err := ownAt(tx, seat)
	if len(memory.Facts) == 0 {
		return "", err
	}
	text := "This is all that you remember about the person, in place of any earlier list. In it, \"I\" and \"we\" are them:"
	for _, fact := range memory.Facts {
		text += fmt.Sprintf("\n%d. %s", fact.Number, fact.Text)
	}
	return text, err
}

// changeOwn adds a fact if the number is zero, drops one if the fact is empty, and otherwise changes one.
func changeOwn(env *agent.ToolEnv, fact string, number int) (store.Result, error) {
	memory, err := read(env)
	isPrivate := env.Seat().Thread.Private
	switch {
	case err != nil:
		return store.Result{}, err
	case memory.has(fact):
		return store.Result{Text: "You remember that already."}, nil
	case number == 0 && len(memory.Facts) >= maxFacts:
		return store.Result{}, errFull
	case env.Approved != nil:
		if err := sharing.CheckOwnYes(env); err != nil {
			return store.Result{}, err
		}
	// A page must not leave anything in later conversations, nor choose which fact is dropped from them. Nor must a colleague.
	case !isPrivate, env.HasReadOutsideText() && (number != 0 || !saidByPerson(fact, env.TaskEvents())):
		var old string
		if i := memory.index(number); i >= 0 {
			old = memory.Facts[i].Text
		}
		return askAboutOwn(env, fact, old), nil
	}
	language, person := env.Language(), string(env.Seat().Person)
	return store.Result{Commit: func(tx *store.Tx, result *store.Result) error {
		memory, err := memories.Get(tx, person)
		if err != nil {
			return err
		}
		number := number
		switch i := memory.index(number); {
		case fact == "" && i < 0:
			result.Text = "It was forgotten already."
			return nil
		case fact == "":
			result.Text, result.Advice, result.Post = "Forgotten.", toldAdvice, forgotten.In(language, markup.Escape(memory.Facts[i].Text))
			memory.Facts = slices.Delete(memory.Facts, i, i+1)
			return memories.Put(tx, memory, person)
		case i >= 0:
			memory.Facts[i].Text = fact
		case len(memory.Facts) >= maxFacts:
			result.Status, result.Text = store.StatusFailed, errFull.Error()
			return nil
		default:
			err = memory.add(tx, fact)
			number = memory.Last
		}
		result.Text, result.Advice, result.Post = fmt.Sprintf("Remembered as fact %d.", number), toldAdvice, remembered.In(language, markup.Escape(fact), number)
		if !isPrivate {
			result.Text, result.Post = "Remembered for their private chats.", rememberedElsewhere.In(language, markup.Escape(fact))
		}
		return errors.Join(err, memories.Put(tx, memory, person))
	}}, nil
}

var errFull = fmt.Errorf("the memory is full at %d facts; set replaces to the least useful one, or ask the person which to drop", maxFacts)

func (m Memory) has(text string) bool {
	return slices.ContainsFunc(m.Facts, func(fact Fact) bool { return strings.EqualFold(fact.Text, text) })
}

// askAboutOwn takes the new text and the old, either of which may be empty.
func askAboutOwn(env *agent.ToolEnv, fact, old string) store.Result {
	language := env.Language()
	paragraphs, yes := []string{askRemember.In(language, markup.Escape(fact))}, rememberButton
	if fact == "" {
		paragraphs, yes = []string{askForget.In(language, markup.Escape(old))}, forgetButton
	} else if old != "" {
		paragraphs = append(paragraphs, askReplace.In(language, markup.Escape(old)))
	}
	if env.Seat().Thread.Private {
		paragraphs = append(paragraphs, whyAsk.In(language))
	}
	return env.RequestApproval(agent.ApprovalRequest{
		Action: "remember", Prompt: strings.Join(paragraphs, "\n\n"), Yes: yes, No: say.NoButton, Repeatable: true,
		Advice: "Your memory is unchanged. Go on with the task.", Unattended: toRemember.In(language),
	})
}

const toldAdvice = "The person has been told so."
