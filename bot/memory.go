package bot

import (
	"slices"
	"strconv"
	"strings"

	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

// memory answers the command of that name.
func memory(tx *store.Tx, r request) (string, error) {
	memory, err := tx.Memory(r.Person)
	if err = ignoreDamage(err); err != nil {
		return "", err
	}
	verb, number, _ := strings.Cut(strings.ToLower(r.Arguments), " ")
	i := slices.IndexFunc(memory.Facts, func(fact store.Fact) bool { return strconv.Itoa(fact.Number) == number })
	switch {
	case verb == "clear":
		return say.MemoryDeleted.In(r.language), tx.PutMemory(r.Person, store.Memory{Last: memory.Last})
	case verb == "delete" && i < 0:
		return say.MemoryNoSuch.In(r.language), nil
	case verb == "delete":
		memory.Facts = slices.Delete(memory.Facts, i, i+1)
		return say.MemoryDeleted.In(r.language), tx.PutMemory(r.Person, memory)
	case len(memory.Facts) == 0:
		return say.MemoryEmpty.In(r.language), nil
	}
	var lines []string
	for _, fact := range memory.Facts {
		lines = append(lines, say.MemoryLine.In(r.language, fact.Number, markup.Escape(fact.Text)))
	}
	return strings.Join([]string{say.MemoryHeading.In(r.language), listOf(lines, r.language), say.MemoryHowTo.In(r.language)}, "\n\n"), nil
}
