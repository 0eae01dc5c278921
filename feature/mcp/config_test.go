package mcp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deckhand/feature/internal/verbatim"
	"deckhand/internal/redact"
)

func load(t *testing.T, content string) ([]Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func loadOne(t *testing.T, entry string) []Config {
	t.Helper()
	configs, err := load(t, `{"mcpServers": {"one": `+entry+`}}`)
	if err != nil {
		t.Fatal(err)
	}
	return configs
}

func TestABadFileNamesTheCauseAndNoValue(t *testing.T) {
	for entry, want := range map[string]string{
		"{\n\"command\": hunter2}": `line 2 is not JSON`,
		`"hunter2"`:                `must have the form`,
		`{}`:                       `server "one": it needs either`,
		`{"command": "a", "url": "http://a.test/hunter2"}`:               `it needs either`,
		`{"command": "a", "args": "hunter2"}`:                            `"args" takes a list of strings`,
		`{"command": "a", "env": {"A": ["hunter2"]}}`:                    `A in "env" takes a string`,
		`{"command": "a", "env": {"A": "hunter2${NOT_SET_AT_ALL}"}}`:     `NOT_SET_AT_ALL is not set`,
		`{"command": "a", "timeout": "soon"}`:                            `"timeout" takes`,
		`{"command": "a", "trust": "all"}`:                               `"trust" takes`,
		`{"command": "a", "allow": "slack:*"}`:                           `"allow" takes a list`,
		`{"command": "a", "env": {"A": "${person}"}}`:                    `can stand only in the "headers"`,
		`{"command": "a", "oauth": true}`:                                `"oauth" needs a "url"`,
		`{"url": "http://a.test", "oauth": {"secret": "hunter2"}}`:       `"oauth" takes true, false`,
		`{"url": "http://a.test", "oauth": {"clientSecret": "hunter2"}}`: `needs a "clientId"`,
		`{"command": "a", "disabledTools": []}`:                          `"disabledTools" is not a known key`,
		`{"url": "a.test/%hunter2"}`:                                     `"url" takes`,
		`{"url": "http://a.test", "type": "ws"}`:                         `"type" takes`,
		`{"url": "http://a.test", "headers": {"A": "hunter2\n"}}`:        `"headers" has`,
	} {
		_, err := load(t, `{"mcpServers": {"one": `+entry+`}}`)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}

func TestOtherClientsFilesAreRead(t *testing.T) {
	t.Setenv("WHO", "ada")
	configs, err := load(t, "\uFEFF"+`{"globalShortcut": "", "servers": {
		"a b": {"type": "stdio", "command": "./run", "cwd": "/srv", "args": ["${WHO}", "${env:WHO}", "${NOT_SET_AT_ALL:-x}", "$WHO"], "env": {"PORT": 80}, "timeout": 30, "autoApprove": ["x"]},
		"c": {"serverUrl": "https://c.test/mcp", "timeout": 30000, "allow": []},
		"d": {"disabled": true}}}`)
	if err != nil || len(configs) != 2 {
		t.Fatal(len(configs), err)
	}
	a, c := configs[0], configs[1]
	if a.command != "/srv/run" || strings.Join(a.args, " ") != "ada ada x $WHO" || a.env["PORT"] != "80" || a.timeout != 30*time.Second || a.trusts("x") {
		t.Errorf("got %+v", a)
	}
	if c.url.Host != "c.test" || c.timeout != 30*time.Second || c.Allow == nil {
		t.Errorf("got %+v", c)
	}
}

func TestSecretsAreHiddenAndSettingsAreNot(t *testing.T) {
	configs, err := load(t, `{"mcpServers": {
		"a": {"command": "a", "args": ["--api-key", "first", "--token=second", "-e", "DB_PASSWORD=third", "postgres://app:fourth@db.test/shop", "/srv/files"],
			"env": {"JIRA_URL": "https://jira.test", "JIRA_USERNAME": "ada@team.test", "MAX_TOKENS": 4096, "ODD": "fifth value", "PASS": "six\"th&"}},
		"b": {"url": "https://b.test/s/0123456789abcdefghij/mcp?key=seventh", "headers": {"Authorization": "Bearer eighth", "Accept": "application/json"}}}}`)
	if err != nil {
		t.Fatal(err)
	}
	redactor := redact.New(Secrets(configs))
	for _, secret := range []string{"first", "second", "third", "fourth", "fifth value", `six"th&`, `six\"th&`, "six%22th%26", "0123456789abcdefghij", "seventh", "eighth"} {
		if got := redactor.Replace(secret); got != "[secret]" {
			t.Errorf("%s shows as %s", secret, got)
		}
	}
	const plain = "https://jira.test/browse/1 ada@team.test 4096 /srv/files/a application/json db.test"
	if got := redactor.Replace(plain); got != plain {
		t.Errorf("got %s", got)
	}
}

func TestArgumentsAreCheckedByAnySchemaThatCanBeUsed(t *testing.T) {
	const tree = `{"$defs": {"n": {"properties": {"a": {"anyOf": [{"type": "integer"}, {"type": "object", "$ref": "#/$defs/n"}]}}}}, "$ref": "#/$defs/n"}`
	for _, c := range []struct {
		schema, arguments string
		fits              bool
	}{
		{`{"required": ["a"]}`, ``, false},
		{`{}`, `[1]`, false},
		{`{}`, `{} {}`, false},
		{`{"$schema": "http://json-schema.org/draft-07/schema", "properties": {"a": {"type": "integer"}}}`, `{"a": 1.5}`, false},
		{tree, `{"a": {"a": 1}}`, true},
		{tree, `{"a": {"a": "1"}}`, false},
		{`{"$ref": "#"}`, `{}`, true},
		{`{"properties": {"a": {"allOf": [{"$ref": "#/properties/a"}]}}}`, `{"a": 1}`, true},
		{`{"$ref": "other.json"}`, `{}`, true},
		{`{"properties": {"a": {"pattern": "(?!x)"}}}`, `{"a": "y"}`, true},
	} {
		var schema any
		_ = json.Unmarshal([]byte(c.schema), &schema)
		arguments, err := parseArguments(jsonText(c.arguments))
		if err == nil {
			err = conform(arguments, schema)
		}
		if (err == nil) != c.fits {
			t.Errorf("%s against %s: %v", c.arguments, c.schema, err)
		}
	}
}

func FuzzWhatIsShownMeansWhatIsSent(f *testing.F) {
	for _, seed := range []string{"```", "\\``", "a\u202eb\u200b\U000e0041\ufe0f\u3164", "\x1b[2J\u0085\r", "价格 <b>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sent := encode(text, "")
		shown := verbatim.Visible(sent)
		var meant, read string
		_ = json.Unmarshal([]byte(sent), &meant)
		if err := json.Unmarshal([]byte(shown), &read); err != nil || read != meant || strings.Contains(shown, "``") || strings.ContainsAny(shown, "\n\x1b\u202e\u200b\U000e0041\ufe0f\u3164") {
			t.Errorf("%q shows as %s (%v)", text, shown, err)
		}
	})
}
