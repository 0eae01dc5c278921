package agent

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"deckhand/internal/markdown"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// maxWorkerFile bounds each file that is copied back from a worker's sandbox.
const maxWorkerFile = 100 << 20

// HandIn is the name of the tool by which a worker ends.
const HandIn = "submit"

// Findings returns the latest that a worker has handed in, or nil.
func Findings(events []store.Event) *store.Findings {
	for _, event := range slices.Backward(events) {
		if event.Result != nil && event.Result.Findings != nil {
			return event.Result.Findings
		}
	}
	return nil
}

// cutShort returns the end of a worker that needs no more model calls, or nil.
func (r *run) cutShort(ctx context.Context) (*store.End, error) {
	if !r.isWorker {
		return nil, nil
	}
	_, latest := lastStep(r.events())
	// What it concluded without the searches that it wanted would read as "not found".
	if slices.ContainsFunc(latest, func(e store.Event) bool { return e.Result != nil && e.Result.Spent }) {
		return &store.End{Outcome: store.SearchSpent}, nil
	}
	if findings := Findings(latest); findings == nil || !findings.Final {
		return nil, nil
	}
	end := &store.End{Outcome: store.Answered}
	r.handBack(ctx, end)
	return end, ctx.Err()
}

// handBack adds to a sub-agent's end what it found and the files that it made. It returns those that it names and never wrote.
func (r *run) handBack(ctx context.Context, end *store.End) (missing []string) {
	words := end.Text
	if end.Findings = Findings(r.events()); end.Findings != nil {
		words = end.Findings.Text
	}
	// A worker's other files are its sources, or its subject.
	named := slices.DeleteFunc(namedFiles(words), func(name string) bool { return r.isWorker && !strings.Contains(name, "outputs/") })
	var entries []sandbox.Entry
	if usedSandbox(r.events()) || len(named) > 0 && !r.isWorker {
		if err := r.desk.inspect(ctx, func(box *sandbox.Box) (err error) {
			end.Files, end.Undelivered, named = nil, nil, namedFiles(words)
			if entries, err = box.Find(ctx, 2*maxListed, r.desk.Folder()); err == nil {
				r.addMade(ctx, box, end, entries)
			}
			named = slices.DeleteFunc(named, func(name string) bool { return exists(ctx, box, r.desk.Path(name)) })
			return err
		}); err != nil {
			end.Undelivered = append(end.Undelivered, store.Undelivered{File: store.File{Name: "outputs/"}, Problem: store.FileUnreadable})
			return nil
		}
	}
	known := Uncopied(r.events())
	for _, entry := range entries {
		known = append(known, store.File{Name: entry.Path})
	}
	for _, name := range named {
		if !slices.ContainsFunc(known, func(file store.File) bool { return path.Base(file.Name) == path.Base(name) }) {
			missing = append(missing, name)
			end.Undelivered = append(end.Undelivered, store.Undelivered{File: store.File{Name: name}, Problem: store.FileMissing})
		}
	}
	return missing
}

func exists(ctx context.Context, box *sandbox.Box, name string) bool {
	file, _, err := box.Open(ctx, name)
	return err == nil && file.Close() == nil
}

// addMade lists what a delegate changed in the folder, or copies out a worker's outputs.
func (r *run) addMade(ctx context.Context, box *sandbox.Box, end *store.End, entries []sandbox.Entry) {
	d := &delivery{ctx: ctx, desk: r.desk, box: box, end: end}
	for _, entry := range entries {
		switch name := strings.TrimPrefix(entry.Path, r.desk.Folder()+"/"); {
		case r.isWorker && strings.HasPrefix(name, "outputs/"):
			d.add(strings.TrimPrefix(name, "outputs/"), entry.Path, entry.Version(), nil)
		case !r.isWorker && entry.Modified.After(r.events()[0].At) && len(end.Files) < 2*maxFiles:
			end.Files = append(end.Files, store.File{Name: name, Size: entry.Size})
		}
	}
}

var (
	webAddress = regexp.MustCompile(`(?i)\b(?:https?://|www\.)\S+`)
	fileName   = regexp.MustCompile(`[\pL\pN_./~-]*[\pL\pN_]\.(?:csv|tsv|xlsx?|json|jsonl|parquet|pdf|docx|pptx|png|jpe?g|svg|zip|md|txt|html|py)\b`)
)

// namedFiles returns the files that a text links to or mentions.
func namedFiles(text string) []string {
	names := localLinks(text)
	for _, name := range fileName.FindAllString(webAddress.ReplaceAllString(text, ""), 2*maxFiles) {
		linked := slices.ContainsFunc(names, func(link string) bool { return strings.HasSuffix(link, path.Base(name)) })
		if !linked && markdown.FilePath(name) != "" {
			names = append(names, name)
		}
	}
	return names
}

// Unfinished says why a sub-agent ended without its result.
func Unfinished(outcome store.Outcome) say.Text {
	if reason, ok := say.Ended[outcome]; ok {
		return reason.With()
	}
	return say.EndedOtherwise.With(string(outcome))
}

// Gaps says which files a sub-agent did not hand back.
func Gaps(end *store.End, language say.Language) (gaps []string) {
	for _, file := range end.Undelivered {
		gaps = append(gaps, say.Gap[file.Problem].In(language, file.Name))
	}
	if end.Withheld {
		gaps = append(gaps, say.GapWithheld.In(language))
	}
	return gaps
}

func (r *run) reportDelegate(job *Job) (store.Result, error) {
	node := job.Nodes[0]
	end := node.End()
	if end == nil {
		return store.Result{Status: store.StatusFailed, Text: fmt.Sprintf("Job %d was cancelled before the %s began.", job.ID, job.Agent)}, nil
	}
	log, err := r.roster.Log(node.Tries[len(node.Tries)-1].Log)
	result := store.Result{Text: fmt.Sprintf("The %s has finished job %d.", job.Agent, job.ID), Saved: Uncopied(log)}
	if end.Outcome != store.Answered {
		result.Status = store.StatusFailed
		result.Text = fmt.Sprintf("The %s did not finish job %d: %s. Any files that it made are in the folder.", job.Agent, job.ID, Unfinished(end.Outcome))
	}
	var made []string
	for _, file := range slices.Concat(end.Files, result.Saved) {
		made = append(made, fmt.Sprintf("%q", file.Name))
	}
	if end.Text != "" {
		result.Text = Lines(result.Text, Untrusted(end.Text))
	}
	if len(made) > 0 {
		result.Text = Lines(result.Text, "New or changed in the folder meanwhile: "+strings.Join(made, ", "))
	}
	if gaps := Gaps(end, say.English); len(gaps) > 0 {
		result.Text = Lines(result.Text, "Beware: "+strings.Join(gaps, "; ")+".")
	}
	return result, err
}
