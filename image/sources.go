package image

import (
	"io/fs"
	"strings"
)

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
