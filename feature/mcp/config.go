package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/http/httpguts"

	"deckhand/feature"
	"deckhand/feature/internal/configfile"
	"deckhand/feature/signin"
	"deckhand/internal/lazy"
)

const defaultTimeout = time.Minute

// Config is one server's entry in the file, with its variables expanded.
type Config struct {
	Name string
	feature.Audience

	description string
	trustAll    bool
	trusted     []string
	timeout     time.Duration

	command, folder string
	args            []string
	env             map[string]string

	url     *url.URL
	headers map[string]string
	// legacy is set for the transport that came before streamable HTTP.
	legacy bool

	// form is how a person signs in to it, if they can. Unless [Config.isPersonal], they do so only if it asks.
	form  signin.Form
	oauth oauthConfig

	secrets []string
}

// oauthConfig is an entry's "oauth", all of which may be left out.
type oauthConfig struct {
	isRequired             bool
	clientID, clientSecret string
	scopes                 []string
	issuer                 *url.URL
}

// isPersonal reports whether the file says that each person has their own sign-in.
func (c *Config) isPersonal() bool { return c.form == signin.Token || c.oauth.isRequired }

func (c *Config) trusts(tool string) bool { return c.trustAll || slices.Contains(c.trusted, tool) }

func (c *Config) needsApproval(tool *sdk.Tool) bool { return !readOnly(tool) && !c.trusts(tool.Name) }

// Load reads an mcpServers file. Its errors quote no value, since any may be a secret.
func Load(path string) (configs []Config, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	var file struct{ MCPServers, Servers map[string]entry }
	err = json.Unmarshal(content, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON, which allows no comments and no trailing commas", 1+bytes.Count(content[:syntax.Offset], []byte("\n")))
	}
	entries := file.MCPServers
	if entries == nil {
		entries = file.Servers // as VS Code has it
	}
	if err != nil || entries == nil {
		return nil, errors.New(`it must have the form {"mcpServers": {"NAME": {…}}}`)
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		r := reader{entry: entries[name], Config: Config{Name: name}}
		if r.read(folder) {
			configs = append(configs, r.Config)
		}
		err = errors.Join(err, r.problems)
	}
	return configs, err
}

type entry map[string]json.RawMessage

// reader turns an entry into a Config, and gathers all that is wrong with it.
type reader struct {
	Config
	entry    entry
	problems error
}

func (r *reader) require(ok bool, format string, values ...any) bool {
	if !ok {
		r.problems = errors.Join(r.problems, fmt.Errorf("server %q: %s", r.Name, fmt.Sprintf(format, values...)))
	}
	return ok
}

func (r *reader) take(key string, into any, takes string) {
	if value, ok := r.entry[key]; ok {
		r.require(json.Unmarshal(value, into) == nil, "%q takes %s", key, takes)
		delete(r.entry, key)
	}
}

// text takes a string that other clients know by several keys.
func (r *reader) text(keys ...string) (text string) {
	for _, key := range keys {
		r.take(key, &text, "a string")
	}
	return r.expand(text)
}

func (r *reader) table(key string) map[string]string {
	var raw entry
	r.take(key, &raw, "an object of names and strings")
	table := map[string]string{}
	for name, value := range raw {
		text := string(value) // a number or a boolean stands as written
		_ = json.Unmarshal(value, &text)
		r.require(!strings.ContainsAny(string(value[:1]), "{[n"), "%s in %q takes a string", name, key)
		if table[name] = r.expand(text); !strings.Contains(table[name], signin.Placeholder) {
			r.secrets = append(r.secrets, configfile.SecretsIn(name, table[name])...)
		}
	}
	return table
}

var serverName = lazy.Regexp(`^[\pL\pN][\pL\pN _.@/:()-]*$`)

func (r *reader) expand(text string) string {
	text, secrets, err := configfile.Expand(text, "person")
	r.require(err == nil, "%v", err)
	r.secrets = append(r.secrets, secrets...)
	return text
}

// foreignKeys mean something to other clients only, and ignoring them lets nothing more through.
var foreignKeys = []string{"autoApprove", "alwaysAllow", "name", "source", "icon", "gallery", "version", "dev"}

// read reports whether the server is enabled.
func (r *reader) read(folder string) bool {
	disabled, enabled := false, true
	r.take("disabled", &disabled, "true or false")
	r.take("enabled", &enabled, "true or false")
	if disabled || !enabled {
		return false
	}
	r.require(serverName().MatchString(r.Name) && len([]rune(r.Name)) <= 64, "a name takes up to 64 letters, digits, spaces and any of _.@/:()-")
	r.readTransport(folder)
	r.readSignIn()
	r.readPolicy()
	// A misspelt "allow" would open the server to everyone.
	for _, key := range slices.Sorted(maps.Keys(r.entry)) {
		r.require(slices.Contains(foreignKeys, key), "%q is not a known key; those are command, args, env, cwd, url, headers, type, oauth, "+
			"disabled, description, allow, sharedChats, trust and timeout", key)
	}
	return true
}

func (r *reader) readTransport(folder string) {
	kind, address := strings.ToLower(r.text("transport", "transportType", "type")), r.text("serverUrl", "httpUrl", "url")
	r.command, r.folder, r.env, r.headers = r.text("command"), r.text("cwd"), r.table("env"), r.table("headers")
	r.take("args", &r.args, "a list of strings")
	for i, arg := range r.args {
		r.args[i] = r.expand(arg)
	}
	r.secrets = slices.Concat(r.secrets, configfile.SecretsInArgs(r.args), configfile.SecretsWithin(address))
	elsewhere := slices.Concat([]string{address, r.command, r.folder}, r.args, slices.Collect(maps.Values(r.env)))
	r.require(!slices.ContainsFunc(elsewhere, hasPlaceholder), `%s can stand only in the "headers" of a server with a "url"`, signin.Placeholder)
	if !r.require((r.command == "") != (address == ""), `it needs either "command" or "url"`) {
		return
	}
	if address == "" {
		r.require(kind == "" || kind == "stdio", `with a command, "type" takes stdio`)
		if r.folder != "" {
			r.folder = within(folder, r.folder)
		}
		if strings.Contains(r.command, "/") {
			r.command = within(cmp.Or(r.folder, folder), r.command)
		}
		return
	}
	r.legacy = kind == "sse"
	r.require(slices.Contains([]string{"", "http", "streamable-http", "streamable_http", "streamablehttp", "sse"}, kind), `with a URL, "type" takes http or sse`)
	r.url, _ = url.Parse(address)
	r.require(r.url != nil && (r.url.Scheme == "http" || r.url.Scheme == "https") && r.url.Host != "", `"url" takes a URL that begins with http:// or https://`)
	for name, value := range r.headers {
		r.require(httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value), `"headers" has a name or a value that HTTP does not allow, such as one with a line break`)
	}
}

func hasPlaceholder(text string) bool { return strings.Contains(text, signin.Placeholder) }

func (r *reader) readSignIn() {
	raw, isGiven := r.entry["oauth"]
	delete(r.entry, "oauth")
	var isSignedIn bool
	for name, value := range r.headers {
		if isSignedIn = isSignedIn || strings.EqualFold(name, "Authorization"); hasPlaceholder(value) && r.url != nil {
			r.form = signin.Token
		}
	}
	canOAuth := r.url != nil && r.form == "" && !isSignedIn
	if string(raw) == "false" || !r.require(canOAuth || !isGiven, `"oauth" needs a "url", and no Authorization or %s among the "headers"`, signin.Placeholder) || !canOAuth {
		return
	}
	if r.form, r.oauth.isRequired = signin.Browser, isGiven; !isGiven || string(raw) == "true" {
		return
	}
	var given struct {
		ClientID, ClientSecret, Issuer string
		Scopes                         []string
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	r.require(decoder.Decode(&given) == nil, `"oauth" takes true, false, or an object with any of clientId, clientSecret, issuer and scopes, which is a list`)
	r.oauth.clientID, r.oauth.clientSecret, r.oauth.scopes = r.expand(given.ClientID), r.expand(given.ClientSecret), given.Scopes
	r.secrets = append(r.secrets, r.oauth.clientSecret)
	r.require(r.oauth.clientID != "" || r.oauth.clientSecret == "", `"clientSecret" needs a "clientId"`)
	if given.Issuer != "" {
		issuer, err := url.Parse(r.expand(given.Issuer))
		r.oauth.issuer = issuer
		r.require(err == nil && issuer.Host != "" && (issuer.Scheme == "https" || issuer.Scheme == "http"), `"issuer" takes a URL that begins with https://`)
	}
}

func (r *reader) readPolicy() {
	r.take("description", &r.description, "a string")
	r.take("allow", &r.Allow, `a list of people, such as ["slack:U0123ABC", "telegram:*"]`)
	r.take("sharedChats", &r.SharedChats, "true or false")
	if json.Unmarshal(r.entry["trust"], &r.trustAll) == nil {
		delete(r.entry, "trust")
	}
	r.take("trust", &r.trusted, "true, or a list of tools' names")

	var timeout any = defaultTimeout.String()
	r.take("timeout", &timeout, "a duration")
	text, _ := timeout.(string)
	if n, ok := timeout.(float64); ok { // some clients count seconds, and some milliseconds
		if text = strconv.FormatFloat(n, 'f', -1, 64) + "s"; n > 3600 {
			text = strings.TrimSuffix(text, "s") + "ms"
		}
	}
	r.timeout, _ = time.ParseDuration(text)
	r.require(r.timeout > 0, `"timeout" takes a duration such as "30s" or "5m"`)
}

func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// Secrets returns the values in the servers' entries that must show nowhere.
func Secrets(configs []Config) (secrets []string) {
	for _, config := range configs {
		secrets = append(secrets, config.secrets...)
	}
	return secrets
}
