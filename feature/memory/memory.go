// Package memory keeps facts about a person from one private conversation to the next.
package memory

import (
	"fmt"
	"slices"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/store"
)

// Memories holds each person's, by their id.
const Memories store.Bucket[Memory] = "memories"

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

// add keeps a fact, in place of the one numbered replaces if there is one, and returns its number.
func add(tx *store.Tx, person store.Person, text string, replaces int) (number int, err error) {
	memory, err := Memories.Get(tx, string(person))
	if err != nil {
		return 0, err
	}
	memory.Last++
	memory.Facts = append(slices.DeleteFunc(memory.Facts, func(fact Fact) bool { return fact.Number == replaces }), Fact{memory.Last, text})
	return memory.Last, Memories.Put(tx, memory, string(person))
}

// read returns nothing in a shared chat, where a person's memory has no place.
func read(env *agent.ToolEnv) (Memory, error) {
	if !env.Seat().Thread.Private {
		return Memory{}, nil
	}
	return store.Read(env.Store, func(tx *store.Tx) (Memory, error) { return Memories.Get(tx, string(env.Seat().Person)) })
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
	text := "This is all that you remember about the person, in place of any earlier list:"
	for _, fact := range memory.Facts {
		text += fmt.Sprintf("\n%d. %s", fact.Number, fact.Text)
	}
	return text
}}
