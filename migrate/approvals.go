package migrate

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

var (
	// browserApproval was all the text of a step that asked for leave. Its group is the hash of what would be done.
	browserApproval = regexp.MustCompile(`^Asked for approval ([0-9a-f]+)\.\n?`)
	// relayedQuestion is the call id of a sub-agent's question in the lead's log. Its groups are the sub-agent's log, and the Seq there.
	relayedQuestion = regexp.MustCompile(`^aside:relay:(.*)#(\d+)$`)
)

func (c *logConverter) question(old *oldResult, call store.Call) *store.Question {
	question := &old.Question.Question
	if len(question.Options) != 2 { // every request for leave had a yes and then a no
		return question
	}
	if question.Approval = c.approval(old, call); question.Approval != nil {
		question.Approval.Choices = []store.Decision{store.Yes, store.No}
	}
	// The text of these was only the opening line, to which the proposal was added as it was shown.
	language := say.English
	if question.Options[0] == "批准" {
		language = say.Chinese
	}
	if old.Scheduled != nil {
		question.Text = old.Scheduled.Question(language)
	} else if old.Published != nil {
		question.Text = old.Published.Question(old.Published.Zone, language)
	}
	return question
}

// approval returns nil for a plain question.
func (c *logConverter) approval(old *oldResult, call store.Call) *store.Approval {
	text := old.Text
	if relay := relayedQuestion.FindStringSubmatch(old.CallID); relay != nil {
		seq, _ := strconv.ParseUint(relay[2], 10, 64)
		if original := c.oldResult(c.conversation+"/"+relay[1], seq); original != nil {
			text = original.Text
		}
	}
	switch browser := browserApproval.FindStringSubmatch(text); {
	case old.Scheduled != nil:
		return &store.Approval{Action: "schedule", Repeatable: true}
	case old.Published != nil:
		return &store.Approval{Action: "publish", Target: old.Published.Label, Repeatable: true}
	case old.Question.Approval:
		var arguments struct{ Server, Tool string }
		_ = json.Unmarshal([]byte(call.Arguments), &arguments) // the tool read them before it asked
		return &store.Approval{Action: "mcp", Target: arguments.Server + "/" + trim.Clip(arguments.Tool, 200)}
	case browser != nil:
		return &store.Approval{Action: "browser", Target: browser[1]}
	case strings.HasPrefix(old.CallID, "aside:question:"): // the program's only question was the price, straight after a trial's outcome
		wait := &store.Call{Name: "research", Arguments: fmt.Sprintf(`{"job":%d,"action":"wait"}`, c.closedJob)}
		return &store.Approval{Action: "research", Target: strconv.Itoa(c.closedJob), Repeatable: true, Call: wait}
	}
	return nil
}
