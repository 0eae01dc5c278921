package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/internal/lazy"
	"deckhand/internal/trim"
	"deckhand/store"
)

const (
	noticeKind store.NoticeKind = "mcp"
	// noticeRoom is the bytes of descriptions and tools' names that a notice shares among its servers.
	noticeRoom = 2000
	listRoom   = 6000
	// settling is how long after the gateway's start a task waits to learn the servers' tools.
	settling = 3 * time.Second
)

// plainName matches the names that cannot pass for the program's own words in a notice.
var plainName = lazy.Regexp(`^[\w./:-]{1,64}$`)

func (s *Servers) briefing(env *agent.ToolEnv, last string) string {
	open := s.openTo(env.Seat())
	if len(open) == 0 && last == "" {
		return ""
	} else if len(open) == 0 {
		return "No MCP server is open to this person in this chat any more."
	}
	text := "The servers that the mcp tool can use here, and their tools:"
	for _, one := range open {
		one.wake()
		if !one.wantsSignIn() {
			closesWithin(one.shared.tried, settling-time.Since(s.started))
		}
		text += "\n- " + one.summary(noticeRoom/len(open))
	}
	return text
}

func (s *server) summary(room int) string {
	tools, listed := s.shared.knownTools()
	heading := s.Name
	if s.description != "" {
		heading += " (" + trim.Clip(trim.OneLine(s.description), min(200, room/2)) + ")"
	}
	if !listed && s.wantsSignIn() {
		return heading + ": list its tools to see them; if the person has not signed in to it, that asks them to"
	} else if !listed {
		return heading + ": list its tools to see them"
	}
	var names []string
	room -= len(heading)
	for _, tool := range sorted(tools) {
		if name := s.shared.redactor.Replace(tool.Name); plainName().MatchString(name) && len(name) < room {
			names, room = append(names, name), room-len(name)-2
		}
	}
	if more := len(tools) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more that a list with a query finds", more))
	}
	return heading + ": " + cmp.Or(strings.Join(names, ", "), "none")
}

// sorted keeps the text the same for a server that lists its tools in any order.
func sorted(tools []*sdk.Tool) []*sdk.Tool {
	return slices.SortedFunc(slices.Values(tools), func(a, b *sdk.Tool) int { return strings.Compare(a.Name, b.Name) })
}

// catalogue words a server's tools for the model, with no secret in them.
type catalogue struct {
	config   *Config
	redactor redactor
}

// listing gives a line to each tool that matches, the best first, as far as there is room.
func (c catalogue) listing(tools []*sdk.Tool, query, instructions string) string {
	matches := search(tools, query)
	text := fmt.Sprintf("%d tools.", len(tools))
	if query != "" {
		text = fmt.Sprintf("%d of %d tools match.", len(matches), len(tools))
	} else {
		text = history.Lines(trim.Clip(c.redactor.Replace(instructions), 1500), text)
	}
	for i, tool := range matches {
		if len(text) > listRoom {
			return text + fmt.Sprintf("\n%d more are left out; a query finds them.", len(matches)-i)
		}
		about := c.redactor.Replace(cmp.Or(tool.Description, tool.Title))
		text += fmt.Sprintf("\n%s: %s", c.label(tool), trim.Clip(trim.OneLine(about), 160))
	}
	return text
}

// search counts a word in a tool's name for more than one in its description.
func search(tools []*sdk.Tool, query string) []*sdk.Tool {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	scores := map[*sdk.Tool]int{}
	for _, tool := range tools {
		name, about := strings.ToLower(tool.Name), strings.ToLower(tool.Title+" "+tool.Description)
		for _, word := range words {
			if len(word) > 3 {
				word = strings.TrimSuffix(word, "s")
			}
			if strings.Contains(name, word) {
				scores[tool] += 3
			} else if strings.Contains(about, word) {
				scores[tool]++
			}
		}
	}
	matches := slices.DeleteFunc(sorted(tools), func(tool *sdk.Tool) bool { return len(words) > 0 && scores[tool] == 0 })
	slices.SortStableFunc(matches, func(a, b *sdk.Tool) int { return scores[b] - scores[a] })
	return matches
}

func (c catalogue) describe(tool *sdk.Tool) string {
	return history.Lines(c.label(tool), trim.Clip(c.redactor.Replace(tool.Description), 4000), "The schema of its arguments: "+encode(tool.InputSchema, ""))
}

func (c catalogue) label(tool *sdk.Tool) string {
	name := trim.Clip(c.redactor.Replace(tool.Name), 200)
	switch {
	case readOnly(tool):
		return name + " (read-only)"
	case c.config.needsApproval(tool):
		return name + " (asks for approval)"
	}
	return name
}

func readOnly(tool *sdk.Tool) bool { return tool.Annotations != nil && tool.Annotations.ReadOnlyHint }

func named(tools []*sdk.Tool, name string) *sdk.Tool {
	if i := slices.IndexFunc(tools, func(tool *sdk.Tool) bool { return tool.Name == name }); i >= 0 {
		return tools[i]
	}
	return nil
}
