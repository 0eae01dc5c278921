package chat

import (
	"fmt"
	"strings"
)

// ButtonValue is what one of the bot's buttons stands for. To an adapter it is an opaque string.
type ButtonValue struct {
	// ID is a conversation's or, if Seq is zero, an offer's.
	ID string
	// Seq is that of a question, or with StopOption and PageOption that of a task's first event.
	Seq uint64
	// Option counts a question's or an offer's options from zero.
	Option int
}

// StopOption stops a task, and PageOption asks for a link to its page.
const StopOption, PageOption = -1, -2

func (v ButtonValue) String() string { return fmt.Sprintf("%s:%d:%d", v.ID, v.Seq, v.Option) }

// ParseButtonValue returns the zero value, which matches nothing, for text that is not ours.
func ParseButtonValue(text string) (v ButtonValue) {
	if _, err := fmt.Sscan(strings.ReplaceAll(text, ":", " "), &v.ID, &v.Seq, &v.Option); err != nil {
		return ButtonValue{}
	}
	return v
}
