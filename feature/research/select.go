package research

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/agent/jobs"
	"deckhand/internal/say"
	"deckhand/internal/trim"
)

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
