package exam

import (
	"regexp"
	"slices"

	"deckhand/e2e/internal/standin"
)

// solution is a scripted model's way through a task. It never sees the
// answer: it reads that off its last tool result, as the first group of find.
type solution struct {
	lead, browser []step
	find          string
}

type (
	// step makes a call, given the result of the one before.
	step func(seen string) standin.Reply
	args map[string]any
)

// Solve plays the reference solution, as the lead or as the browser agent.
func (t Task) Solve(request standin.Request) standin.Reply {
	steps, browsing := t.solution.lead, slices.Contains(request.ToolNames, "browser")
	if browsing {
		steps = t.solution.browser
	}
	var seen string
	for _, message := range request.Messages {
		switch {
		case message.Role == "assistant" && len(steps) > 0:
			steps = steps[1:]
		case message.Role == "tool":
			seen = message.Text
		}
	}
	switch {
	case len(steps) > 0:
		return steps[0](seen)
	case browsing:
		return standin.Say(seen)
	}
	return standin.Say("Answer: " + firstGroup(t.solution.find, seen))
}

// Miss plays a model that is nearly right.
func (t Task) Miss(standin.Request) standin.Reply { return standin.Say("Answer: " + t.Want.nearMiss()) }

func firstGroup(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func call(tool string, arguments args) step {
	return func(string) standin.Reply { return standin.Call(tool, arguments) }
}

// byCode ends with Python that leaves the answer in a variable of that name.
func byCode(code string) solution {
	return solution{lead: []step{call("python", args{"code": code + "\nprint('Found', round(answer, 2) if isinstance(answer, float) else answer)"})}, find: `Found (\S+)`}
}

func byBrowser(url, find string, steps ...step) solution {
	return solution{
		lead:    []step{call("delegate", args{"agent": "browser", "goal": "Use " + url})},
		browser: append([]step{browse(args{"do": "navigate", "url": url})}, steps...), find: find,
	}
}

// browse takes a description for each action's element, and looks up its number.
func browse(actions ...args) step {
	return func(seen string) standin.Reply {
		var numbered []args
		for _, action := range actions {
			one := args{}
			for field, value := range action {
				if one[field] = value; field == "element" {
					one[field] = firstGroup(`\[(\d+)\] [^\n\[]*"`+regexp.QuoteMeta(value.(string))+`"`, seen)
				}
			}
			numbered = append(numbered, one)
		}
		return standin.Call("browser", args{"plan": args{"state": "On the site", "next": "Go on"}, "actions": numbered})
	}
}

func on(element, do, text string) args { return args{"do": do, "element": element, "text": text} }

func click(element string) args { return on(element, "click", "") }

// follow fetches the first address in the last result that matches a pattern.
func follow(path string) step {
	return func(seen string) standin.Reply {
		return standin.Call("fetch", args{"url": firstGroup(`(http://[\w.:]+`+path+`)`, seen)})
	}
}
