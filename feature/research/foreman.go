package research

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// needsBudget bounds the bytes that a worker is given of the results that it needs.
const needsBudget = 24_000

// Foreman is the [agent.Foreman] of researchers.
type Foreman struct{}

// Brief is the same size for the last of a thousand items as for the first.
func (Foreman) Brief(lead []store.Event, job *agent.Job, node *agent.Node) store.Message {
	assignment := &store.Assignment{Columns: openColumns(job, node)}
	goal := node.Goal
	if len(job.Columns) > 0 {
		if goal = strings.ReplaceAll(job.Goal, placeholder, node.ID); !strings.Contains(job.Goal, placeholder) {
			goal += "\nDo this for one item alone: " + node.ID
		}
	}
	var lines []string
	if len(assignment.Columns) > 0 {
		lines = append(lines, "[Deckhand] Submit a cell for each of these columns. Where brackets fix a unit, currency or period, keep to it. Give a number bare, like 1234.5, however the source writes it.")
	}
	for _, column := range assignment.Columns {
		if lines = append(lines, "- "+label(column)); column.Key {
			lines[len(lines)-1] += " (key: give a cell from each of two independent sites)"
		}
	}
	for _, id := range node.Needs {
		r := rowOf(job, job.Node(id), say.English)
		entry := r.entry(job)
		if kept := trim.Head(entry, needsBudget/len(node.Needs)); kept != entry {
			entry = kept + "\n[cut]"
		}
		lines = append(lines, "[Deckhand] An earlier result, whose quotes you may cite. "+agent.Untrusted(entry))
		assignment.Inputs = append(assignment.Inputs, filesOf(job, r.node)...)
	}
	for _, upload := range agent.UploadsNamed(lead, goal) {
		assignment.Inputs = append(assignment.Inputs, upload)
		lines = append(lines, fmt.Sprintf("[Deckhand] %q is in your folder.", upload.Name))
	}
	for _, earlier := range upstream(job, node, nil) {
		assignment.Sources = append(assignment.Sources, earlier.Logs()...)
	}
	return store.Message{Text: agent.Lines(append(lines, goal)...), Assignment: assignment}
}

// openColumns leaves out those that an earlier try has settled, unless that is all of them.
func openColumns(job *agent.Job, node *agent.Node) []store.Column {
	open := slices.DeleteFunc(slices.Clone(job.Columns), func(column store.Column) bool {
		findings := bestFor(node, column)
		return backs(findings, column) && findings.Confidence >= sureEnough &&
			!slices.ContainsFunc(cellsIn(findings, column), func(cell store.Cell) bool { return cell.Fault != "" })
	})
	if len(open) == 0 {
		return job.Columns
	}
	return open
}

// upstream adds to found all that a node needs, directly or not.
func upstream(job *agent.Job, node *agent.Node, found []*agent.Node) []*agent.Node {
	for _, id := range node.Needs {
		if need := job.Node(id); !slices.Contains(found, need) {
			found = upstream(job, need, append(found, need))
		}
	}
	return found
}

// Report assembles the table, if the job has one, and gives the lead the first batch of findings.
func (Foreman) Report(ctx context.Context, desk *agent.Desk, job *agent.Job) (result store.Result, err error) {
	language := desk.Language()
	rows := rowsOf(job, language)
	if result.Text, err = digest(job, 1); err != nil {
		return result, err
	}
	var citations []store.Citation
	for _, r := range rows {
		citations, result.Saved = append(citations, r.citations()...), append(result.Saved, filesOf(job, r.node)...)
	}
	halt := job.Halt()
	done, total := job.Progress()
	if job.Trial && !job.Cancelled && halt == "" && done < total {
		return askPrice(desk, job, rows, language, result)
	}

	result.Tally = tallyOf("", citations)
	next := "You can retry what failed, or add to the job. When you have enough, write it up with report."
	if done < total {
		next = fmt.Sprintf("The other %d are parked. When the person says to continue, use research with action wait.", total-done)
		if halt != "" {
			result.Parked = &store.Parked{Count: total - done, Cause: halt}
			next = fmt.Sprintf("It halted, as %s. Deliver what is done, and do not call the rest not found. %s", agent.Unfinished(halt), next)
		}
	}
	if len(job.Columns) > 0 {
		result.Tally.File = fmt.Sprintf("research-%d.xlsx", job.ID)
		name := "outputs/" + result.Tally.File
		if err := saveTable(ctx, desk, job, sheetsOf(job, rows, language), name); err != nil {
			return result, fmt.Errorf("%w; to try again, use research with action wait", err)
		}
		next = fmt.Sprintf("Every row is in %s, which goes with your answer. Never retype it: to analyse it, use load_table(%q, sheet=%q).\n%s", name, name, say.SheetResults.In(language), next)
	}
	result.Text = agent.Lines(result.Text, next)
	return result, nil
}
