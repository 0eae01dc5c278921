package store

import "slices"

// Fact is something that is remembered about a person. No number is used twice.
type Fact struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// Memory is a person's facts, oldest first.
type Memory struct {
	Facts []Fact `json:"facts,omitempty"`
	// Last is the highest number so far.
	Last int `json:"last,omitempty"`
}

// Memory returns an empty one for a person who has none.
func (tx *Tx) Memory(person Person) (Memory, error) {
	return getOrZero[Memory](tx.bolt.Bucket(memoryBucket), []byte(person))
}

// PutMemory replaces a person's.
func (tx *Tx) PutMemory(person Person, memory Memory) error {
	return put(tx.bolt.Bucket(memoryBucket), []byte(person), memory)
}

// Remembering adds a fact to a memory. Its number is given as it is logged.
type Remembering struct {
	Fact
	// Replaces is the number of the fact that it outdates, if any.
	Replaces int `json:"replaces,omitempty"`
}

func (tx *Tx) remember(person Person, change *Remembering) error {
	memory, err := tx.Memory(person)
	if err != nil {
		return err
	}
	memory.Last++
	change.Number = memory.Last
	memory.Facts = append(slices.DeleteFunc(memory.Facts, func(fact Fact) bool { return fact.Number == change.Replaces }), change.Fact)
	return tx.PutMemory(person, memory)
}
