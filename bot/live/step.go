package live

import (
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/internal/say"
	"deckhand/store"
)

// step is one tool call.
type step struct {
	span
	agent.Block
	ID     string
	Number int
	// Agent is empty for the page's own. Aside is what the model said as it made the call.
	Agent  say.Phrase
	Aside  string
	Call   store.Call
	Result *store.Result
}

// Output leaves out the lines that only tell the model how to take the rest.
func (s *step) Output() string { return strings.Trim(history.Unquoted(s.Result.Text), "\n") }

// Lasted is zero for a step that is running, or took less than a second.
func (s *step) Lasted() time.Duration { return max(0, s.Ended.Sub(s.Began)).Truncate(time.Second) }

// AllPictures are the tool's own, and then those that the model was shown.
func (s *step) AllPictures() []store.File { return slices.Concat(s.Pictures, s.Result.Images) }

// Shown reports whether the step is worth its room without being asked for.
func (s *step) Shown() bool { return s.Open || len(s.AllPictures()) > 0 || s.State == failed }

// Folded reports whether the output is folded away, since a picture tells it better.
func (s *step) Folded() bool { return s.Wordy && s.State == done && len(s.AllPictures()) > 0 }
