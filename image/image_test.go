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
	tagWith := func(packages ...string) string { return Recipe{Base: DefaultBase, Packages: packages}.Tag() }
	if tagWith("ffmpeg") == plain.Tag() || tagWith("ffmpeg", "g++") != tagWith("g++", "ffmpeg", "g++") {
		t.Error("the tag does not follow the set of packages")
	}
	with := func(code string) string {
		return tag(fstest.MapFS{"files/python/a.py": {Data: []byte(code)}}, DefaultBase)
	}
	if with("x = 1") == with("x = 2") {
		t.Error("a change to a file kept the tag")
	}
}

func TestPackageNamesAreNothingElseToAptOrTheShell(t *testing.T) {
	for name, want := range map[string]bool{
		"ffmpeg": true, "g++": true, "libreoffice-calc": true, "python3.13-venv": true, "7zip": true,
		"": false, "-y": false, "curl-": false, "a;b": false, "$(id)": false, "lib*": false, "./a.deb": false, "vim\n": false, "Vim": false,
	} {
		if IsPackageName(name) != want {
			t.Errorf("IsPackageName(%q) is not %v", name, want)
		}
	}
}
