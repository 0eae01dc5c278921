package slack

import (
	"slices"
	"testing"
)

func TestASlowLaneKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	var (
		l        lanes
		ran      []int
		want     []int
		started  = make(chan struct{})
		otherRan = make(chan struct{})
	)
	l.add("slow", func() { close(started); <-otherRan })
	<-started
	for i := range maxBacklog {
		want = append(want, i)
		l.add("slow", func() { ran = append(ran, i) })
	}
	if l.add("slow", func() {}) {
		t.Error("a full lane took another job")
	}
	l.add("other", func() { close(otherRan) })
	l.wait()
	if !slices.Equal(ran, want) || len(l.waiting) != 0 {
		t.Errorf("ran %v, and kept %d lanes", ran, len(l.waiting))
	}
}
