package slack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"deckhand/bot/internal/remote"
	"deckhand/internal/trim"
)

// element is a block, or anything inside one. It has no fixed fields, since Slack adds kinds often.
type element map[string]any

func (e element) get(field string) string {
	text, _ := e[field].(string)
	return text
}

func (e element) number(field string) int {
	n, _ := e[field].(float64)
	return int(n)
}

func (e element) list(field string) []any {
	list, _ := e[field].([]any)
	return list
}

func (e element) is(kinds ...string) bool { return slices.Contains(kinds, e.get("type")) }

var (
	// shownFields are in the order in which Slack lays them out. In any other field, a string is an id or a setting.
	shownFields = []string{
		"provider_name", "product_name", "app_name", "author_name", "title", "rich_text_title", "subtitle", "name", "label",
		"salesforce_field_label", "caption", "status", "level", "text", "alt_text", "body", "description", "snippet", "subtext",
		"x_label", "y_label", "categories", "fields", "placeholder", "initial_value", "initial_date", "initial_time", "details", "output",
	}
	// hiddenFields hold objects that a reader does not see, or that are written out in some other way.
	hiddenFields = []string{"confirm", "fallback", "slack_icon", "workflow", "initial_option", "initial_options"}
	linkFields   = []string{"url", "title_url", "video_url", "image_url", "join_url"}
	// captions say what an element is, where its words alone would pass for the message's text.
	captions = map[string]string{
		"image": "picture", "video": "video", "call": "call", "file": "file", "canvas": "canvas", "list_record": "list item",
		"button": "button", "workflow_button": "button", "icon_button": "button", "feedback_buttons": "buttons",
		"checkboxes": "choice", "radio_buttons": "choice", "overflow": "menu", "select": "menu",
		"static_select": "menu", "multi_static_select": "menu", "external_select": "menu", "multi_external_select": "menu",
	}
)

// blocks writes out blocks, a paragraph each. One with nothing legible is named, so that the model knows what it lacks.
func (v view) blocks(blocks []element) string {
	var texts []string
	for _, block := range blocks {
		if v.isIllegible(block) {
			texts = append(texts, fmt.Sprintf("[a Slack %s block, which cannot be read here]", block.get("type")))
		} else {
			texts = append(texts, v.element(block))
		}
	}
	return paragraphs(texts...)
}

func (v view) isIllegible(block element) bool {
	return !block.is("", "divider", "rich_text", "section", "table") && v.element(block) == ""
}

// each writes out any part of a block. A list gives a text for each item.
func (v view) each(node any) (texts []string) {
	switch node := node.(type) {
	case string:
		return []string{node}
	case map[string]any:
		return []string{v.element(node)}
	case []any:
		for _, child := range node {
			texts = append(texts, strings.Join(v.each(child), " "))
		}
	}
	return texts
}

func (v view) element(e element) string {
	if text, ok := v.richText(e); ok {
		return text
	}
	if e.is("table", "data_table") {
		return v.table(e)
	}
	texts := v.fields(e)
	if len(texts) == 0 {
		texts = v.each(e["fallback"])
	}
	var link string
	for _, field := range linkFields {
		link = cmp.Or(link, e.get(field))
	}
	caption, separator := captions[e.get("type")], "\n"
	if caption != "" {
		separator = "; "
	}
	text := remote.Join(separator, texts...)
	if link != "" {
		text = spellLink(link, text)
	}
	if caption != "" {
		return "[" + remote.Join(": ", caption, text) + "]"
	}
	return text
}

// fields writes out the fields that are known to be shown, and then whatever is nested in the others.
func (v view) fields(e element) (texts []string) {
	for _, field := range shownFields {
		texts = append(texts, v.each(e[field])...)
	}
	if value, ok := e["value"].(float64); ok && e["text"] == nil { // a cell, or a point of a chart
		texts = []string{remote.Join(": ", append(texts, strconv.FormatFloat(value, 'f', -1, 64))...)}
	}
	if at := e.number("initial_date_time"); at != 0 {
		texts = append(texts, remote.Moment(int64(at)))
	}
	for _, field := range slices.Sorted(maps.Keys(e)) {
		if !slices.Contains(shownFields, field) && !slices.Contains(hiddenFields, field) && holdsElements(e[field]) {
			texts = append(texts, v.each(e[field])...)
		}
	}
	chosen := slices.Concat(v.each(e["initial_option"]), v.each(e["initial_options"]))
	for _, id := range v.each([]any{e["initial_user"], e["initial_users"]}) {
		for user := range strings.FieldsSeq(id) {
			chosen = append(chosen, v.mention(user))
		}
	}
	if len(chosen) > 0 {
		texts = append(texts, "chosen: "+strings.Join(chosen, ", "))
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

func holdsElements(node any) bool {
	if list, ok := node.([]any); ok {
		return slices.ContainsFunc(list, holdsElements)
	}
	_, ok := node.(map[string]any)
	return ok
}

// table is a line for each row, with tabs between its cells.
func (v view) table(e element) string {
	var rows []string
	for _, row := range e.list("rows") {
		cells := v.each(row)
		for i, cell := range cells {
			cells[i] = trim.OneLine(cell)
		}
		rows = append(rows, strings.Join(cells, "\t"))
	}
	return remote.Join("\n", e.get("caption"), strings.Join(rows, "\n"))
}

// richText writes out text and its parts in the marks that a person would type. Ok is false for any other element.
func (v view) richText(e element) (text string, ok bool) {
	inline := func() string { return strings.Join(v.each(e["elements"]), "") }
	switch e.get("type") {
	case "mrkdwn":
		text = v.decode(e.get("text"))
	case "plain_text":
		text = unescape(e.get("text"))
	case "text":
		text = e.get("text")
	case "link", "citation":
		text = spellLink(e.get("url"), e.get("text"))
	case "rich_text_section":
		text = strings.TrimSuffix(inline(), "\n")
	case "rich_text_quote":
		text = remote.Quote(inline())
	case "rich_text_preformatted":
		text = "```\n" + inline() + "\n```"
	case "rich_text_list":
		text = v.list(e)
	case "user", "canvas_user_mention":
		text = v.mention(e.get("user_id"))
	case "usergroup", "team", "broadcast":
		text = "@" + e.get("usergroup_id") + e.get("team_id") + e.get("range")
	case "channel":
		text = "#" + e.get("channel_id")
	case "color":
		text = e.get("value")
	case "emoji":
		text = emoji(e)
	case "date":
		text = spellDate(int64(e.number("timestamp")), e.get("format"), e.get("url"))
	default:
		return "", false
	}
	if style, _ := e["style"].(map[string]any); style["strike"] == true { // the one style that reverses the sense
		text = "~" + text + "~"
	}
	return text, true
}

func (v view) list(e element) string {
	const maxIndent = 8
	items := v.each(e["elements"])
	for i, item := range items {
		mark := "- "
		if e.get("style") == "ordered" {
			mark = strconv.Itoa(e.number("offset")+i+1) + ". "
		}
		items[i] = strings.Repeat("  ", min(max(e.number("indent"), 0), maxIndent)) + mark + item
	}
	return strings.Join(items, "\n")
}

// emoji is the character itself, or the name of one that the workspace has made.
func emoji(e element) string {
	var runes []rune
	for hex := range strings.SplitSeq(e.get("unicode"), "-") {
		point, err := strconv.ParseInt(hex, 16, 32)
		if err != nil {
			return ":" + e.get("name") + ":"
		}
		runes = append(runes, rune(point))
	}
	return string(runes)
}
