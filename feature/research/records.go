package research

import (
	"cmp"
	"slices"

	"deckhand/agent/jobs"
	"deckhand/feature/research/internal/quote"
	"deckhand/internal/say"
	"deckhand/store"
)

// What research keeps in the logs.
const (
	// detailsPayload is stored with an order, and assignments with a worker's first message.
	detailsPayload  store.PayloadKind[orderDetails] = "research_terms"
	assignments     store.PayloadKind[Assignment]   = "research_assignment"
	findingsPayload store.PayloadKind[Findings]     = "research_findings"
	// tallies are stored with a job's outcome, and with a report.
	tallies store.PayloadKind[Tally] = "research_tally"
)

// orderDetails is the part of an order that only research reads.
type orderDetails struct {
	// Columns extend the job's table.
	Columns []Column `json:"columns,omitempty"`
	// Trial is set if the order starts only a few nodes, from which the rest will be priced.
	Trial bool `json:"trial,omitempty"`
}

// order is a [store.Order] while it is being built, before its details become its payload.
type order struct {
	store.Order
	orderDetails
}

func detailsOf(order *store.Order) orderDetails {
	return *cmp.Or(detailsPayload.In(order.Payload), &orderDetails{})
}

// columnsOf is empty for a job that is a graph. In a table, each node's id is its item.
func columnsOf(job *jobs.Job) (columns []Column) {
	for _, order := range job.Orders {
		columns = append(columns, detailsOf(order).Columns...)
	}
	return columns
}

func isTrial(job *jobs.Job) bool {
	for _, order := range slices.Backward(job.Orders) {
		if order.Action == store.JobRun || order.Action == store.JobCancel {
			return detailsOf(order).Trial
		}
	}
	return false
}

func findingsOf(end *store.End) *Findings { return findingsPayload.In(end.HandedIn) }

// Column is something to find out about every item.
type Column struct {
	Name string `json:"name"`
	// Unit fixes the unit, currency and period for every row.
	Unit string `json:"unit,omitempty"`
	// Key is set if a value should come from two sites.
	Key bool `json:"key,omitempty"`
}

// Assignment tells submit what a worker was asked for.
type Assignment struct {
	Columns []Column `json:"columns,omitempty"`
	// Sources names the logs whose pages it may quote, besides its own.
	Sources []string `json:"sources,omitempty"`
}

// Findings is what a worker handed in, as the program checked it.
type Findings struct {
	Confidence float64    `json:"confidence"`
	Text       string     `json:"text,omitempty"`
	Citations  []Citation `json:"citations,omitempty"`
	Cells      []Cell     `json:"cells,omitempty"`
	// Conflicts says where its sources disagree.
	Conflicts string `json:"conflicts,omitempty"`
}

// Cell is one source's value for a column. Value is empty if none was found.
type Cell struct {
	Column string `json:"column"`
	Value  string `json:"value,omitempty"`
	Citation
}

// Citation is a quote and the page that it is said to come from.
type Citation struct {
	URL   string `json:"url,omitempty"`
	Quote string `json:"quote,omitempty"`
	Title string `json:"title,omitempty"`
	// Fault is why it failed the check, and empty if it passed.
	Fault fault `json:"fault,omitempty"`
}

// fault says why a citation failed its check. It is stored.
type fault string

const (
	faultUnread   fault = "unread"
	faultAbsent   fault = "absent"
	faultNoQuote  fault = "no_quote"
	faultNoSource fault = "no_source"
	faultOwn      fault = "own_page"
	faultEcho     fault = "echo"
	faultShort    fault = "short"
)

// faultTexts says, for a person, whether a citation passed its check and why not.
var faultTexts = map[fault]say.Text{
	"":            say.New("found in the source", "已在来源中找到").With(),
	faultUnread:   say.New("this page was not read", "没有读过这个网页").With(),
	faultAbsent:   say.New("the quote is not in the page", "网页中没有这段引文").With(),
	faultNoQuote:  say.New("there is no quote", "没有引文").With(),
	faultNoSource: say.New("a value was given with no source", "给出了数值，但没有来源").With(),
	faultOwn:      say.New("the page is one that the agent served or ran a script on", "这个网页由助手自己提供，或被它运行过脚本").With(),
	faultEcho:     say.New("the page only repeats what it was asked", "网页只是重复了查询的内容").With(),
	faultShort:    say.New("the quote is under %d characters (%d in CJK) and is not a whole table row", "引文不足 %d 个字符（中日韩文为 %d 个），也不是表格中完整的一行").With(quote.MinLength, quote.MinLengthCJK),
}

// String is for a model to read.
func (f fault) String() string { return faultTexts[f].String() }

// Tally counts the quotes behind a result. File is empty for findings that only the lead has read.
type Tally struct {
	File   string `json:"file"`
	Quotes int    `json:"quotes"`
	Found  int    `json:"found"`
}
