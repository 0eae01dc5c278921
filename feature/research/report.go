package research

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/sandbox"
	"deckhand/store"
)

const maxDraft, maxReferences = 2 << 20, 500

type reportArguments struct {
	Path      string              `json:"path"`
	Citations []citationArguments `json:"citations" jsonschema:"in the order of their numbers; quote exactly, 20 characters or more"`
}

func report(ctx context.Context, env *agent.ToolEnv, a reportArguments) (result store.Result, err error) {
	if len(a.Citations) > maxReferences {
		return result, fmt.Errorf("a report has at most %d citations", maxReferences)
	}
	work := history.CurrentWork(env.Events())
	all, err := env.Jobs.Jobs(env.Events(), jobs.IDs(work)...)
	if err != nil {
		return result, err
	}
	var logs []string
	doc := document{language: env.Language()}
	for _, job := range all {
		doc.disagreements = append(doc.disagreements, disagreementsIn(job, doc.language)...)
		for _, node := range job.Nodes {
			if logs = append(logs, node.Logs()...); len(columnsOf(job)) == 0 {
				doc.taskIDs = append(doc.taskIDs, node.ID)
			}
		}
	}
	if doc.sources, err = newPageIndex(env, work, logs); err != nil {
		return result, err
	}
	var faults []string
	for i, cited := range a.Citations {
		citation, err := doc.sources.check(cited.URL, cited.Quote)
		if err != nil {
			return result, err
		}
		if doc.citations = append(doc.citations, citation); citation.Fault != "" {
			faults = append(faults, fmt.Sprintf("[%d]: %s.", i+1, citation.Fault))
		}
	}

	stem := "outputs/" + strings.TrimSuffix(path.Base(a.Path), path.Ext(a.Path))
	var remarks string
	if err := env.Sandbox.Use(ctx, func(box *sandbox.Box) (err error) {
		remarks, err = writeReport(ctx, env, box, &doc, a.Path, stem)
		return err
	}); err != nil {
		return result, err
	}
	tally := tallyOf(path.Base(stem)+".pdf", doc.citations)
	result.Payload = tallies.New(*tally)
	result.Text = history.Lines(fmt.Sprintf("Wrote %s.pdf and %[1]s.md. %d of %d quotes were found in their sources.", stem, tally.Found, tally.Quotes), remarks)
	if len(faults) > 0 {
		result.Text = history.Lines(result.Text, "These are marked as unverified:", history.Lines(faults...))
		result.Advice = "Mend or remove them and call report again, or tell the person."
	}
	if slices.ContainsFunc(doc.citations, func(c Citation) bool { return c.Fault == faultUnread }) {
		result.Advice = history.Lines(result.Advice, "A page from an earlier task counts once you fetch it again, or open its job with research_job and action read.")
	}
	if len(doc.idsShown) > 0 {
		result.Advice = history.Lines(result.Advice, fmt.Sprintf("It shows the task ids %.300q, which mean nothing to its reader. Reword that, and call report again.", strings.Join(doc.idsShown, ", ")))
	}
	if len(doc.unread) > 0 {
		result.Text = history.Lines(result.Text, fmt.Sprintf("It lists %d of your links as not read.", len(doc.unread)))
	}
	return result, nil
}

// writeReport writes the finished Markdown and its PDF, and returns the PDF writer's remarks.
func writeReport(ctx context.Context, env *agent.ToolEnv, box *sandbox.Box, doc *document, draftName, stem string) (string, error) {
	draft, cut, err := box.Files.Read(ctx, env.Sandbox.Path(draftName), maxDraft)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read (%w); write the Markdown to a file first", draftName, err)
	}
	if cut || slices.Contains(draft, 0) || strings.TrimSpace(string(draft)) == "" {
		return "", fmt.Errorf("%s must be Markdown text, of at most %d MB", draftName, maxDraft>>20)
	}
	finished, err := doc.finish(string(draft))
	if err != nil {
		return "", err
	}
	if err := box.Files.Write(ctx, env.Sandbox.Path(stem+".md"), strings.NewReader(finished)); err != nil {
		return "", err
	}
	return assemble(ctx, env, box, "report", env.Sandbox.Path(stem+".md"), env.Sandbox.Path(stem+".pdf"))
}
