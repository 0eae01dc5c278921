package image

import (
	"testing"
	"testing/fstest"
)

func TestTagFollowsContentAndNotTheNetwork(t *testing.T) {
	plain := Recipe{Base: DefaultBase}
	proxied := Recipe{Base: DefaultBase, ExtraCA: []byte("pem"), Network: map[string]string{"HTTPS_PROXY": "http://proxy"}}
	if plain.Tag() != proxied.Tag() {
		t.Error("proxy or certificate settings changed the tag")
	}
	if plain.Tag() == (Recipe{Base: "other"}).Tag() {
		t.Error("another base image gave the same tag")
	}
	with := func(code string) string {
		return tag(fstest.MapFS{"files/python/a.py": {Data: []byte(code)}}, DefaultBase)
	}
	if with("x = 1") == with("x = 2") {
		t.Error("a change to a file kept the tag")
	}
}
