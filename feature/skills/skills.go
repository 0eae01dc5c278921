// Package skills reads folders of know-how in the Agent Skills format. A prompt
// gets their names and descriptions, and an agent reads the rest when it needs to.
package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"deckhand/image"
	"deckhand/internal/trim"
	"deckhand/sandbox"
)

const (
	manifest = "SKILL.md"
	// The image's are in builtInDir. The operator's are laid in ownDir whenever a container starts.
	builtInDir, ownDir = "/opt/deckhand/skills", sandbox.SuppliesRoot + "/skills"
	// Past listBudget characters in all, the longest descriptions are cut.
	maxDescription, listBudget = 1024, 8000
)

type skill struct{ dir, description string }

// Set is the built-in skills and the operator's, by name.
type Set struct {
	skills map[string]skill
	// Archive holds the operator's, for [sandbox.Config]. It is nil if there are none.
	Archive []byte
}

// Load reads the skills in the folders of dir, which may be empty. One with a built-in's name takes its place.
func Load(dir string) (*Set, error) {
	s := &Set{skills: map[string]skill{}}
	builtIn := image.Skills()
	folders, err := fs.ReadDir(builtIn, ".")
	for _, folder := range folders {
		files, subErr := fs.Sub(builtIn, folder.Name())
		err = errors.Join(err, subErr, s.add(builtInDir, folder.Name(), files))
	}
	if dir != "" && err == nil {
		err = s.addOwn(dir)
	}
	return s, err
}

var (
	frontMatter = regexp.MustCompile(`(?s)^\x{FEFF}?---[ \t]*\r?\n(.*?\n)---[ \t]*(?:\r?\n|$)`)
	// Many a description has an unquoted colon, which YAML forbids and other agents forgive.
	looseDescription = regexp.MustCompile(`(?m)^description:[ \t]*([^"'|>\s].*?)\s*$`)
)

// add takes the folder's name for the skill's, as the format requires them to be the same.
func (s *Set) add(dir, name string, files fs.FS) error {
	content, err := fs.ReadFile(files, manifest)
	if err != nil {
		return err
	}
	header := frontMatter.FindSubmatch(content)
	if header == nil || !utf8.Valid(content) {
		return errors.New(manifest + " must be UTF-8, and begin with its name and description between two lines of ---")
	}
	var fields struct{ Description string }
	if err := yaml.Unmarshal(header[1], &fields); err != nil {
		loose := looseDescription.FindSubmatch(header[1])
		if loose == nil {
			return fmt.Errorf("the header of %s cannot be read: %w", manifest, err)
		}
		fields.Description = string(loose[1])
	}
	description := trim.OneLine(fields.Description)
	switch {
	case !isName(name):
		return errors.New("a skill's folder takes a name of up to 64 letters, digits and hyphens")
	case description == "" || utf8.RuneCountInString(description) > maxDescription:
		return fmt.Errorf("%s needs a description, of at most %d characters, that says when to use it", manifest, maxDescription)
	}
	s.skills[name] = skill{dir, description}
	return nil
}

// isName is no pattern, since one with Unicode classes would cost every start 100 KB.
func isName(name string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsNumber(r) && (i == 0 || !strings.ContainsRune("_.-", r)) {
			return false
		}
	}
	return utf8.RuneCountInString(name) <= 64
}

// Prompt lists the skills for a model.
func (s *Set) Prompt() string {
	names, each := slices.Sorted(maps.Keys(s.skills)), s.share()
	text := "Skills are how-to notes, some with scripts beside them. Read the right one before you make or edit anything but a plain chart."
	for _, dir := range []string{builtInDir, ownDir} {
		heading := fmt.Sprintf("\nIn %s/NAME/%s:", dir, manifest)
		for _, name := range names {
			if skill := s.skills[name]; skill.dir == dir {
				text, heading = text+heading+fmt.Sprintf("\n- %s: %.*s", name, each, skill.description), ""
			}
		}
	}
	return text
}

// share is the longest that a description may be for all to fit the budget.
func (s *Set) share() int {
	const least = 80
	skills := slices.SortedFunc(maps.Values(s.skills), func(a, b skill) int {
		return cmp.Compare(utf8.RuneCountInString(a.description), utf8.RuneCountInString(b.description))
	})
	left := listBudget
	for i, skill := range skills {
		length, share := utf8.RuneCountInString(skill.description), left/(len(skills)-i)
		if length > share {
			return max(share, least)
		}
		left -= length
	}
	return maxDescription
}
