package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/agent/jobs"
	"deckhand/store"
)

const (
	// A job with more nodes than maxDrawn, or with a table to fill, is shown as a square for each.
	maxDrawn = 24
	// The style sheet gives the rows of a graph these proportions.
	nodeHeight, rowGap = 66, 30
)

// chart is a job of workers: Rows and Edges if it is drawn as a graph, and always Nodes.
type chart struct {
	Ordered time.Time
	agent.JobView
	Nodes []*chartNode
	// Rows hold nil where an edge passes through.
	Rows  [][]*chartNode
	Edges []chartEdge
	Done  int
	Total int
}

type chartNode struct {
	span
	store.Node
	Added time.Time
	// Log is that of its latest try, if it has had one.
	Log    string
	Values []agent.Source
}

// chartEdge is an SVG path in a box 1000 wide.
type chartEdge struct {
	Path string
	To   *chartNode
}

func chartOf(views *agent.Views, job jobRecord, live bool) *chart {
	c := &chart{Ordered: job.ordered, JobView: views.Job(job.Job)}
	for _, record := range job.nodes {
		node := nodeOf(views, job.Job, record, c.Columns, live && !job.Cancelled)
		if c.Nodes = append(c.Nodes, node); node.State != dropped {
			c.Total++
		}
		if node.State == done || node.State == failed {
			c.Done++
		}
	}
	if len(c.Columns) == 0 && len(c.Nodes) <= maxDrawn {
		c.layOut()
	}
	return c
}

func nodeOf(views *agent.Views, job *jobs.Job, record nodeRecord, columns []agent.Column, live bool) *chartNode {
	node := &chartNode{span: span{State: waiting}, Node: record.Node, Added: record.added, Values: make([]agent.Source, len(columns))}
	for _, try := range record.tries {
		node.Log, node.Began, node.Ended = try.log, try.began, try.ended
		switch {
		case try.end == nil:
			node.State = running
		case try.end.HandedIn != nil:
			node.State = done
			node.takeValues(columns, cmp.Or(views.Findings(job, try.end), &agent.Findings{}).Sources)
		case jobs.Parks(try.end.Outcome):
			node.State = notDone
		default:
			node.State = failed
		}
	}
	if record.dropped {
		node.State = dropped
	} else if !live && (node.State == waiting || node.State == running) {
		node.State = notDone
	}
	return node
}

// takeValues prefers a value whose quote was found.
func (n *chartNode) takeValues(columns []agent.Column, cells []agent.Source) {
	for _, cell := range cells {
		i := slices.IndexFunc(columns, func(column agent.Column) bool { return column.Name == cell.Column })
		if i >= 0 && cell.Value != "" && (n.Values[i].Value == "" || !n.Values[i].Verified) {
			n.Values[i] = cell
		}
	}
}

// Height is that of the box in which the edges are drawn.
func (c *chart) Height() int { return len(c.Rows)*(nodeHeight+rowGap) - rowGap }

// slot is a place in a row, for a node or for the edges that pass from one in a higher row.
type slot struct {
	node   *chartNode
	passes bool
	from   []*slot
	x      float64
}

// layOut puts each node a row below the lowest that it needs, and near those.
func (c *chart) layOut() {
	var rows [][]*slot
	// trails holds a node's slot, and below it those through which its edges pass.
	trails, rowOf := map[string][]*slot{}, map[string]int{}
	put := func(row int, s *slot) {
		if row == len(rows) {
			rows = append(rows, nil)
		}
		rows[row], trails[s.node.ID] = append(rows[row], s), append(trails[s.node.ID], s)
	}
	var place func(node *chartNode) int
	place = func(node *chartNode) int {
		if row, placed := rowOf[node.ID]; placed {
			return row
		}
		rowOf[node.ID] = 0
		needs := slices.DeleteFunc(slices.Clone(c.Nodes), func(other *chartNode) bool { return !slices.Contains(node.Needs, other.ID) })
		row, s := 0, &slot{node: node}
		for _, need := range needs {
			row = max(row, place(need)+1)
		}
		for _, need := range needs {
			for below := rowOf[need.ID] + len(trails[need.ID]); below < row; below++ {
				put(below, &slot{node: need, passes: true, from: slices.Clone(trails[need.ID][len(trails[need.ID])-1:])})
			}
			s.from = append(s.from, trails[need.ID][row-1-rowOf[need.ID]])
		}
		rowOf[node.ID] = row
		put(row, s)
		return row
	}
	for _, node := range c.Nodes {
		place(node)
	}
	for _, row := range rows {
		c.addRow(row)
	}
}

func (c *chart) addRow(row []*slot) {
	for _, s := range row {
		for _, from := range s.from {
			s.x += from.x / float64(len(s.from))
		}
	}
	slices.SortStableFunc(row, func(a, b *slot) int { return cmp.Compare(a.x, b.x) })
	top, nodes := len(c.Rows)*(nodeHeight+rowGap), make([]*chartNode, len(row))
	for i, s := range row {
		s.x = 1000 * (float64(i) + 0.5) / float64(len(row))
		var path strings.Builder
		for _, from := range s.from {
			fmt.Fprintf(&path, "M%.0[1]f %[2]dC%.0[1]f %[3]d %.0[4]f %[3]d %.0[4]f %[5]d", from.x, top-rowGap, top-rowGap/2, s.x, top)
		}
		if s.passes {
			fmt.Fprint(&path, "v", nodeHeight)
		} else {
			nodes[i] = s.node
		}
		if path.Len() > 0 {
			c.Edges = append(c.Edges, chartEdge{path.String(), s.node})
		}
	}
	c.Rows = append(c.Rows, nodes)
}
