package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"
	"unicode/utf8"
)

// slackTriggerLife is how long after a press it can open a modal.
const slackTriggerLife = 3 * time.Second

// slackTrigger is a press's leave to open one modal.
type slackTrigger struct {
	user  string
	at    time.Time
	spent bool
}

// Modal is a dialogue with one text field, as its user sees it.
type Modal struct {
	Title, Label, Hint, Submit string

	view              object
	blockID, actionID string
}

func (s *Slack) newTriggerLocked(by User) string {
	id := fmt.Sprintf("%d.98765.abcdef", s.nextLocked())
	s.triggers[id] = &slackTrigger{user: by.ID, at: time.Now()}
	return id
}

func (s *Slack) openViewLocked(args form) (object, error) {
	modal, err := readModal(args.Get("view"))
	trigger := s.triggers[args.Get("trigger_id")]
	switch {
	case err != nil:
		return nil, err
	case trigger == nil:
		return nil, slackError("invalid_trigger_id")
	case trigger.spent:
		return nil, slackError("exchanged_trigger_id")
	case time.Since(trigger.at) > slackTriggerLife:
		return nil, slackState("expired_trigger_id")
	}
	modal.view["id"] = fmt.Sprint("V", s.nextLocked())
	trigger.spent, s.modals[trigger.user] = true, append(s.modals[trigger.user], modal)
	s.noteLocked("bot opened the modal %q for %s", modal.Title, trigger.user)
	return object{"view": modal.view}, nil
}

func readModal(raw string) (m Modal, err error) {
	if json.Unmarshal([]byte(raw), &m.view) != nil || m.view["type"] != "modal" {
		return m, slackError("invalid_arguments: view must be an object of type modal")
	}
	var v slackView
	m.Title, m.Submit = v.plainText(m.view["title"], "title", 24), v.plainText(m.view["submit"], "submit", 24)
	if m.view["close"] != nil {
		v.plainText(m.view["close"], "close", 24)
	}
	v.require(utf8.RuneCountInString(stringAt(m.view, "private_metadata")) <= 3000, "private_metadata must be at most 3000 characters")
	blocks := listAt(m.view, "blocks")
	v.require(len(blocks) == 1, "the stand-in shows one block, got %d", len(blocks))
	for _, each := range blocks {
		block, _ := each.(object)
		element, _ := block["element"].(object)
		v.require(block["type"] == "input" && element["type"] == "plain_text_input", "unsupported input: %v", each)
		if m.Label = v.plainText(block["label"], "label", 2000); block["hint"] != nil {
			m.Hint = v.plainText(block["hint"], "hint", 2000)
		}
		m.blockID, m.actionID = cmp.Or(stringAt(block, "block_id"), "auto0"), cmp.Or(stringAt(element, "action_id"), "auto1")
	}
	if v.err != nil {
		return m, slackError("invalid_arguments: " + v.err.Error())
	}
	return m, nil
}

// WaitModal returns the nth modal that has been opened for a user, counting from 1.
func (s *Slack) WaitModal(user User, n int) Modal {
	s.tb.Helper()
	opened := func() []Modal { return read(&s.server, func() []Modal { return s.modals[user.ID] }) }
	s.await(fmt.Sprintf("modal %d for %s", n, user.Name), func() bool { return len(opened()) >= n })
	return opened()[n-1]
}

// Submit fills in a modal and waits for the acknowledgement. It returns the error shown under the field, or nothing if the modal closed.
func (s *Slack) Submit(by User, modal Modal, text string) (problem string) {
	s.tb.Helper()
	state := object{"values": object{modal.blockID: object{modal.actionID: object{"type": "plain_text_input", "value": text}}}}
	event := &slackEvent{kind: "interactive", once: true, payload: object{
		"type": "view_submission", "api_app_id": slackAppID, "team": object{"id": SlackTeam}, "user": object{"id": by.ID, "name": by.Name},
		"view": object{
			"id": modal.view["id"], "type": "modal", "title": modal.view["title"], "blocks": modal.view["blocks"],
			"private_metadata": modal.view["private_metadata"], "state": state,
		},
	}}
	s.locked(func() {
		s.events = append(s.events, event)
		s.deliverLocked(event)
	})
	s.await("the acknowledgement of a modal", func() bool { return read(&s.server, func() bool { return event.acked }) })
	response := read(&s.server, func() object { return event.response })
	problems, _ := response["errors"].(object)
	if problem = stringAt(problems, modal.blockID); response != nil && (response["response_action"] != "errors" || problem == "") {
		s.tb.Errorf("slack: a modal was answered with %v", response)
	}
	return problem
}
