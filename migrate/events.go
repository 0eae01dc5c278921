package migrate

import (
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"deckhand/agent"
	"deckhand/feature/research"
	"deckhand/store"
)

const refusedMessage = "[Deckhand] A message was left out here, because the model's provider refused it."

// logConverter converts one log's events, in order. Each keeps its Seq, by which buttons, links and other events refer to it.
type logConverter struct {
	old *bolt.Tx
	// name is the log's, and conversation the id with which it begins.
	name, conversation string
	// calls holds those of the latest reply, and questions what has been asked and not answered, by call id.
	calls     []store.Call
	questions map[string]*store.Question
	// closedJob is the latest to have had its outcome.
	closedJob int
}

func convertLog(old *bolt.Tx, name string, out *output) error {
	path, log := []string{"logs", name}, old.Bucket([]byte("logs")).Bucket([]byte(name))
	if err := out.keepSequence(path, log); err != nil {
		return err
	}
	c := &logConverter{old: old, name: name, questions: map[string]*store.Question{}}
	c.conversation, _, _ = strings.Cut(name, "/")
	return convertEach(log, func(k, v []byte) record { return record{path, k, c.event(v)} }, out)
}

func (c *logConverter) event(data []byte) []byte {
	var old oldEvent
	if json.Unmarshal(data, &old) != nil {
		return data
	}
	event := old.Event
	switch {
	case old.Message != nil:
		event.Message = c.message(old.Message)
	case old.Profile != nil:
		event.Profile = convertProfile(old.Profile)
	case old.Result != nil:
		event.Result = c.result(old.Result)
	case old.Replacement != nil:
		c.markReplacement(event.Replacement)
	case old.End != nil:
		event.End = c.end(old.End)
	case old.Reply != nil:
		c.calls = old.Reply.Calls
		return data
	default:
		return data
	}
	return encode(event)
}

// message gives an answer its decision. That carries no call out a second time, since the agent acts
// only on a yes in the latest step that has no result after it, and such a yes had not been acted on.
func (c *logConverter) message(old *oldMessage) *store.Message {
	message := &old.Message
	if question := c.questions[message.Answers]; question != nil {
		message.Decision = agent.Decide(question, message.Text)
		delete(c.questions, message.Answers)
	}
	if a := old.Assignment; a != nil {
		message.Inputs, message.Payload = a.Inputs, payload("research_assignment", a.Assignment)
	}
	return message
}

func convertProfile(old *oldProfile) *store.Profile {
	if old.Image != nil {
		old.Images = slices.Concat([]store.File{*old.Image}, old.Pieces)
	}
	return &old.Profile
}

func (c *logConverter) result(old *oldResult) *store.Result {
	var call store.Call
	if i := slices.IndexFunc(c.calls, func(call store.Call) bool { return call.ID == old.CallID }); i >= 0 {
		call = c.calls[i]
	}
	result := &old.Result
	if old.Order != nil {
		if result.Order = convertOrder(old.Order, old.Parked); result.Order.Action == store.JobClose {
			c.closedJob = result.Order.Job
		}
	}
	if old.Question != nil {
		result.Question = c.question(old, call)
		c.questions[result.CallID] = result.Question
	}
	result.Payload = payloadOf(old, call)
	convertText(result, call)
	return result
}

func convertOrder(old *oldOrder, parked *store.Parked) *store.Order {
	old.Workers, old.Parked = old.Agent == research.Researcher, parked
	if len(old.Columns) > 0 || old.Trial {
		old.Payload = payload("research_terms", old.researchTerms)
	}
	return &old.Order
}

func (c *logConverter) markReplacement(swap *store.Replacement) {
	swap.Refused = swap.Text == refusedMessage
	if replaced := c.oldResult(c.name, swap.From); swap.From == swap.To && replaced != nil && replaced.Brief != "" && swap.Text == replaced.Brief {
		swap.Outdated, swap.Text = true, joinQuoteLine(swap.Text)
	}
}

func (c *logConverter) end(old *oldEnd) *store.End {
	old.HandedIn = findingsPayload(old.Findings)
	if len(old.Tallies) > 0 {
		old.Remarks = research.Remarks(old.Tallies, c.ownersLanguage())
	}
	return &old.End
}

// ownersLanguage is empty, which reads as English, if a record on the way to it is damaged.
func (c *logConverter) ownersLanguage() store.Language {
	var conversation store.Conversation
	var owner store.Account
	_ = json.Unmarshal(lookup(c.old, "conversations", []byte(c.conversation)), &conversation)
	_ = json.Unmarshal(lookup(c.old, "people", []byte(conversation.Person)), &owner)
	return owner.Language
}

// oldResult returns nil unless that event of a log is a result that can be read.
func (c *logConverter) oldResult(log string, seq uint64) *oldResult {
	var event oldEvent
	if events := c.old.Bucket([]byte("logs")).Bucket([]byte(log)); events == nil || json.Unmarshal(events.Get(binary.BigEndian.AppendUint64(nil, seq)), &event) != nil {
		return nil
	}
	return event.Result
}
