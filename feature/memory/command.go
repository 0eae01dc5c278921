package memory

import (
	"slices"
	"strconv"
	"strings"

	"deckhand/bot/command"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

func showOrDelete(tx *store.Tx, r command.Request) (string, error) {
	kept, err := Memories.Get(tx, string(r.Person))
	if err = store.IgnoreDamage(err); err != nil {
		return "", err
	}
	verb, number, _ := strings.Cut(strings.ToLower(r.Arguments), " ")
	i := slices.IndexFunc(kept.Facts, func(fact Fact) bool { return strconv.Itoa(fact.Number) == number })
	switch {
	case verb == "clear":
		return memoryDeleted.In(r.Language), Memories.Put(tx, Memory{Last: kept.Last}, string(r.Person))
	case verb == "delete" && i < 0:
		return memoryNoSuch.In(r.Language), nil
	case verb == "delete":
		kept.Facts = slices.Delete(kept.Facts, i, i+1)
		return memoryDeleted.In(r.Language), Memories.Put(tx, kept, string(r.Person))
	case len(kept.Facts) == 0:
		return memoryEmpty.In(r.Language), nil
	}
	var lines []string
	for _, fact := range kept.Facts {
		lines = append(lines, memoryLine.In(r.Language, fact.Number, markup.Escape(fact.Text)))
	}
	return strings.Join([]string{memoryHeading.In(r.Language), command.List(lines, r.Language), memoryHowTo.In(r.Language)}, "\n\n"), nil
}

var erasedMemory = say.New("memory", "记忆")
