package plan

import (
	"deckhand/internal/say"
)

// Research on the progress card. These are plain text.
var (
	stepPlan = say.New("Planning", "制定计划")
	planMore = say.New("…and %d more in the plan", "……计划中还有 %d 项")
)

// planItem is a line of the checklist.
var planItem = map[string]say.Phrase{"todo": say.Wordless("☐ %s"), "doing": say.Wordless("◐ %s"), "done": say.Wordless("☑ %s")}
