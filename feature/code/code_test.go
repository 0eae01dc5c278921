package code

import (
	"testing"

	"deckhand/feature"
)

// Some providers refuse a request in which two tools have one name.
func TestTheCoderGetsNoToolTwice(t *testing.T) {
	f, err := new(Plugin).Start(feature.Host{})
	if err != nil {
		t.Fatal(err)
	}
	named := map[string]bool{}
	for _, name := range f.SubAgents[0].Uses {
		if named[name] {
			t.Errorf("%s is named twice", name)
		}
		named[name] = true
	}
}
