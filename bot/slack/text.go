package slack

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"deckhand/internal/trim"
)

var (
	token        = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	userToken    = regexp.MustCompile(`<@\w+>`)
	mentionToken = regexp.MustCompile(`<(@\w+|!here|!channel|!everyone|!subteam\^\w+)(?:\|[^<>]*)?>[:,]? ?`)

	// These three are all that Slack escapes.
	escape   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	unescape = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace
)

// mentioned lists whom a text names, such as "@U1" or "!here".
func mentioned(text string) []string {
	var names []string
	for _, match := range mentionToken.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

func withoutMention(text, user string) string {
	return mentionToken.ReplaceAllStringFunc(text, func(mention string) string {
		if mentioned(mention)[0] == "@"+user {
			return ""
		}
		return mention
	})
}

// withNames labels each mention of a user with their name, if they have one.
func withNames(text string, nameOf func(user string) string) string {
	return userToken.ReplaceAllStringFunc(text, func(mention string) string {
		user := mention[2 : len(mention)-1]
		return "<@" + user + "|" + escape(nameOf(user)) + ">"
	})
}

func paragraphs(texts ...string) string {
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n"))
}

// decode turns Slack's text into what the person typed. Tokens go first, so
// that typed angle brackets are never taken for one.
func decode(text string) string {
	return unescape(token.ReplaceAllStringFunc(text, func(whole string) string {
		match := token.FindStringSubmatch(whole)
		target, label := match[1], match[2]
		switch sigil, name := target[:1], target[1:]; sigil {
		case "@", "#":
			return sigil + cmp.Or(strings.TrimPrefix(label, sigil), name)
		case "!":
			return cmp.Or(label, "@"+strings.TrimPrefix(name, "subteam^"))
		default:
			return spellLink(target, label)
		}
	}))
}

func spellLink(url, label string) string {
	// Slack links whatever looks like an address, "main.py" included.
	for _, scheme := range []string{"", "http://", "https://", "mailto:", "tel:"} {
		if url == scheme+label {
			return label
		}
	}
	if label == "" {
		return url
	}
	return label + " (" + url + ")"
}

// element is a block, or anything inside one.
type element struct {
	Type string `json:"type"`
	ID   string `json:"block_id"`
	// Text is a string in the elements of a table, and an object in other blocks.
	Text     any         `json:"text"`
	URL      string      `json:"url"`
	Value    any         `json:"value"`
	Elements []element   `json:"elements"`
	Fields   []element   `json:"fields"`
	Rows     [][]element `json:"rows"`
}

// tables returns the pasted tables, which a message's text omits, as
// tab-separated lines.
func tables(blocks []element) []string {
	var found []string
	for _, block := range blocks {
		var lines []string
		for _, row := range block.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = trim.OneLine(cell.words())
			}
			lines = append(lines, strings.Join(cells, "\t"))
		}
		if len(lines) > 0 {
			found = append(found, strings.Join(lines, "\n"))
		}
	}
	return found
}

// shown is the text of a message's blocks, without its buttons and small print.
func shown(blocks []element) string {
	var texts []string
	for _, block := range blocks {
		switch block.Type {
		case "actions", "context":
		case "table":
			texts = append(texts, tables([]element{block})...)
		default:
			texts = append(texts, strings.TrimSpace(block.words()))
			for _, field := range block.Fields {
				texts = append(texts, decode(field.words()))
			}
		}
	}
	return paragraphs(texts...)
}

func (e element) words() string {
	text, _ := e.Text.(string)
	if object, ok := e.Text.(map[string]any); ok {
		inner, _ := object["text"].(string)
		text = decode(inner)
	}
	if number, ok := e.Value.(float64); ok && text == "" {
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if e.URL != "" {
		text = spellLink(e.URL, text)
	}
	for _, child := range e.Elements {
		if text += child.words(); e.Type == "rich_text" || e.Type == "rich_text_list" {
			text = strings.TrimSuffix(text, "\n") + "\n"
		}
	}
	return text
}
