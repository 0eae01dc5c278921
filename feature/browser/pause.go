package browser

import (
	"fmt"
	"slices"

	"deckhand/agent"
	"deckhand/agent/history"
)

// pause is how far a step had come when it had to ask for leave or approval. After a yes it goes on from there.
type pause struct {
	// Done counts the actions that have been carried out. The lines are those of its [resultWriter].
	Done      int      `json:"done"`
	OwnLines  []string `json:"own_lines,omitempty"`
	PageLines []string `json:"page_lines,omitempty"`
	Advice    []string `json:"advice,omitempty"`
}

// pauseFor makes the step's result a question. After a no the model reads only the advice, so that has what was done.
func (s *step) pauseFor(request agent.ApprovalRequest, done int) {
	if done > 0 {
		s.paused = pause{done, s.out.ownLines, s.out.pageLines, s.out.advice}
		request.Advice = history.Lines(fmt.Sprintf("That is about action %d. Those before it were done, so do not repeat them:", done+1), s.out.compose(), request.Advice)
	}
	asked := s.env.RequestApproval(request)
	s.out.result.Status, s.out.result.Question, s.out.result.Advice = asked.Status, asked.Question, asked.Advice
}

// resume takes a step up where it paused, if it did, and returns how many of its actions are done.
func (s *step) resume() (done int) {
	paused := recordOf(s.env.Approved).Paused
	if paused.Done > 0 {
		s.out.ownLines, s.out.pageLines, s.out.acted = slices.Clone(paused.OwnLines), slices.Clone(paused.PageLines), true
		s.out.advice, s.out.result.Saved = slices.Clone(paused.Advice), slices.Clone(s.env.Approved.Saved)
	}
	return paused.Done
}
