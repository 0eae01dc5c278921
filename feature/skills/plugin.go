package skills

import (
	"fmt"

	"deckhand/feature"
)

// Plugin has no tools. It supplies the operator's skills to each sandbox, and lists all for the agents that write code.
type Plugin struct {
	Dir string `name:"skills-dir" env:"DECKHAND_SKILLS_DIR" placeholder:"DIR" group:"The team's own tools" help:"Folders with a SKILL.md."`
	set *Set
}

// Check implements [feature.Checker], by loading the skills.
func (p *Plugin) Check(func(string) bool) (err error) {
	if p.set, err = Load(p.Dir); err != nil {
		return fmt.Errorf("DECKHAND_SKILLS_DIR takes a folder of skills: %w", err)
	}
	return nil
}

// Supply implements [feature.Supplier].
func (p *Plugin) Supply() []byte { return p.set.Archive }

// Prompt lists the skills.
func (p *Plugin) Prompt() string { return p.set.Prompt() }

// Start implements [feature.Plugin].
func (*Plugin) Start(feature.Host) (feature.Feature, error) { return feature.Feature{}, nil }
