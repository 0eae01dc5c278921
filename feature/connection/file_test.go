package connection

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

func load(t *testing.T, content string) ([]*Connection, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"connections.yaml": content, "shop.md": "Active means paid.", "latin.md": "caf\xe9", "long.md": strings.Repeat("x", maxNotes+1)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(dir, "connections.yaml"))
}

func one(t *testing.T, entry string) *Connection {
	t.Helper()
	all, err := load(t, "connections:\n  one:\n    "+strings.ReplaceAll(entry, "\n", "\n    "))
	if err != nil {
		t.Fatal(err)
	}
	return all[0]
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const plain = `connections:
  shop:
    url: postgres://reader:secret@db.internal/shop
    notes: shop.md
    allow: ["slack:*"]
    sharedChats: true
    timeout: 30s
    maxSize: 2MB
`
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(plain)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string]string{
		"plain": plain, "with a BOM and CRLF": "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"), "as UTF-16": string(wide), "between markers": "---\n" + plain + "---\n",
		"as JSON with tabs": "{\n\t\"connections\": {\n\t\t\"shop\": {\"url\": \"postgres://reader:secret@db.internal/shop\", \"notes\": \"shop.md\",\n" +
			"\t\t\"allow\":[\"slack:*\"],\"sharedChats\":true, \"timeout\": \"30s\", \"maxSize\": 2097152}\n\t}\n}",
		"from an anchor": strings.Replace(plain, "shop:", "first: &base", 1) + "  shop:\n    <<: *base\n",
	} {
		all, err := load(t, content)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		c := all[len(all)-1]
		got := []any{c.Name, c.Kind, c.URL.String(), c.With("").Password, c.notes.last, c.Allow, c.SharedChats, c.Timeout, c.MaxBytes}
		want := []any{"shop", PostgreSQL, "postgres://db.internal/shop", "secret", "Active means paid.", []string{"slack:*"}, true, 30 * time.Second, int64(2 << 20)}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAMistakeIsNamedWithItsLineAndWithoutItsValue(t *testing.T) {
	const database, api = "connections:\n  shop:\n    url: postgres://db/shop\n    ", "connections:\n  shop:\n    url: https://api.test\n    "
	for content, want := range map[string]string{
		"":                            "line 1: it is empty",
		"shop:\n  url: postgres://db": `line 1: "shop" is not a known key`,
		"connections: [shop]":         "line 1: names and their values",
		"connections:\n  Shop DB: {url: 'mysql://db'}":                 "line 2: a connection's name",
		"connections:\n  packages: {url: 'mysql://db'}":                "line 2: the name packages is taken",
		"connections:\n  shop: {notes: shop.md}":                       `line 2: shop needs a "url"`,
		"connections:\n  shop:\n    url: oracle://me:hunter2@db":       `line 3: "url" takes a URL`,
		"connections:\n  shop:\n    url: mysql://me:hunter2/x@db":      `line 3: "url" takes a URL`,
		"connections:\n  shop:\n    url: mysql://me:12/hunter2@db":     `line 3: "url" takes a URL`,
		"connections:\n  shop:\n    url: mysql://me:hunter2%@db":       `line 3: "url" takes %25`,
		"connections:\n  shop:\n    url: https://${person}.test":       `line 3: "url" takes ${person} only`,
		"connections:\n  shop:\n    url: mysql://me:${NO_SUCH_ONE}@db": "line 3: the variable NO_SUCH_ONE is not set",
		"connections:\n  shop: &a\n    <<: *a":                         `line 3: "<<" is not a key`,
		database + "alow: [slack:U1]":                                  `line 4: "alow" is not a key`,
		database + "allow:":                                            `line 4: "allow" takes a list`,
		database + "writes: allow":                                     `line 4: "writes" is not a key`,
		database + "url: mysql://db":                                   `line 4: "url" is given twice`,
		database + "timeout: 30":                                       `line 4: "timeout" takes a duration`,
		database + "maxRows: 0":                                        `line 4: "maxRows" takes`,
		database + "sharedChats: hunter2":                              `line 4: "sharedChats" takes true or false`,
		database + "notes: none.md":                                    "line 4: cannot read the notes",
		database + "notes: latin.md":                                   "are not UTF-8",
		database + "notes: long.md":                                    "are over 32 kB",
		database + "\n---\nconnections:":                               "a second document",
		database + "allow: [a\n  b: c: d":                              "line ",
		api + "writes: sometimes":                                      `line 4: "writes" takes never, ask or allow`,
		api + "reads: [search]":                                        `line 4: "reads" takes`,
		api + `headers: {Key: "hunter2\nx"}`:                           `line 4: "Key" takes a name and a value`,
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestAPasswordArrivesAsItIsAndCountsAsASecret(t *testing.T) {
	const password = "p@ss/w#r?d:%41"
	t.Setenv("PASSWORD", password)
	t.Setenv("WHOLE", "postgres://me:p%40ss%2Fw%23r%3Fd%3A%2541@db:5433/shop")
	for address, given := range map[string]string{
		"postgres://me:${PASSWORD}@db:5433/shop": "", "${WHOLE}": "", "postgres://me:p@ss%2Fw%23r%3Fd:%2541@db:5433/shop": "",
		"postgres://${USER_NAME:-me}:${person}@db:5433/shop": password, "postgres://${person}@db:5433/shop": "me:" + password,
	} {
		c := one(t, "url: "+address)
		got := c.With(given)
		if got.User != "me" || got.Password != password || c.URL.String() != "postgres://db:5433/shop" || !slices.Contains(got.Secrets, password) || c.IsPersonal() != (given != "") {
			t.Errorf("%s: got %+v at %s", address, got, c.URL)
		}
	}
}

func TestBasicSignInTakesALoginOrATokenInAnyUsualForm(t *testing.T) {
	encode := func(login string) string { return base64.StdEncoding.EncodeToString([]byte(login)) }
	c := one(t, "url: https://git.test/acme\nheaders: {Authorization: \"Basic ${person}\"}")
	for given, login := range map[string]string{"ada:tok-12345": "ada:tok-12345", encode("ada:tok-12345"): "ada:tok-12345", "tok-12345": "x-access-token:tok-12345"} {
		got := c.With(given)
		if got.Headers.Get("Authorization") != "Basic "+encode(login) || !slices.Contains(got.Secrets, "tok-12345") || !slices.Contains(got.Secrets, encode(login)) {
			t.Errorf("%s: got %+v", given, got)
		}
	}
	if got := one(t, "url: https://ada:tok-12345@git.test").With("").Headers.Get("Authorization"); got != "Basic "+encode("ada:tok-12345") {
		t.Errorf("a login in the URL gave %q", got)
	}
}

func TestAKeyWrittenOutCountsAsASecretAndAPlainNameDoesNot(t *testing.T) {
	const key, uuid = "Xk29dLq8ZpWm41RtYv73NcBa", "3f2b8c1e-77aa-4c0d-9e51-0b6d2a9f4c18"
	for entry, want := range map[string]map[string]bool{
		"url: https://hooks.test/" + uuid + "/" + key:                                  {key: true, uuid: false},
		"url: https://sk_live_abcdef@api.test":                                         {"sk_live_abcdef": true},
		"url: https://" + key + ":X@api.test":                                          {key: true},
		"url: https://reporting:hunter2@api.test":                                      {"hunter2": true, "reporting": false},
		"url: https://api.test\nheaders: {X-Api-Key: opensesame, X-Shop: acme-europe}": {"opensesame": true, "acme-europe": false},
		"url: https://api.test\nheaders: {X-App: " + key + "}":                         {key: true},
	} {
		secrets := one(t, entry).With("").Secrets
		for value, isSecret := range want {
			if slices.Contains(secrets, value) != isSecret {
				t.Errorf("%s: the secrets are %q", entry, secrets)
			}
		}
	}
}

func TestAnSQLiteFileIsFoundBesideTheFile(t *testing.T) {
	if got := one(t, "url: sqlite:///srv/my%20shop.db").URL.Path; got != "/srv/my shop.db" {
		t.Errorf("got %q", got)
	}
	if c := one(t, "url: sqlite://data/shop.db\nnotes: shop.md"); c.URL.Path != filepath.Join(filepath.Dir(c.notes.path), "data/shop.db") {
		t.Errorf("got %q", c.URL.Path)
	}
}
