package sql

import (
	"cmp"
	"slices"
)

// ranking keeps the best of any number of things, so that a large catalogue is never held. Among equals the earliest wins.
type ranking[T any] struct {
	size int
	best []ranked[T]
}

type ranked[T any] struct {
	item  T
	score float64
}

func (r *ranking[T]) add(item T, score float64) {
	at, _ := slices.BinarySearchFunc(r.best, score, func(held ranked[T], score float64) int { return cmp.Or(cmp.Compare(score, held.score), -1) })
	if at < r.size {
		r.best = slices.Insert(r.best[:min(len(r.best), r.size-1)], at, ranked[T]{item, score})
	}
}

func (r *ranking[T]) items() (items []T) {
	for _, held := range r.best {
		items = append(items, held.item)
	}
	return items
}
