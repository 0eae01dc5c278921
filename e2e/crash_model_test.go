package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckhand/e2e/internal/standin"
	"deckhand/sandbox"
)

// These leave a kill something to land in.
const thinkingTime, stepTime = 20 * time.Millisecond, 120 * time.Millisecond

// lastPart is the number of calls that a task needs to succeed.
const lastPart = 4

// ledger is a file in each workspace, to which every call adds its id before it does anything else.
const ledger = "ledger"

var (
	stormOrder = regexp.MustCompile(`(?m)^(Do|Code) (T\d+)$`)
	partDone   = regexp.MustCompile(`(?m)^did T\d+\.\d$`)
)

// stormModel works from the history alone, as a real one must. It orders a part
// of a task again, as a new call, until it has seen that part succeed.
type stormModel struct {
	storm *storm
	fault atomic.Pointer[standin.Reply]
	calls atomic.Int64
	begun sync.Map

	mu sync.Mutex
	// results holds what it was told of each call that writes to a ledger.
	results map[string]string
}

func (m *stormModel) hasBegun(task *stormTask) bool {
	_, begun := m.begun.Load(task)
	return begun
}

func (m *stormModel) script(request standin.Request) standin.Reply {
	task, isCoder, heard := m.read(request)
	if task == nil {
		m.storm.tb.Errorf("a request with no task: %s", request.Raw)
		return standin.Say("No task.")
	}
	m.begun.Store(task, true)
	m.storm.reached(atModelCall, task.by)
	time.Sleep(thinkingTime)
	if fault := m.fault.Swap(nil); fault != nil {
		m.storm.tally.add("faults met at the model")
		return *fault
	}

	reply := m.next(task, isCoder, heard)
	switch {
	case len(reply.Calls) == 0 && !isCoder:
		m.storm.reached(atAnswer, task.by)
	case len(reply.Calls) > 0 && reply.Calls[0].Name == "shell" && partDone.MatchString(request.Last().Text):
		m.storm.reached(atToolCall, task.by) // its sandbox is up, so the call begins at once
	}
	return reply
}

// read returns the latest task, and all that has been said to the model since it was set.
func (m *stormModel) read(request standin.Request) (task *stormTask, isCoder bool, heard string) {
	var said []string
	for _, message := range request.Messages {
		if order := stormOrder.FindStringSubmatch(message.Text); order != nil && message.Role == "user" {
			found, _ := m.storm.crowd.byTag.Load(order[2])
			task, isCoder, heard = found.(*stormTask), order[1] == "Code", ""
		}
		if message.Role == "assistant" {
			continue
		}
		heard += message.Text + "\n"
		if message.Role == "user" && !strings.HasPrefix(message.Text, "[Deckhand]") || stormOrder.MatchString(message.Text) {
			if slices.Contains(said, message.Text) {
				m.storm.tb.Errorf("a message was taken twice: %q", message.Text)
			}
			said = append(said, message.Text)
		}
		if strings.HasPrefix(message.CallID, "call_T") && m.record(message.CallID, message.Text) && partDone.MatchString(message.Text) {
			m.storm.reached(atResult, task.by)
		}
	}
	return task, isCoder, heard
}

// record reports whether the result is news.
func (m *stormModel) record(id, result string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, known := m.results[id]
	m.results[id] = result
	return !known
}

func (m *stormModel) next(task *stormTask, isCoder bool, heard string) standin.Reply {
	part := 1
	if isCoder {
		part = 2
	}
	for part <= lastPart && strings.Contains(heard, fmt.Sprintf("did %s.%d", task.tag, part)) {
		part++
	}
	asks := task.errand == withButton || task.errand == withTypedAnswer

	switch {
	case part == 2 && asks && !strings.Contains(heard, "The person answered: "+task.choice()):
		return standin.Call("ask", args{"question": "Which way for " + task.tag + "?", "options": []string{task.choice(), "Right"}})
	case part == 2 && task.errand == withTwoCallsInAStep:
		return standin.Reply{Calls: []standin.ToolCall{m.call(task, 2), m.call(task, 3)}}
	case part == 2 && task.errand == withDelegate && !isCoder:
		if !strings.Contains(heard, "Coded "+task.tag) {
			return standin.Call("delegate", args{"agent": "coder", "goal": "Code " + task.tag})
		}
	case part <= lastPart:
		return standin.Reply{Calls: []standin.ToolCall{m.call(task, part)}}
	case isCoder:
		return standin.Say("Coded " + task.tag)
	case task.errand == withNote && !strings.Contains(heard, "Note on "+task.tag):
		return standin.Say("Answer to " + task.tag + ", so far.")
	}
	return standin.Say(task.answer())
}

// call carries a draft from part to part, so each needs a file that may have been through a crash.
func (m *stormModel) call(task *stormTask, part int) standin.ToolCall {
	draft := "draft-" + task.tag
	work := "test -s " + draft
	switch {
	case part == 1 && task.errand == withUpload:
		work = "cp " + task.upload() + " " + draft
	case part == 1:
		work = "printf %s " + sandbox.Quote(task.content) + " > " + draft
	case part == lastPart:
		work = "cp " + draft + " outputs/" + task.result()
	}
	id := fmt.Sprintf("call_%s_%d", task.tag, m.calls.Add(1))
	script := fmt.Sprintf("echo %s >> ~/%s; sleep %.2f; %s && echo did %s.%d", id, ledger, stepTime.Seconds(), work, task.tag, part)
	title := fmt.Sprintf("Part %d of %s", part, task.tag)
	call := standin.Call("shell", args{"command": script, "title": title}).Calls[0]
	if task.errand == withPython && part == lastPart {
		call = standin.Call("python", args{"code": fmt.Sprintf("import os; _ = os.system(%q)", script), "title": title}).Calls[0]
	}
	call.ID = id
	return call
}
