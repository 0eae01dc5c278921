package agent

import (
	"slices"
	"strings"

	"deckhand/internal/lazy"
)

// A server that has no parser for its model's way of calling tools passes the call on as text.

var (
	// callMark finds what opens a call in the common chat templates, and the code and quotations in which that is only text.
	callMark = lazy.Regexp("(?ms)(```.*?(?:```|\\z)|`[^`\\n]+`|^>[^\\n]*)|" +
		`<(?:\w+:)?(?:tool_calls?|tool_code|tool_use|function_calls?)>|<(?:function|invoke)(?:=| name=)|\[TOOL_(?:CALLS|REQUEST)\]|` +
		`<[|｜]+ ?(?:DSML|tool[_▁]calls?|python_tag)|\bto=functions\.`)
	// bareCall finds the start of JSON that may be a call, or a line that begins with a list of Python calls.
	bareCall = lazy.Regexp(`(?m)(?:(?:\[\s*)?\{\s*"(?:name|tool|type|id|function|arguments|parameters|tool_calls)"\s*:|^\[\w+\(\w+=)`)
	// calledName finds the name of the tool in either.
	calledName    = lazy.Regexp(`"(?:name|tool|function)"\s*:\s*"(?:functions\.)?(\w+)"|^\[(\w+)\(`)
	callArguments = lazy.Regexp(`"(?:arguments|parameters|args|input)"\s*:|^\[\w+\(`)
	wholeFence    = lazy.Regexp("(?s)\\A```\\w*\\n(.*)\\n```\\z")
)

// isWrittenCall reports whether a reply's text is a tool call, and not an answer that quotes or mentions one.
func isWrittenCall(text string, tools []Tool) bool {
	text = strings.TrimSpace(text)
	if fence := wholeFence().FindStringSubmatch(text); fence != nil { // with no words around it, it quotes nothing
		text = strings.TrimSpace(fence[1])
	}
	endsInCall := strings.ContainsAny(text[max(0, len(text)-1):], ">}])")
	if at := firstCallMark(text); at >= 0 {
		return opensCall(text[at:], tools) && (endsInCall || at == 0 || text[at-1] == '\n')
	}
	at := bareCall().FindStringIndex(text)
	if at == nil || at[0] > 0 && (!endsInCall || strings.Contains(text[:at[0]], "`")) {
		return false
	}
	call := text[at[0]:]
	return callArguments().MatchString(call) && slices.ContainsFunc(calledName().FindAllStringSubmatch(call, 4), func(name []string) bool {
		return slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Name == name[1]+name[2] })
	})
}

// opensCall reports whether the mark with which a text begins has a call after it, and not more of a sentence.
func opensCall(text string, tools []Tool) bool {
	mark := callMark().FindString(text)
	rest := strings.TrimSpace(text[len(mark):])
	isWholeTag := strings.HasSuffix(mark, ">") || strings.HasSuffix(mark, "]")
	return !isWholeTag || rest == "" || strings.ContainsAny(rest[:1], "{[<`") && !strings.HasPrefix(rest, "</") ||
		slices.ContainsFunc(tools, func(tool Tool) bool { return strings.HasPrefix(rest, tool.Name) })
}

// firstCallMark returns where the first mark is that is not quoted, or -1.
func firstCallMark(text string) int {
	for _, match := range callMark().FindAllStringSubmatchIndex(text, -1) {
		if isQuoted := match[2] >= 0; !isQuoted {
			return match[0]
		}
	}
	return -1
}

// beforeAnyCall is as much of an unfinished reply as cannot turn out to be a call.
func beforeAnyCall(text string) string {
	if at := firstCallMark(text); at >= 0 {
		text = text[:at]
	}
	if at := bareCall().FindStringIndex(text); at != nil {
		text = text[:at[0]]
	}
	return text
}
