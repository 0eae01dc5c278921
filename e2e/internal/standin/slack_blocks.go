package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	slackMaxBlocks   = 50
	slackMaxMarkdown = 12000
)

// slackView is a message as Slack would show it, built up block by block.
type slackView struct {
	lines         []string
	buttons       []Button
	pings         []string
	blocks        int
	markdownRunes int
	err           error // the first rule broken
}

// readSlackContent checks a message. Unfurls is set if it has a link.
func readSlackContent(args form) (Post, error) {
	text, markdown, rawBlocks := args.Get("text"), args.Get("markdown_text"), args.Get("blocks")
	var blocks []object
	if rawBlocks != "" && json.Unmarshal([]byte(rawBlocks), &blocks) != nil {
		return Post{}, slackError("invalid_blocks_format")
	}
	var view slackView
	fallback, raw := view.mrkdwn(text, args.Get("link_names") != ""), cmp.Or(markdown, text)
	switch {
	case markdown != "" && (text != "" || len(blocks) > 0):
		return Post{}, slackError("markdown_text_conflict")
	case markdown != "":
		view.markdown(markdown)
	case len(blocks) > 0:
		raw = rawBlocks
		view.addBlocks(blocks)
	case strings.TrimSpace(text) == "":
		return Post{}, slackError("no_text")
	default:
		view.lines = []string{fallback}
	}
	if view.markdownRunes > slackMaxMarkdown {
		return Post{}, slackError("msg_blocks_too_long")
	}
	view.require(view.blocks <= slackMaxBlocks, "no more than %d blocks allowed, got %d", slackMaxBlocks, view.blocks)
	slices.Sort(view.pings)
	return Post{
		Text: strings.Join(view.lines, "\n"), Raw: raw, Buttons: view.buttons,
		Pings: slices.Compact(view.pings), Unfurls: webLink.MatchString(raw),
	}, view.err
}

func (v *slackView) require(ok bool, format string, args ...any) {
	if !ok && v.err == nil {
		v.err = slackError("invalid_blocks: " + fmt.Sprintf(format, args...))
	}
}

func (v *slackView) addBlocks(blocks []object) {
	ids := map[string]bool{}
	for i, block := range blocks {
		id := cmp.Or(stringAt(block, "block_id"), fmt.Sprintf("auto%d", i))
		v.require(!ids[id] && len(id) <= 255, "block_id %q is repeated or too long", id)
		ids[id] = true
		if block["type"] == "markdown" {
			v.require(stringAt(block, "text") != "", "a markdown block needs text")
			v.markdown(stringAt(block, "text"))
			continue
		}
		v.blocks++
		v.addBlock(id, block)
	}
}

func (v *slackView) addBlock(id string, block object) {
	switch kind := stringAt(block, "type"); kind {
	case "divider":
	case "header":
		v.lines = append(v.lines, v.plainText(block["text"], "header", 150))
	case "section":
		v.addSection(id, block)
	case "context":
		for _, element := range v.elements(block, 10) {
			v.lines = append(v.lines, v.textObject(element, "context", 3000))
		}
	case "actions":
		for _, element := range v.elements(block, 25) {
			v.addButton(id, element)
		}
	case "table":
		v.addTable(block)
	case "container":
		v.addContainer(id, block)
	case "rich_text", "plan", "task_card":
		v.lines = append(v.lines, strings.TrimRight(v.nestedText(block), "\n"))
	default:
		v.require(false, "unsupported type: %q", kind)
	}
}

func (v *slackView) elements(block object, limit int) []any {
	elements := listAt(block, "elements")
	v.require(len(elements) >= 1 && len(elements) <= limit, "%s needs 1 to %d elements, got %d", block["type"], limit, len(elements))
	return elements
}

func (v *slackView) addSection(id string, block object) {
	fields := listAt(block, "fields")
	v.require(len(fields) <= 10, "no more than 10 fields allowed")
	if block["text"] != nil || len(fields) == 0 {
		v.lines = append(v.lines, v.textObject(block["text"], "section", 3000))
	}
	for _, field := range fields {
		v.lines = append(v.lines, v.textObject(field, "field", 2000))
	}
	if block["accessory"] != nil {
		v.addButton(id, block["accessory"])
	}
}

func (v *slackView) addContainer(id string, block object) {
	v.lines = append(v.lines, v.plainText(block["title"], "container title", 150))
	if block["subtitle"] != nil {
		v.lines = append(v.lines, v.textObject(block["subtitle"], "container subtitle", 150))
	}
	children := listAt(block, "child_blocks")
	v.require(len(children) >= 1 && len(children) <= 10, "a container needs 1 to 10 blocks, got %d", len(children))
	for i, child := range children {
		fields, _ := child.(object)
		v.addBlock(cmp.Or(stringAt(fields, "block_id"), fmt.Sprintf("%s.%d", id, i)), fields)
	}
}

func (v *slackView) addButton(blockID string, element any) {
	fields, _ := element.(object)
	v.require(fields["type"] == "button", "unsupported element: %v", fields["type"])
	button := Button{
		Label: v.plainText(fields["text"], "button", 75), Value: stringAt(fields, "value"), URL: stringAt(fields, "url"),
		actionID: cmp.Or(stringAt(fields, "action_id"), fmt.Sprintf("auto%d", len(v.buttons))), blockID: blockID,
	}
	repeated := slices.ContainsFunc(v.buttons, func(b Button) bool { return b.blockID == blockID && b.actionID == button.actionID })
	v.require(!repeated && len(button.actionID) <= 255, "action_id %q is repeated or too long", button.actionID)
	v.require(utf8.RuneCountInString(button.Value) <= 2000, "a button's value must be at most 2000 characters")
	v.require(len(button.URL) <= 3000, "a button's url must be at most 3000 characters")
	v.buttons = append(v.buttons, button)
}

func (v *slackView) addTable(block object) {
	rows, length := listAt(block, "rows"), 0
	for _, row := range rows {
		cells, _ := row.([]any)
		v.require(len(cells) <= 20, "no more than 20 columns allowed")
		texts := make([]string, len(cells))
		for i, cell := range cells {
			texts[i] = strings.TrimSpace(v.nestedText(cell))
			length += utf8.RuneCountInString(texts[i])
		}
		v.lines = append(v.lines, strings.Join(texts, "\t"))
	}
	v.require(len(rows) >= 1 && len(rows) <= 100 && length <= 10000, "a table needs 1 to 100 rows and at most 10000 characters")
}

func (v *slackView) plainText(value any, owner string, limit int) string {
	fields, _ := value.(object)
	v.require(fields["type"] == "plain_text", "%s text must be plain_text", owner)
	return v.textObject(value, owner, limit)
}

func (v *slackView) textObject(value any, owner string, limit int) string {
	fields, _ := value.(object)
	text := stringAt(fields, "text")
	length := utf8.RuneCountInString(text)
	v.require(length >= 1 && length <= limit, "%s text needs 1 to %d characters, got %d", owner, limit, length)
	if fields["type"] == "mrkdwn" {
		verbatim, _ := fields["verbatim"].(bool)
		return v.mrkdwn(text, !verbatim)
	}
	v.require(fields["type"] == "plain_text", "%s text must be plain_text or mrkdwn", owner)
	return slackUnescaper.Replace(text)
}

// nestedText gathers the text of blocks that hold other blocks or rich text.
func (v *slackView) nestedText(value any) string {
	var text strings.Builder
	switch node := value.(type) {
	case string:
		return node
	case []any:
		for _, child := range node {
			text.WriteString(v.nestedText(child))
		}
	case object:
		if node["type"] == "mrkdwn" {
			return v.textObject(node, "nested", 3000) + "\n"
		}
		if ping := cmp.Or(stringAt(node, "user_id"), stringAt(node, "usergroup_id"), stringAt(node, "range")); ping != "" {
			v.pings = append(v.pings, ping)
		}
		text.WriteString(v.nestedText(node["text"]))
		for _, key := range []string{"title", "elements", "tasks", "details", "output"} {
			if inner := v.nestedText(node[key]); inner != "" {
				text.WriteString(strings.TrimSuffix(inner, "\n") + "\n")
			}
		}
	}
	return text.String()
}

func stringAt(fields object, key string) string {
	text, _ := fields[key].(string)
	return text
}

func listAt(fields object, key string) []any {
	list, _ := fields[key].([]any)
	return list
}
