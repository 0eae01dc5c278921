package mcp

import (
	"fmt"
	"strings"

	"deckhand/agent"
	"deckhand/feature/internal/verbatim"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// mcpApprove is Markdown.
var mcpApprove = say.New("May I make this call? It may change something outside this chat.", "可以执行这个调用吗？它可能会改动本对话之外的内容。")

// askApproval shows the call in one message. One that is too long goes whole in a file, and in
// the message its long texts are cut, so that padding cannot push a short argument out of sight.
func askApproval(env *agent.ToolEnv, server, tool string, arguments map[string]any) (store.Result, error) {
	language := env.Language()
	show := func(arguments any) string {
		return verbatim.Visible(fmt.Sprintf("server: %s\ntool: %s\n%s", encode(server, ""), encode(trim.Clip(tool, 200), ""), encode(arguments, "  ")))
	}
	prompt := func(call string) string { return mcpApprove.In(language) + "\n\n```\n" + call + "\n```" }
	ask := func(prompt string) store.Result {
		return env.RequestApproval(agent.ApprovalRequest{Action: "mcp", Target: server + "/" + trim.Clip(tool, 200), Reaches: server, Prompt: prompt})
	}
	whole := show(arguments)
	if len(whole) <= verbatim.MaxShown {
		return ask(prompt(whole)), nil
	}
	file, err := env.Files.Keep("call.txt", strings.NewReader("\uFEFF"+whole+"\n"), env.Files.MaxSend)
	if err != nil {
		return store.Result{}, fmt.Errorf("not run, because the arguments cannot be shown to the person (%w); send less at once", err)
	}
	outline := show("…")
	for most := 1000; most > 30; most /= 2 {
		if text := show(abridged(arguments, most)); len(text) <= verbatim.MaxShown {
			outline = text
			break
		}
	}
	result := ask(prompt(outline) + "\n\n" + verbatim.Abridged.In(language, file.Name))
	result.Sent = []store.File{file}
	return result, nil
}

// abridged cuts each text in a value to so many bytes.
func abridged(value any, most int) any {
	switch value := value.(type) {
	case string:
		return trim.Clip(value, most)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = abridged(item, most)
		}
		return list
	case map[string]any:
		fields := map[string]any{}
		for key, field := range value {
			fields[key] = abridged(field, most)
		}
		return fields
	}
	return value
}
