package skills

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/bot/command"
	"deckhand/bot/markup"
	"deckhand/feature/sharing"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// Copies of what people have saved are kept in the workspace, and not in the container, so that they are written only when they change.
const savedDir, templatesDir = sandbox.Workspace + "/.skills", sandbox.Workspace + "/.templates"

// A saved skill's Text is its description. A template's Name is the one under which the writers look for it, and its Text the name that it came with.
var (
	savedSkill = sharing.Kind{
		Name: "skill", Most: 20, DeleteCommand: deleteCommand,
		Show: func(skill sharing.Item) say.Text {
			return theSkill.With(markup.Escape(skill.Name), markup.Escape(skill.Text))
		},
	}
	savedTemplate = sharing.Kind{
		Name: "template", Most: len(templateUses), DeleteCommand: deleteCommand,
		Show: func(template sharing.Item) say.Text {
			return theTemplate.With(markup.Escape(template.Text), templateUses[template.Name])
		},
	}
)

func deleteCommand(item sharing.Item) string {
	return fmt.Sprintf("skills delete %s %s", markup.Escape(item.Name), item.Place.Scope)
}

// savedAt returns the skills and templates that are kept for a seat, the narrowest place's first.
func (s *Plugin) savedAt(tx *store.Tx, seat store.Seat) ([]sharing.Item, error) {
	return s.Library.At(tx, seat, savedSkill.Name, savedTemplate.Name)
}

// pathOf is where a skill's folder, or a template, is in a sandbox.
func pathOf(item sharing.Item) string {
	if item.Kind == savedTemplate.Name {
		return path.Join(templatesDir, item.Name)
	}
	return path.Join(savedDir, string(item.Place.Scope), item.Name)
}

// inEffect leaves out a template where a narrower place has one of its own.
func inEffect(saved []sharing.Item) (items []sharing.Item) {
	for _, item := range saved {
		if !slices.ContainsFunc(items, func(narrower sharing.Item) bool { return pathOf(narrower) == pathOf(item) }) {
			items = append(items, item)
		}
	}
	return items
}

// Notices lists the saved skills and templates, which the prompt cannot, since they differ by person and chat.
func (s *Plugin) Notices() []agent.Notice {
	return []agent.Notice{sharing.Notice("saved_skills", "All the saved skills and templates have been deleted.", s.listSaved)}
}

func (s *Plugin) listSaved(tx *store.Tx, seat store.Seat) (string, error) {
	saved, err := s.savedAt(tx, seat)
	if len(saved) == 0 {
		return "", err
	}
	text := "These are all the saved skills and templates, in place of any earlier list. When a skill fits the task, read its " + manifest +
		" first, even if you have before, and run its scripts from your own folder. Changes to these copies are lost: to change one, edit a copy elsewhere and save that."
	for _, item := range inEffect(saved) {
		about := item.Text
		if item.Kind == savedTemplate.Name {
			about = fmt.Sprintf("the template %q, which %s uses by itself", item.Text, templateWriters[item.Name])
		}
		// With the time, a change to its files alone is news too.
		text += history.WithoutImpostors(fmt.Sprintf("\n- %s (%s, saved %s): %s", pathOf(item), item.Origin(), item.At.UTC().Format("2006-01-02 15:04:05 MST"), about))
	}
	return text, err
}

// named returns the items that someone may mean by a name, and by a scope if they give one.
func named(saved []sharing.Item, name, scope string) []sharing.Item {
	return slices.DeleteFunc(slices.Clone(saved), func(item sharing.Item) bool {
		return !strings.EqualFold(item.Name, name) || scope != "" && !strings.EqualFold(string(item.Place.Scope), scope)
	})
}

// listOrDelete answers the skills command.
func (s *Plugin) listOrDelete(tx *store.Tx, r command.Request) (string, error) {
	saved, err := s.savedAt(tx, r.Seat)
	if err != nil {
		return "", err
	}
	words := append(strings.Fields(r.Arguments), "", "", "")
	if !strings.EqualFold(words[0], "delete") {
		return s.list(saved, r.Language), nil
	}
	switch meant := named(saved, words[1], words[2]); len(meant) {
	case 0:
		return noSuchSkill.In(r.Language), nil
	case 1:
		return s.Library.Drop(tx, r, meant[0])
	default:
		return whichSkill.In(r.Language, deleteCommand(meant[0]), deleteCommand(meant[1])), nil
	}
}

func (s *Plugin) list(saved []sharing.Item, language say.Language) string {
	paragraphs := sharing.List(saved, language, func(item sharing.Item) string {
		if item.Kind == savedTemplate.Name {
			return skillLine.In(language, item.Name, templateLine.With(markup.Escape(item.Text), templateUses[item.Name]))
		}
		return skillLine.In(language, markup.Escape(item.Name), markup.Escape(item.Text))
	})
	howTo := howToDelete
	if len(saved) == 0 {
		howTo = noneSaved
	}
	var operators []string
	for name, skill := range s.skills {
		if skill.dir == ownDir {
			operators = append(operators, markup.Escape(name))
		}
	}
	if paragraphs = append(paragraphs, howTo.In(language)); len(operators) > 0 {
		paragraphs = append(paragraphs, fromOperator.In(language, strings.Join(slices.Sorted(slices.Values(operators)), ", ")))
	}
	return strings.Join(paragraphs, "\n\n")
}
