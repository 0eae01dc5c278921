package telegram

import (
	"cmp"
	"encoding/json"
	"strings"

	"deckhand/bot/internal/remote"
	"deckhand/internal/trim"
)

// richNode is any part of a rich message: the whole, a block, an item of a list, a cell or a stretch of text.
type richNode struct {
	Type string `json:"type"`
	// Literal is set for a node that is only a string.
	Literal string `json:"-"`

	Label      string      `json:"label"`
	HasBox     bool        `json:"has_checkbox"`
	Ticked     bool        `json:"is_checked"`
	Summary    richNodes   `json:"summary"`
	Text       richNodes   `json:"text"`
	Expression string      `json:"expression"`
	Emoji      string      `json:"alternative_text"`
	Items      richNodes   `json:"items"`
	Blocks     richNodes   `json:"blocks"`
	Cells      []richNodes `json:"cells"`
	Colspan    int         `json:"colspan"`
	Rowspan    int         `json:"rowspan"`
	Caption    richNodes   `json:"caption"`
	Credit     richNodes   `json:"credit"`

	// These are what the text leads to.
	URL      string `json:"url"`
	Email    string `json:"email_address"`
	Phone    string `json:"phone_number"`
	Time     int64  `json:"unix_time"`
	Username string `json:"username"`
	User     user   `json:"user"`

	files
	VoiceNote *media    `json:"voice_note"`
	Location  *location `json:"location"`
}

// richNodes is a string, a node or a list of those, which Telegram uses in the same places.
type richNodes []richNode

// UnmarshalJSON never fails: that would end the reading of the whole update, where an odd field is only left empty.
func (nodes *richNodes) UnmarshalJSON(data []byte) error {
	var (
		node richNode
		list []richNodes
	)
	switch data[0] {
	case '[':
		_ = json.Unmarshal(data, &list)
		for _, inner := range list {
			*nodes = append(*nodes, inner...)
		}
		return nil
	case '"':
		_ = json.Unmarshal(data, &node.Literal)
	case '{':
		_ = json.Unmarshal(data, &node)
	default:
		return nil
	}
	*nodes = richNodes{node}
	return nil
}

// walk visits each node, in the order of reading.
func (nodes richNodes) walk(visit func(richNode)) {
	for _, n := range nodes {
		visit(n)
		for _, children := range append([]richNodes{n.Summary, n.Text, n.Items, n.Blocks, n.Caption, n.Credit}, n.Cells...) {
			children.walk(visit)
		}
	}
}

// words joins the words of the nodes, without the name of one bot.
func (nodes richNodes) words(separator string, addressee user) string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = n.words(addressee)
	}
	return remote.Join(separator, texts...)
}

func (n richNode) names(me user) bool {
	return entity{Type: n.Type, User: n.User}.names(me, "@"+n.Username)
}

// words gives a line for each block, and a table's rows with tabs between their cells.
func (n richNode) words(addressee user) string {
	if n.names(addressee) {
		return ""
	}
	text := aside(n.Literal+n.Text.words("", addressee)+n.Expression+n.Emoji, cmp.Or(n.URL, n.Email, n.Phone))
	if n.Time != 0 {
		text = aside(text, remote.Moment(n.Time))
	}
	text = remote.Join("\n", n.Summary.words("", addressee), text, n.Items.words("\n", addressee), n.Blocks.words("\n", addressee),
		richTable(n.Cells, addressee), extras{Location: n.Location}.describe(), n.Caption.words("", addressee))
	if credit := n.Credit.words("", addressee); credit != "" {
		text = remote.Join("\n", text, "— "+credit)
	}
	if n.HasBox {
		text = checkbox(n.Ticked) + text
	}
	switch n.Type {
	case "strikethrough":
		return "~~" + text + "~~"
	case "superscript":
		return "^(" + text + ")"
	case "subscript":
		return "_(" + text + ")"
	case "blockquote", "pullquote":
		return remote.Quote(text)
	}
	return remote.Join(" ", n.Label, text)
}

// maxSpan bounds the columns that one cell can cover.
const maxSpan = 20

// richTable leaves an empty cell wherever a merged one reaches, so that figures stay under their headings.
func richTable(rows []richNodes, addressee user) string {
	lines := make([]string, len(rows))
	coveredUntil := map[int]int{} // for a column, the first row that is free again
	for r, row := range rows {
		var cells []string
		for _, cell := range row {
			for coveredUntil[len(cells)] > r {
				cells = append(cells, "")
			}
			text := trim.OneLine(cell.words(addressee))
			for range min(max(cell.Colspan, 1), maxSpan) {
				coveredUntil[len(cells)] = r + cell.Rowspan
				cells, text = append(cells, text), ""
			}
		}
		lines[r] = strings.Join(cells, "\t")
	}
	return strings.Join(lines, "\n")
}
