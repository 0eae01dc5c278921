package mirror

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"deckhand/internal/lazy"
)

// npm speaks the registry's abbreviated metadata, which is all that installing needs.
var npm = format{
	tool: "npm", setting: "DECKHAND_NPM_REGISTRY", known: "ms",
	accept: "application/vnd.npm.install-v1+json, application/json;q=0.8", contentType: "application/json",
	parse: parseNpm, indexPath: func(name string) string { return strings.Replace(name, "/", "%2f", 1) }, rewrite: rewriteNpm,
}

// Old packages have capitals, and a scoped name may begin with an underscore or a dash.
var npmPath = lazy.Regexp(`^(@[\w-][\w.-]*/[\w-][\w.-]*|[A-Za-z0-9][\w.-]*)(?:/-/([^/]+))?$`)

func parseNpm(path string) (name, file string, ok bool) {
	parts := npmPath().FindStringSubmatch(path)
	if parts == nil {
		return "", "", false
	}
	return parts[1], parts[2], true
}

// npmFields are those kept of each version, since not every registry abbreviates.
var npmFields = strings.Fields(`name version deprecated dist bin directories engines os cpu libc license funding
	dependencies optionalDependencies peerDependencies peerDependenciesMeta acceptDependencies bundleDependencies bundledDependencies
	scripts hasInstallScript _hasShrinkwrap`)

func rewriteNpm(to *indexWriter, from io.Reader, name string, base *url.URL) error {
	reader := newObjectReader(from)
	tags, separator := json.RawMessage("{}"), ""
	if err := to.write(`{"name":"` + name + `","versions":{`); err != nil {
		return err
	}
	copyVersion := func(number string) error {
		var version map[string]json.RawMessage
		if err := reader.Decode(&version); err != nil {
			return err
		}
		file := path.Base(name) + "-" + number + ".tgz" // as on the public registry, which lock files from elsewhere name
		address, ok := abbreviate(version, NpmRegistry+name+"/-/"+url.PathEscape(file), base)
		if !ok {
			return nil
		}
		to.list(file, address)
		member, err := json.Marshal(map[string]any{number: version})
		if err == nil {
			err, separator = to.write(separator+string(member[1:len(member)-1])), ","
		}
		return err
	}
	if err := reader.eachMember(func(key string) error {
		switch key {
		case "versions":
			return reader.eachMember(copyVersion)
		case "dist-tags":
			return reader.Decode(&tags)
		}
		return reader.Decode(new(json.RawMessage))
	}); err != nil {
		return err
	}
	return to.write(`},"dist-tags":` + string(tags) + "}")
}

// abbreviate gives a version's tarball a new address, and returns the old one if it had one.
func abbreviate(version map[string]json.RawMessage, tarball string, base *url.URL) (upstream string, ok bool) {
	maps.DeleteFunc(version, func(field string, _ json.RawMessage) bool { return !slices.Contains(npmFields, field) })
	var dist struct {
		Tarball   string `json:"tarball"`
		Integrity string `json:"integrity,omitempty"`
		Shasum    string `json:"shasum,omitempty"`
	}
	if json.Unmarshal(version["dist"], &dist) != nil || dist.Tarball == "" {
		return "", false
	}
	address, err := base.Parse(dist.Tarball)
	if err != nil {
		return "", false
	}
	dist.Tarball = tarball
	version["dist"], err = json.Marshal(dist)
	return address.String(), err == nil
}

// objectReader holds one member of a JSON object in memory at a time.
type objectReader struct {
	*json.Decoder
	room *io.LimitedReader
}

func newObjectReader(from io.Reader) objectReader {
	room := &io.LimitedReader{R: from, N: maxEntryBytes}
	return objectReader{json.NewDecoder(room), room}
}

// eachMember calls a function that must read the member's value.
func (r objectReader) eachMember(read func(key string) error) error {
	if opening, err := r.Token(); opening != json.Delim('{') {
		return errors.Join(errors.New("it is not a JSON object"), err)
	}
	for r.More() {
		r.room.N = maxEntryBytes
		key, err := r.Token()
		if err == nil {
			err = read(fmt.Sprint(key))
		}
		if err != nil {
			return err
		}
	}
	_, err := r.Token()
	return err
}
