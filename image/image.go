// Package image holds the sources of the sandbox image, and names and packs them.
package image

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// The patterns leave out __pycache__, which would make the tag depend on the checkout.
//
//go:embed files/Dockerfile files/requirements.txt files/etc files/skills
//go:embed files/python/deckhand/*.py files/python/deckhand/*/*.py
var sources embed.FS

// DefaultBase is the image that the sandbox is built on unless another is set.
const DefaultBase = "debian:trixie-slim"

// Recipe says how to build the image.
type Recipe struct {
	Base string
	// Packages are more Debian packages to install. Each must pass [IsPackageName].
	Packages []string
	// ExtraCA holds more certificate authorities to trust, as PEM. Like Network,
	// it says how to reach the packages, not which, and is no part of the tag.
	ExtraCA []byte
	// Network holds proxy and mirror settings, as build arguments.
	Network map[string]string
}

// Tag names the image by what goes into it.
func (r Recipe) Tag() string { return tag(sources, r.Base+" "+r.packages()) }

// Debian's rule, less a final hyphen, which would tell apt to remove the package.
var packageName = regexp.MustCompile(`^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$`)

// IsPackageName reports whether a Debian package could have the name.
func IsPackageName(name string) bool { return packageName.MatchString(name) }

func (r Recipe) packages() string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(r.Packages))), " ")
}

func tag(files fs.FS, choices string) string {
	sum := sha256.New()
	sum.Write([]byte(choices))
	walk(files, func(name string, content []byte) {
		_, _ = fmt.Fprintf(sum, "\x00%s\x00%d\x00%s", name, len(content), content)
	})
	return fmt.Sprintf("deckhand-sandbox:%x", sum.Sum(nil)[:6])
}

// Arguments returns the build arguments.
func (r Recipe) Arguments() map[string]*string {
	arguments := map[string]*string{"BASE_IMAGE": &r.Base, "PACKAGES": new(r.packages())}
	for name, value := range r.Network {
		arguments[name] = &value
	}
	return arguments
}

// Context returns the build context as a tar archive.
func (r Recipe) Context() (*bytes.Buffer, error) {
	var archive bytes.Buffer
	var failures []error
	w := tar.NewWriter(&archive)
	add := func(name string, content []byte) {
		failures = append(failures, w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}))
		_, err := w.Write(content)
		failures = append(failures, err)
	}
	walk(sources, add)
	add("extra-ca.crt", r.ExtraCA)
	return &archive, errors.Join(append(failures, w.Close())...)
}

func walk(files fs.FS, visit func(name string, content []byte)) {
	err := fs.WalkDir(files, "files", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		visit(strings.TrimPrefix(path, "files/"), content)
		return err
	})
	if err != nil {
		panic(err) // embedded files can always be read
	}
}

// Python is the version that the pins were resolved for.
const Python = "3.13"

// Pins returns the image's Python libraries, each as name==version.
func Pins() []string {
	pins, err := sources.ReadFile("files/requirements.txt")
	if err != nil {
		panic(err) // embedded files can always be read
	}
	return strings.Fields(string(pins))
}

// Skills returns the folders of the built-in how-to notes.
func Skills() fs.FS {
	skills, _ := fs.Sub(sources, "files/skills") // it fails only for a malformed name
	return skills
}

// Portable visits the files of /opt/deckhand that also work outside the image:
// the deckhand package and the skills. Names are relative to that folder.
func Portable(visit func(name string, content []byte)) {
	walk(sources, func(name string, content []byte) {
		if strings.HasPrefix(name, "python/") || strings.HasPrefix(name, "skills/") {
			visit(name, content)
		}
	})
}
