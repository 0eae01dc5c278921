package connection

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/net/http/httpguts"

	"deckhand/feature/internal/configfile"
	"deckhand/internal/lazy"
	"deckhand/internal/setting"
	"deckhand/sandbox"
	"deckhand/sandbox/mirror"
)

const (
	defaultTimeout  = 5 * time.Minute
	defaultMaxRows  = 5_000_000
	defaultMaxBytes = 1 << 30
)

var (
	kinds = map[string]Kind{
		"postgres": PostgreSQL, "postgresql": PostgreSQL, "mysql": MySQL, "mariadb": MySQL, "clickhouse": ClickHouse, "sqlite": SQLite, "http": API, "https": API,
	}
	commonKeys   = []string{"url", "description", "notes", "allow", "sharedChats", "timeout"}
	databaseKeys = []string{"maxRows", "maxSize"}
	apiKeys      = []string{"headers", "writes", "reads"}

	// A name is also part of a host's.
	validName = lazy.Regexp(`^[a-z0-9][a-z0-9_-]{0,39}$`)
	// withLogin splits a URL as it is written, since a variable in its password may hold any character.
	withLogin = lazy.Regexp(`^(\w+://)((?:\$\{[^}]*\}|[^:/?#])*)(?::((?:\$\{[^}]*\}|[^/?#])*))?@(.*)$`)
	reference = lazy.Regexp(`\$\{[^}]*\}|[^$]+|\$`)
)

// file is the setting that names the operator's file.
type file struct{ connections []*Connection }

func (f *file) UnmarshalText(path []byte) (err error) {
	if f.connections, err = Load(string(path)); err != nil {
		return fmt.Errorf("takes a file of connections, and %s will not do: %w", path, err)
	}
	return nil
}

// Secrets implements [setting.SecretHolder].
func (f *file) Secrets() (secrets []string) {
	for _, c := range f.connections {
		if secrets = append(secrets, c.secrets...); !c.IsPersonal() {
			secrets = append(secrets, c.With("").Secrets...)
		}
	}
	return secrets
}

// Load reads a file of connections, and reports every mistake with its line. It quotes no value, since any may be a secret.
func Load(path string) (connections []*Connection, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New(`line 1: it is empty, and must begin with "connections:"`)
	} else if err != nil {
		return nil, fmt.Errorf("%s; a value with ${…} needs quotes inside { } or [ ]", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	r := &reader{folder: folder}
	if decoder.Decode(&second) == nil && second.Content[0].Tag != "!!null" {
		r.fail(&second, "a second document begins here; put all the connections in one")
	}
	var all *yaml.Node
	for _, f := range r.fields(document.Content[0]) {
		if f.key.Value == "connections" {
			all = f.value
		} else {
			r.fail(f.key, `%q is not a known key; each connection goes under "connections"`, f.key.Value)
		}
	}
	if all != nil && all.Tag != "!!null" {
		for _, f := range r.fields(all) {
			connections = append(connections, r.connection(f.key, f.value))
		}
	}
	return connections, r.problems
}

// reader gathers all that is wrong with a file.
type reader struct {
	folder   string
	problems error
}

func (r *reader) fail(at *yaml.Node, format string, values ...any) {
	r.problems = errors.Join(r.problems, fmt.Errorf("line %d: %s", at.Line, fmt.Sprintf(format, values...)))
}

type field struct{ key, value *yaml.Node }

// fields returns a mapping's, in order, with those that it merges from an anchor last.
func (r *reader) fields(node *yaml.Node) (fields []field) {
	if node = cmp.Or(node.Alias, node); node.Kind != yaml.MappingNode {
		r.fail(node, "names and their values should stand here, as in \"name: value\"")
		return nil
	}
	has := func(key *yaml.Node) bool {
		return slices.ContainsFunc(fields, func(f field) bool { return f.key.Value == key.Value })
	}
	var merged []field
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Tag == "!!merge" && value.Alias != nil && value.Alias.Line < node.Line && !contains(value.Alias, node):
			merged = append(merged, r.fields(value)...)
		case has(key):
			r.fail(key, "%q is given twice", key.Value)
		default:
			fields = append(fields, field{key, value})
		}
	}
	return append(fields, slices.DeleteFunc(merged, func(f field) bool { return has(f.key) })...)
}

func contains(outer, inner *yaml.Node) bool {
	return outer == inner || slices.ContainsFunc(outer.Content, func(child *yaml.Node) bool { return contains(child, inner) })
}

// decode refuses a key with no value, since an empty "allow" would otherwise read as everyone.
func (r *reader) decode(f field, into any, takes string) bool {
	ok := cmp.Or(f.value.Alias, f.value).Tag != "!!null" && f.value.Decode(into) == nil
	return r.require(ok, f, takes)
}

func (r *reader) require(ok bool, f field, takes string) bool {
	if !ok {
		r.fail(f.key, "%q takes %s", f.key.Value, takes)
	}
	return ok
}

func (r *reader) expand(c *Connection, f field, text string) string {
	text, secrets, err := configfile.Expand(text, "person")
	if c.secrets = append(c.secrets, secrets...); err != nil {
		r.fail(f.key, "%v", err)
	}
	return text
}

func (r *reader) connection(name, entry *yaml.Node) *Connection {
	c := &Connection{Name: name.Value, line: name.Line, Timeout: defaultTimeout, MaxRows: defaultMaxRows, MaxBytes: defaultMaxBytes, Writes: WritesAsk}
	if !validName().MatchString(c.Name) {
		r.fail(name, "a connection's name takes up to 40 small letters, digits, - and _")
	} else if c.Name+sandbox.ServiceDomain == mirror.Host {
		r.fail(name, "the name %s is taken by the mirror of pip and npm", c.Name)
	}
	fields := r.fields(entry)
	if i := slices.IndexFunc(fields, func(f field) bool { return f.key.Value == "url" }); i >= 0 {
		r.address(c, fields[i])
	} else {
		r.fail(name, `%s needs a "url"`, c.Name)
	}
	known := slices.Concat(commonKeys, databaseKeys, apiKeys)
	if c.Kind == API {
		known = slices.Concat(commonKeys, apiKeys)
	} else if c.Kind != "" {
		known = slices.Concat(commonKeys, databaseKeys)
	}
	for _, f := range fields {
		if slices.Contains(known, f.key.Value) {
			r.set(c, f)
		} else { // a misspelt "allow" would open it to everyone
			r.fail(f.key, "%q is not a key that %s can have; those are %s", f.key.Value, c.Name, strings.Join(known, ", "))
		}
	}
	return c
}

func (r *reader) set(c *Connection, f field) {
	switch f.key.Value {
	case "description":
		r.decode(f, &c.Description, "a text")
	case "notes":
		var path string
		if r.decode(f, &path, "the path of a file") {
			c.notes = &notes{path: r.within(r.expand(c, f, path))}
			if _, err := c.notes.read(); err != nil {
				r.fail(f.key, "%v", err)
			}
		}
	case "allow":
		r.decode(f, &c.Allow, `a list of people, such as ["slack:U0123ABC", "telegram:*"]`)
	case "sharedChats":
		r.decode(f, &c.SharedChats, "true or false")
	case "timeout":
		const takes = "a duration, such as 30s or 5m"
		_ = r.decode(f, &c.Timeout, takes) && r.require(c.Timeout > 0, f, takes)
	case "maxRows":
		const takes = "a number above 0"
		_ = r.decode(f, &c.MaxRows, takes) && r.require(c.MaxRows > 0, f, takes)
	case "maxSize":
		const takes = "a size, such as 500MB"
		_ = r.decode(f, (*setting.Size)(&c.MaxBytes), takes) && r.require(c.MaxBytes > 0, f, takes)
	case "writes":
		const takes = "never, ask or allow"
		_ = r.decode(f, &c.Writes, takes) && r.require(slices.Contains([]Writes{WritesNever, WritesAsk, WritesAllow}, c.Writes), f, takes)
	case "reads":
		const takes = "a list of paths, such as [/search]"
		_ = r.decode(f, &c.Reads, takes) && r.require(!slices.ContainsFunc(c.Reads, func(path string) bool { return !strings.HasPrefix(path, "/") }), f, takes)
	case "headers":
		c.signIn.headers = map[string]string{}
		for _, header := range r.fields(f.value) {
			r.header(c, header)
		}
	}
}

func (r *reader) header(c *Connection, f field) {
	var written string
	if !r.decode(f, &written, "a text") {
		return
	}
	name, value := f.key.Value, r.expand(c, f, written)
	r.require(httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value), f, "a name and a value that HTTP allows, with no line break")
	switch c.signIn.headers[name] = value; {
	case strings.Contains(value, personal):
	case value == written:
		c.secrets = append(c.secrets, configfile.SecretsInLiteral(name, value)...)
	default:
		c.secrets = append(c.secrets, configfile.SecretsIn(name, value)...)
	}
}

func (r *reader) address(c *Connection, f field) {
	const takes = "a URL that begins with postgres://, mysql://, clickhouse://, sqlite://, https:// or http://, with any of /?# in its password written as %2F, %3F and %23"
	var written string
	if !r.decode(f, &written, takes) {
		return
	}
	if parts := withLogin().FindStringSubmatch(written); parts != nil {
		c.signIn.user, c.signIn.password, written = r.login(c, f, parts[2]), r.login(c, f, parts[3]), parts[1]+parts[4]
	}
	written, secrets, err := configfile.Expand(written, "person")
	if c.secrets = append(c.secrets, secrets...); err != nil {
		r.fail(f.key, "%v", err)
		return
	}
	address, err := url.Parse(written)
	if !r.require(!strings.Contains(written, personal), f, personal+" only as its login or its password") || !r.require(err == nil && isWhole(address), f, takes) {
		return
	}
	if address.User != nil { // the whole URL was in one variable
		c.signIn.user = address.User.Username()
		c.signIn.password, _ = address.User.Password()
	}
	if !strings.Contains(c.signIn.password, personal) {
		c.secrets = append(c.secrets, c.signIn.password)
	}
	for name, values := range address.Query() {
		c.secrets = append(c.secrets, configfile.SecretsIn(name, values[0])...)
	}
	if c.Kind, c.URL, address.User = kinds[address.Scheme], address, nil; c.Kind == SQLite {
		address.Host, address.Path, address.Opaque = "", r.within(address.Host+address.Path+address.Opaque), ""
	} else if c.Kind == API {
		c.secrets = append(c.secrets, configfile.TokensInPath(address.Path)...)
	}
}

// isWhole is false for an unknown scheme, and where a slash or a # in a password has pushed part of that into the path.
func isWhole(address *url.URL) bool {
	switch kinds[address.Scheme] {
	case "":
		return false
	case API:
		return address.Fragment == "" && address.Host != ""
	case SQLite:
		return address.Fragment == ""
	}
	return address.Fragment == "" && !strings.Contains(address.Path, "@")
}

// login reads a URL's user or password. What is written there is percent-encoded, and what a variable holds is not.
func (r *reader) login(c *Connection, f field, written string) string {
	return reference().ReplaceAllStringFunc(written, func(part string) string {
		if strings.HasPrefix(part, "${") {
			return r.expand(c, f, part)
		}
		decoded, err := url.PathUnescape(part)
		r.require(err == nil, f, "%25 for a % in its password")
		return decoded
	})
}

func (r *reader) within(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.folder, path)
}
