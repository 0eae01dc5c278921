package bot

import (
	"slices"
	"strconv"
	"strings"

	"deckhand/bot/markup"
	"deckhand/feature/memory"
	"deckhand/internal/say"
	"deckhand/store"
)

// memory answers the command of that name.
func showMemory(tx *store.Tx, r request) (string, error) {
	kept, err := memory.Memories.Get(tx, string(r.Person))
	if err = ignoreDamage(err); err != nil {
		return "", err
	}
	verb, number, _ := strings.Cut(strings.ToLower(r.Arguments), " ")
	i := slices.IndexFunc(kept.Facts, func(fact memory.Fact) bool { return strconv.Itoa(fact.Number) == number })
	switch {
	case verb == "clear":
		return say.MemoryDeleted.In(r.language), memory.Memories.Put(tx, memory.Memory{Last: kept.Last}, string(r.Person))
	case verb == "delete" && i < 0:
		return say.MemoryNoSuch.In(r.language), nil
	case verb == "delete":
		kept.Facts = slices.Delete(kept.Facts, i, i+1)
		return say.MemoryDeleted.In(r.language), memory.Memories.Put(tx, kept, string(r.Person))
	case len(kept.Facts) == 0:
		return say.MemoryEmpty.In(r.language), nil
	}
	var lines []string
	for _, fact := range kept.Facts {
		lines = append(lines, say.MemoryLine.In(r.language, fact.Number, markup.Escape(fact.Text)))
	}
	return strings.Join([]string{say.MemoryHeading.In(r.language), listOf(lines, r.language), say.MemoryHowTo.In(r.language)}, "\n\n"), nil
}
