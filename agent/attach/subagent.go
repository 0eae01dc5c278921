package attach

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/internal/markdown"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// ForDelegate names in a delegate's end the files that it changed, which stay in the folder.
// It returns those that its words name and that it never wrote.
func (c Collector) ForDelegate(ctx context.Context, end *store.End) (missing []string) {
	named := namedFiles(ctx, end.Text)
	if !history.UsedSandbox(c.task()) && len(named) == 0 {
		return nil
	}
	return c.check(ctx, end, named, func(_ workspace.Box, name string, entry sandbox.Entry) {
		if entry.Modified.After(c.task()[0].At) && len(end.Files) < 2*maxFiles {
			end.Files = append(end.Files, store.File{Name: name, Size: entry.Size})
		}
	})
}

// ForWorker is ForDelegate for a sub-agent whose sandbox is about to go, so its outputs are copied out.
func (c Collector) ForWorker(ctx context.Context, end *store.End, words string) (missing []string) {
	named := namedFiles(ctx, words)
	if !history.UsedSandbox(c.task()) { // so the other files that it names are its sources, or its subject
		return c.noteMissing(end, slices.DeleteFunc(named, func(name string) bool { return !strings.Contains(name, "outputs/") }), nil)
	}
	var s selection
	return c.check(ctx, end, named, func(box workspace.Box, name string, entry sandbox.Entry) {
		if s.box != box {
			s = selection{ctx: ctx, workspace: c.Workspace, box: box, end: end}
		}
		if name, isOutput := strings.CutPrefix(name, "outputs/"); isOutput {
			s.add(name, entry.Path, entry.Version(), nil)
		}
	})
}

// check hands add each file in the folder, and returns the named ones that are nowhere.
func (c Collector) check(ctx context.Context, end *store.End, named []string, add func(box workspace.Box, name string, entry sandbox.Entry)) (missing []string) {
	var entries []sandbox.Entry
	var absent []string
	if err := c.Workspace.Inspect(ctx, func(box workspace.Box) (err error) {
		end.Files, end.Undelivered = nil, nil
		entries, err = box.Find(ctx, 2*maxListed, c.Workspace.Folder())
		for _, entry := range entries {
			add(box, strings.TrimPrefix(entry.Path, c.Workspace.Folder()+"/"), entry)
		}
		absent = slices.DeleteFunc(slices.Clone(named), func(name string) bool { return probe(ctx, box, c.Workspace.Path(name)) == nil })
		return err
	}); err != nil {
		end.Undelivered = append(end.Undelivered, store.Undelivered{File: store.File{Name: "outputs/"}, Problem: store.FileUnreadable})
		return nil
	}
	return c.noteMissing(end, absent, entries)
}

// noteMissing forgives a file that is in another folder than the agent says, or is still on its way in.
func (c Collector) noteMissing(end *store.End, absent []string, entries []sandbox.Entry) (missing []string) {
	known := history.Uncopied(c.task())
	for _, entry := range entries {
		known = append(known, store.File{Name: entry.Path})
	}
	for _, name := range absent {
		if !slices.ContainsFunc(known, func(file store.File) bool { return path.Base(file.Name) == path.Base(name) }) {
			missing = append(missing, name)
			end.Undelivered = append(end.Undelivered, store.Undelivered{File: store.File{Name: name}, Problem: store.FileMissing})
		}
	}
	return missing
}

var (
	webAddress = regexp.MustCompile(`(?i)\b(?:https?://|www\.)\S+`)
	fileName   = regexp.MustCompile(`[\pL\pN_./~-]*[\pL\pN_]\.(?:csv|tsv|xlsx?|json|jsonl|parquet|pdf|docx|pptx|png|jpe?g|svg|zip|md|txt|html|py)\b`)
)

// namedFiles returns the files that a text links to or mentions.
func namedFiles(ctx context.Context, text string) []string {
	names := localLinks(ctx, text)
	for _, name := range fileName.FindAllString(webAddress.ReplaceAllString(text, ""), 2*maxFiles) {
		linked := slices.ContainsFunc(names, func(link string) bool { return strings.HasSuffix(link, path.Base(name)) })
		if !linked && markdown.FilePath(name) != "" {
			names = append(names, name)
		}
	}
	return names
}

// gap names a file that a sub-agent did not hand back.
var gap = map[store.FileProblem]say.Phrase{
	store.FileMissing:    say.New("it names %q, but no such file exists", "提到了 %q，但没有这个文件"),
	store.FileEmpty:      say.New("%q could not be had (empty)", "没能取得 %q（内容为空）"),
	store.FileTooLarge:   say.New("%q could not be had (too large)", "没能取得 %q（文件太大）"),
	store.FileCut:        say.New("%q was cut short by a full workspace", "%q 因工作区已满而不完整"),
	store.FileTooMany:    say.New("%q could not be had (too many)", "没能取得 %q（文件太多）"),
	store.FileUnreadable: say.New("%q could not be had (unreadable)", "没能取得 %q（无法读取）"),
}

var gapWithheld = say.New("the model's provider refused some of what it read", "模型服务商拒绝了它读到的部分内容")

// Gaps says which files a sub-agent did not hand back.
func Gaps(end *store.End, language say.Language) (gaps []string) {
	for _, file := range end.Undelivered {
		gaps = append(gaps, gap[file.Problem].In(language, file.Name))
	}
	if end.Withheld {
		gaps = append(gaps, gapWithheld.In(language))
	}
	return gaps
}
