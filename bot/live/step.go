package live

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/internal/trim"
	"deckhand/store"
)

// listing is a piece of a step's input. Language may be a file's extension.
type listing struct{ Language, Text string }

// Input is what the model asked for, in the form in which a person would write it. It is empty where the step's line says it all.
func (s *step) Input() listing {
	var a struct {
		Code, Command, Path, Content, Old, New, Goal, Query, URL, Tool string
		Arguments                                                      json.RawMessage
		Actions                                                        []struct{ Do, Element, URL, Path, Text json.RawMessage }
	}
	_ = json.Unmarshal([]byte(s.Call.Arguments), &a) // an argument of the wrong type is just left empty
	switch s.Call.Name {
	case "python":
		return listing{"python", a.Code}
	case "shell":
		return listing{"bash", a.Command}
	case "write_file":
		return listing{strings.TrimPrefix(path.Ext(a.Path), "."), a.Content}
	case "edit_file":
		return listing{"diff", "-" + strings.ReplaceAll(a.Old, "\n", "\n-") + "\n+" + strings.ReplaceAll(a.New, "\n", "\n+")}
	case "delegate", "search", "fetch", "read_file", "send_file":
		return listing{Text: a.Goal + a.Query + a.URL + a.Path}
	case "browser":
		var lines []string
		for _, action := range a.Actions {
			words := bytes.Join([][]byte{bytes.Trim(action.Do, `"`), action.Element, action.URL, action.Path, action.Text}, []byte(" "))
			lines = append(lines, trim.OneLine(string(words)))
		}
		return listing{"bash", strings.Join(lines, "\n")}
	case "plan", "ask":
		return listing{}
	case "mcp":
		arguments := string(a.Arguments)
		_ = json.Unmarshal(a.Arguments, &arguments) // an object, or the text of one
		return jsonListing(cmp.Or(arguments, a.Query, a.Tool))
	}
	return jsonListing(s.Call.Arguments)
}

func jsonListing(text string) listing {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(text), "", "  ") != nil {
		return listing{Text: text}
	}
	return listing{"json", indented.String()}
}

// Output leaves out the lines that only tell the model how to take the rest.
func (s *step) Output() string {
	wrapping := strings.Split(agent.Untrusted("-"), "\n")
	wrapping = slices.DeleteFunc(wrapping, func(line string) bool { return line == "-" })
	lines := slices.DeleteFunc(strings.Split(s.Result.Text, "\n"), func(line string) bool {
		return slices.Contains(wrapping, line) || len(s.Result.Drawn) > 0 && strings.HasPrefix(line, "[Figure ")
	})
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// Lasted is zero for a step that is running, or took less than a second.
func (s *step) Lasted() time.Duration { return max(0, s.Ended.Sub(s.Began)).Truncate(time.Second) }

// Pictures are a cell's figures, a browser's screenshot, or an image that was read.
func (s *step) Pictures() []store.File { return slices.Concat(s.Result.Drawn, s.Result.Images) }

// Shown reports whether the step is worth its room without being asked for.
func (s *step) Shown() bool {
	return slices.Contains([]string{"python", "shell", "edit_file", "browser"}, s.Call.Name) || len(s.Pictures()) > 0 || s.State == failed
}

// Wordy reports whether the output is a page's text, which its screenshot tells better.
func (s *step) Wordy() bool {
	return s.Call.Name == "browser" && s.State == done && len(s.Pictures()) > 0
}
