package contents

import (
	"strings"
	"testing"

	"deckhand/store"
)

func TestWhatThePersonPointsToIsQuotedAtLength(t *testing.T) {
	quote := func(texts ...string) string {
		var in store.Inbound
		for _, text := range texts {
			in.Quoted = append(in.Quoted, store.Remark{Author: "Bob", Text: text})
		}
		var c Contents
		new(fetch).quote(t.Context(), in, &c)
		return c.Quoted
	}
	long := strings.Repeat("語", 30_000) + " the end"
	if got := quote("first", long, "last"); got != "Bob: first\nBob: "+long+"\nBob: last" {
		t.Errorf("of a long forward, %d bytes came", len(got))
	}
	if got := quote(long + long + long + long); len(got) > 4*len(long) || !strings.HasSuffix(got, "is left out.)") {
		t.Errorf("of one that is too long, %d bytes came, which end %q", len(got), got[len(got)-30:])
	}
	if got := quote("first", long, long, long, long, "last"); strings.Count(got, "the end") != 3 || !strings.HasPrefix(got, "Bob: first\n(Some messages are left out") {
		t.Errorf("of too many, %d came, which begin %.50q", strings.Count(got, "the end"), got)
	}
}
