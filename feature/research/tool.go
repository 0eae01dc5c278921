// Package research has sub-agents study many things at once, and checks the sources that they and the lead cite.
//
// The lead orders a job in tool.go; a large one is first tried and priced (consent.go, price.go).
// foreman.go briefs each worker, who hands in by submit.go, where library.go checks each quote.
// row.go sums up the tries at a node, for the lead (digest.go) and the workbook (table.go).
// report.go turns the lead's draft into a document with checked references.
package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/store"
)

type arguments struct {
	Tasks       []taskArguments `json:"tasks,omitempty"`
	Goal        string          `json:"goal,omitempty"`
	Items       []scalar        `json:"items,omitempty" jsonschema:"for drop and retry, items or task ids; retry defaults to those that failed"`
	ItemsFile   string          `json:"items_file,omitempty"`
	ItemsColumn string          `json:"items_column,omitempty"`
	Columns     []string        `json:"columns,omitempty" jsonschema:"fix unit, currency and period in brackets: Revenue [USD millions, FY2025]"`
	KeyColumns  []string        `json:"key_columns,omitempty" jsonschema:"those that need two sources"`
	Job         int             `json:"job,omitempty"`
	Action      string          `json:"action,omitempty" jsonschema:"wait (also resumes), read, add (tasks, items or columns), drop, retry or cancel"`
	Part        int             `json:"part,omitempty" jsonschema:"for read"`
}

// Tool returns the lead's tool for starting and steering jobs. A job of more than askAbove items is tried on a few, and priced.
func Tool(askAbove int) agent.Tool {
	description := fmt.Sprintf("Have fresh researchers work in parallel, and wait for their checked results. Either tasks: a graph of up to %d, each "+
		"given the results that it needs. Or a table: a goal with %s in it, up to %d items (or items_file), and columns. "+
		"Goals must be complete in themselves. Or job and action, to steer one.", maxTasks, placeholder, maxItems)
	return agent.NewTool("research", description, func(ctx context.Context, desk *agent.Desk, a arguments) (store.Result, error) {
		return a.run(ctx, desk, askAbove)
	})
}

// run turns a call into an order, which the agent's loop carries out.
func (a arguments) run(ctx context.Context, desk *agent.Desk, askAbove int) (store.Result, error) {
	a.Action = strings.ToLower(strings.TrimSpace(a.Action))
	if slices.Contains([]string{"continue", "resume"}, a.Action) {
		a.Action = "wait"
	}
	job, others, err := a.job(desk)
	if err != nil {
		return store.Result{}, err
	}
	order, note := store.Order{Job: job.ID, Action: store.JobRun}, ""
	switch action := a.Action; {
	case job.ID == 0:
		order.Agent, order.Goal = agent.Researcher, strings.TrimSpace(a.Goal)
		note, err = a.add(ctx, desk, job, &order)
	case action == "cancel" || action == "wait" && job.Open && job.Cancelled: // to wait for that is not to undo it
		order.Action = store.JobCancel
	case action == "wait":
		order.Redo = toResume(job)
	case !job.IsWorker():
		err = fmt.Errorf("job %d is the %s's, and takes only wait or cancel", job.ID, job.Agent)
	case action == "read":
		text, err := digest(job, max(a.Part, 1))
		return store.Result{Text: text, Order: &store.Order{Job: job.ID, Action: store.JobRead}}, err
	case action == "add":
		note, err = a.add(ctx, desk, job, &order)
	case action == "drop":
		order.Drop, err = a.named(job)
	case action == "retry":
		order.Redo, err = a.toRetry(job)
	default:
		err = errors.New("the action must be wait, read, add, drop, retry or cancel")
	}
	if err == nil && order.Action == store.JobRun {
		err = holdBack(&order, job, a.Action == "wait", consentTo(desk.Events(), job.ID), askAbove-unpriced(desk.Events(), others))
	}
	if err != nil {
		return store.Result{}, err
	}
	result := desk.Order(order)
	result.Text = note
	return result, nil
}

// job returns the one that the call is about, which is empty if it starts another, and all the others.
func (a arguments) job(desk *agent.Desk) (job *agent.Job, others []*agent.Job, err error) {
	ids := agent.JobIDs(desk.Events())
	jobs, err := desk.Roster().Jobs(desk.Events(), ids...)
	// Models give a new job a number or an action of their own, and leave out the number of the latest.
	whole := len(a.Tasks) > 0 && a.Tasks[0].Goal != "" || a.Goal != "" && len(a.Columns) > 0
	steers := slices.Contains([]string{"drop", "retry", "cancel", "read"}, a.Action)
	if err != nil || whole && !steers && (a.Job == 0 || a.Job == len(jobs)+1) || a.Job == 0 && a.Action == "" {
		return &agent.Job{}, jobs, err
	}
	i := cmp.Or(a.Job, len(jobs)) - 1
	if i < 0 || i >= len(jobs) {
		return nil, nil, fmt.Errorf("there is no job %d; the jobs so far are %v", a.Job, ids)
	}
	return jobs[i], slices.Concat(jobs[:i], jobs[i+1:]), nil
}

// add puts new tasks, items or columns in an order, and returns what the lead should know of them.
func (a arguments) add(ctx context.Context, desk *agent.Desk, job *agent.Job, order *store.Order) (note string, err error) {
	isNew, wide := job.ID == 0, len(a.Items) > 0 || a.ItemsFile != "" || len(a.Columns) > 0
	switch {
	case len(a.Tasks) > 0 == wide:
		return "", errors.New("give either tasks, or a goal with items and columns")
	case !isNew && wide != (len(job.Columns) > 0):
		return "", errors.New("a graph takes more tasks, and a table more items or columns; otherwise start another job")
	case !wide:
		order.Add, err = graphNodes(job, a.Tasks)
		return "", err
	case isNew && (order.Goal == "" || len(a.Goal) > maxGoal || len(a.Columns) == 0):
		return "", fmt.Errorf("a table needs columns, and a goal of at most %d bytes with %s where each item goes", maxGoal, placeholder)
	}
	if order.Columns, err = parseColumns(a.Columns, a.KeyColumns, job.Columns); err != nil {
		return "", err
	}
	if a.ItemsFile != "" {
		listed, err := readItems(ctx, desk, a.ItemsFile, a.ItemsColumn)
		if err != nil {
			return "", err
		}
		a.Items = append(a.Items, listed...)
	}
	var skipped int
	if order.Add, skipped, err = itemNodes(job, a.Items); err != nil {
		return "", err
	}
	if len(order.Columns) > 0 {
		order.Redo = idsWhere(job, func(node *agent.Node) bool { return !node.Dropped })
	}
	if len(order.Add)+len(order.Redo) == 0 {
		return "", errors.New("there are no new items")
	}
	if skipped > 0 {
		note = fmt.Sprintf("%d blank or repeated items were left out.", skipped)
	}
	return note, nil
}
