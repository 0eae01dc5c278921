package research

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/agent/jobs"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/sandbox"
	"deckhand/store"
)

const (
	maxTasks, maxItems = 100, 1000
	maxLabel, maxGoal  = 500, 8000
	// maxItemsFile bounds a file of items, as JSON.
	maxItemsFile = 16 << 20
	placeholder  = "{item}"
)

type taskArguments struct {
	ID    scalar   `json:"id"`
	Goal  string   `json:"goal"`
	Needs []scalar `json:"needs,omitempty"`
}

// graphNodes checks tasks that are to join a job's graph.
func graphNodes(job *jobs.Job, tasks []taskArguments) ([]store.Node, error) {
	if total := len(job.Nodes) + len(tasks); total > maxTasks {
		return nil, fmt.Errorf("a graph has at most %d tasks, and this would have %d; for the same question about many things, use items", maxTasks, total)
	}
	var nodes []store.Node
	needs := map[string][]string{}
	for _, task := range tasks {
		node := store.Node{ID: trim.OneLine(string(task.ID)), Goal: strings.TrimSpace(task.Goal)}
		for _, need := range task.Needs {
			if id := trim.OneLine(string(need)); !slices.Contains(node.Needs, id) {
				node.Needs = append(node.Needs, id)
			}
		}
		switch _, twice := needs[node.ID]; {
		case node.ID == "" || node.Goal == "" || len(node.ID) > maxLabel || len(node.Goal) > maxGoal:
			return nil, fmt.Errorf("each task needs a short id, and a goal of at most %d bytes", maxGoal)
		case twice || job.Node(node.ID) != nil:
			return nil, fmt.Errorf("two tasks have the id %q", node.ID)
		}
		nodes, needs[node.ID] = append(nodes, node), node.Needs
	}
	for _, node := range nodes {
		for _, id := range node.Needs {
			if _, isNew := needs[id]; !isNew && job.Node(id) == nil {
				return nil, fmt.Errorf("task %q needs %q, which is no task's id", node.ID, id)
			}
		}
	}
	cleared := map[string]bool{}
	for _, node := range nodes {
		if cycle := cycleFrom([]string{node.ID}, needs, cleared); cycle != nil {
			return nil, fmt.Errorf("the tasks form a cycle, so none of them could start: %s", strings.Join(cycle, " needs "))
		}
	}
	return nodes, nil
}

// cycleFrom returns a cycle that can be reached from the last task of a trail, or nil. Cleared holds the tasks known to reach none.
func cycleFrom(trail []string, needs map[string][]string, cleared map[string]bool) []string {
	id := trail[len(trail)-1]
	if first := slices.Index(trail, id); first < len(trail)-1 {
		return trail[first:]
	}
	if !cleared[id] {
		for _, need := range needs[id] {
			if cycle := cycleFrom(append(trail, need), needs, cleared); cycle != nil {
				return cycle
			}
		}
		cleared[id] = true
	}
	return nil
}

// itemNodes checks items that are to join a job's table, and counts those that were blank or there already.
func itemNodes(job *jobs.Job, items []scalar) (nodes []store.Node, skipped int, err error) {
	seen := map[string]bool{"": true}
	for _, item := range items {
		id := trim.OneLine(string(item))
		if len(id) > maxLabel {
			return nil, 0, fmt.Errorf("an item has at most %d bytes, and one begins %.60q", maxLabel, id)
		}
		if !seen[id] && job.Node(id) == nil {
			nodes, seen[id] = append(nodes, store.Node{ID: id}), true
		}
	}
	if total := len(job.Nodes) + len(nodes); total > maxItems {
		return nil, 0, fmt.Errorf("a job has at most %d items, and this would have %d; split it", maxItems, total)
	}
	return nodes, len(items) - len(nodes), nil
}

// readItems takes a column of a file's first table that has it, or the lines of a text file.
func readItems(ctx context.Context, env *agent.ToolEnv, name, column string) (items []scalar, err error) {
	var content []byte
	isList := strings.EqualFold(path.Ext(name), ".txt") && column == ""
	if err := env.Sandbox.Use(ctx, func(box *sandbox.Box) error {
		source := env.Sandbox.Path(name)
		if !isList {
			source = env.Sandbox.Path(env.Files.OwnName(".results/items.json"))
			if err := box.Reader.Render(ctx, env.Sandbox.Path(name), sandbox.AsJSON, source); err != nil {
				return err
			}
		}
		var cut bool
		if content, cut, err = box.Files.Read(ctx, source, maxItemsFile); cut {
			return errors.New("it is too large; save the items alone in another file")
		}
		return err
	}); err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	if !isList {
		return columnOf(content, column)
	}
	for line := range strings.Lines(strings.ToValidUTF8(strings.TrimPrefix(string(content), "\uFEFF"), "\uFFFD")) {
		items = append(items, scalar(line))
	}
	return items, nil
}

func columnOf(content []byte, wanted string) (items []scalar, err error) {
	var file struct {
		Tables []struct {
			Columns []struct{ Name string }
			Rows    [][]json.RawMessage
		}
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return nil, err
	}
	var names []string
	for _, table := range file.Tables {
		for i, column := range table.Columns {
			if names = append(names, column.Name); !strings.EqualFold(column.Name, wanted) && (wanted != "" || len(table.Columns) > 1) {
				continue
			}
			items = make([]scalar, len(table.Rows))
			for n, cells := range table.Rows {
				if i < len(cells) && err == nil {
					err = json.Unmarshal(cells[i], &items[n])
				}
			}
			return items, err
		}
	}
	if len(names) == 0 {
		return nil, errors.New("items_file has no table; save the items in a .txt file, one to a line")
	}
	return nil, fmt.Errorf("set items_column to one of the file's columns: %.600q", strings.Join(names, ", "))
}

func idsWhere(job *jobs.Job, matches func(*jobs.Node) bool) (ids []string) {
	for _, node := range job.Nodes {
		if matches(node) {
			ids = append(ids, node.ID)
		}
	}
	return ids
}

// named returns the ids of the nodes that the call names.
func (a arguments) named(job *jobs.Job) (ids []string, err error) {
	for _, task := range a.Tasks {
		a.Items = append(a.Items, task.ID)
	}
	for _, item := range a.Items {
		id := trim.OneLine(string(item))
		if job.Node(id) == nil {
			alike := idsWhere(job, func(node *jobs.Node) bool { return strings.EqualFold(node.ID, id) })
			if len(alike) != 1 {
				return nil, fmt.Errorf("job %d has no item or task %q, so nothing was changed", job.ID, id)
			}
			id = alike[0]
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, errors.New("name the items or task ids in items")
	}
	return ids, nil
}

func (a arguments) toRetry(job *jobs.Job) ([]string, error) {
	if len(a.Items)+len(a.Tasks) > 0 {
		return a.named(job)
	}
	ids := idsWhere(job, func(node *jobs.Node) bool { return rowOf(job, node, say.English).status == rowFailed })
	if len(ids) == 0 {
		return nil, errors.New("nothing has failed; to retry others, name them in items")
	}
	return ids, nil
}

// toResume returns the nodes that were stopped or cut short by a limit, rather than having failed.
func toResume(job *jobs.Job) []string {
	halt := job.Halt()
	return idsWhere(job, func(node *jobs.Node) bool {
		end := node.End()
		return end != nil && !node.Dropped && (node.Parked() || end.Outcome == halt)
	})
}
