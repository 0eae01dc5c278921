package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"slices"
	"strings"
	"time"

	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

const (
	// maxFiles is how many files go with one answer.
	maxFiles = 20
	// maxListed bounds the files that are looked at, and maxLinks the links that are followed.
	maxListed, maxLinks = 5000, 200
)

// delivery gathers the files that go with an answer.
type delivery struct {
	ctx  context.Context
	desk *Desk
	box  *sandbox.Box
	end  *store.End
	// earlier holds what the person had, or was told of, in earlier tasks, and current in this one.
	earlier, current []store.File
}

// collect adds to end the files that the answer links to, those that are new in
// outputs/, and the figures that were shown and are neither. It returns the links that lead nowhere.
func (r *run) collect(ctx context.Context, end *store.End) (missing []string) {
	links := localLinks(end.Text)
	for _, words := range wordsSent(r.events()) {
		links = append(links, slices.DeleteFunc(localLinks(words), func(link string) bool { return slices.Contains(links, link) })...)
	}
	earlier, earlierErr := r.withDelegates(r.journal.Events()[:r.First-1])
	current, err := r.withDelegates(r.events())
	if len(links) == 0 && !usedSandbox(current) && err == nil {
		return nil
	}
	err = cmp.Or(earlierErr, err, r.desk.inspect(ctx, func(box *sandbox.Box) (err error) {
		end.Files, end.Undelivered = nil, nil
		d := &delivery{ctx: ctx, desk: r.desk, box: box, end: end, earlier: handedOver(earlier), current: handedOver(current)}
		if missing, err = d.addLinked(links); err != nil {
			return err
		}
		outputs, err := box.Find(ctx, maxListed, r.desk.Path("outputs"))
		d.addEntries(outputs, d.earlier)
		d.addFigures(figures(current))
		return err
	}))
	if err != nil && ctx.Err() == nil {
		slog.ErrorContext(ctx, "cannot collect a task's files", "error", err)
		// Nothing that seemed to be missing is known to be.
		missing, end.Undelivered = nil, []store.Undelivered{{File: store.File{Name: "outputs/"}, Problem: store.FileUnreadable}}
	}
	return missing
}

// Linked returns the files that some Markdown for the person links to, and that this task has not sent.
// Its error, for the model, names those that cannot be sent.
func (d *Desk) Linked(ctx context.Context, markdown string) ([]store.File, error) {
	links, end := localLinks(markdown), &store.End{}
	if len(links) == 0 {
		return nil, nil
	}
	var missing []string
	switch err := d.inspect(ctx, func(box *sandbox.Box) (err error) {
		*end = store.End{}
		missing, err = (&delivery{ctx: ctx, desk: d, box: box, end: end, current: handedOver(d.run.events())}).addLinked(links)
		return err
	}); {
	case err != nil:
		return nil, err
	case len(missing) > 0:
		return nil, fmt.Errorf("it links to files that do not exist: %s; create them or correct the links", strings.Join(missing, ", "))
	case len(end.Undelivered) > 0:
		return nil, fmt.Errorf("it links to files that cannot be sent: %s; leave those links out", strings.Join(Gaps(end, say.English), "; "))
	}
	return end.Files, nil
}

// addLinked returns the links that lead nowhere. A link is the model's own choice
// to send a file, so the file goes even if it has gone in an earlier task.
func (d *delivery) addLinked(links []string) (missing []string, err error) {
	var files, folders []string
	for i, link := range links {
		if i >= maxLinks {
			d.leaveOut(store.File{Name: path.Base(link)}, store.FileTooMany)
			continue
		}
		switch target, isFile := d.resolve(link); {
		case isFile:
			files = append(files, target)
		case target != "":
			folders = append(folders, target)
		default:
			missing = append(missing, link)
			d.leaveOut(store.File{Name: path.Base(link)}, store.FileMissing)
		}
	}
	for _, roots := range [][]string{files, folders} {
		if len(roots) > 0 {
			entries, err := d.box.Find(d.ctx, maxListed, roots...)
			if err != nil {
				return nil, err
			}
			d.addEntries(entries, nil)
		}
	}
	return missing, nil
}

// resolve returns the path of the file or folder that a link means, or nothing.
func (d *delivery) resolve(link string) (target string, isFile bool) {
	// Models often misremember the folder of a file that they did make.
	for _, candidate := range []string{link, "outputs/" + path.Base(link), path.Base(link), withoutAnchor(link)} {
		file, _, err := d.box.Open(d.ctx, d.desk.Path(candidate))
		if err == nil {
			_ = file.Close()
		}
		if err == nil || errors.Is(err, sandbox.ErrNotRegular) {
			return d.desk.Path(candidate), err == nil
		}
	}
	return "", false
}

// addEntries takes the files nearest the top first, since a summary usually stands above
// a folder of its parts. Many that are left out of one folder are named together.
func (d *delivery) addEntries(entries []sandbox.Entry, alsoHad []store.File) {
	const maxNamed = 5
	isCut, had := len(entries) >= maxListed, slices.Concat(d.current, alsoHad)
	entries = slices.DeleteFunc(entries, func(entry sandbox.Entry) bool {
		return slices.ContainsFunc(had, func(file store.File) bool { return covers(file, entry) })
	})
	slices.SortStableFunc(entries, func(a, b sandbox.Entry) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
	for len(entries) > 0 && len(d.end.Files) < maxFiles && len(d.end.Undelivered) < maxLinks {
		d.add(path.Base(entries[0].Path), entries[0].Path, entries[0].Version(), alsoHad)
		entries = entries[1:]
	}
	if len(entries) <= maxNamed {
		for _, entry := range entries {
			d.leaveOut(store.File{Name: path.Base(entry.Path), Source: entry.Path, Version: entry.Version()}, store.FileTooMany)
		}
		return
	}
	folder := path.Dir(entries[0].Path)
	for _, entry := range entries {
		for folder != "/" && !strings.HasPrefix(entry.Path, folder+"/") {
			folder = path.Dir(folder)
		}
	}
	newest := slices.MaxFunc(entries, func(a, b sandbox.Entry) int { return a.Modified.Compare(b.Modified) })
	rest := store.File{Name: strings.TrimPrefix(folder+"/", d.desk.Folder()+"/"), Source: folder + "/", Version: newest.Modified.Format(time.RFC3339Nano)}
	rest.Name = cmp.Or(rest.Name, "./")
	d.current = append(d.current, rest)
	d.end.Undelivered = append(d.end.Undelivered, store.Undelivered{File: rest, Problem: store.FileTooMany, Count: len(entries), AtLeast: isCut})
}

// covers reports whether a file that the person had, or a folder that they were told of, includes an entry as it is now.
func covers(file store.File, entry sandbox.Entry) bool {
	if strings.HasSuffix(file.Source, "/") {
		newest, err := time.Parse(time.RFC3339Nano, file.Version)
		return err == nil && strings.HasPrefix(entry.Path, file.Source) && !entry.Modified.After(newest)
	}
	return file.Source == entry.Path && file.Version == entry.Version()
}

func (d *delivery) leaveOut(file store.File, problem store.FileProblem) {
	d.end.Undelivered, d.current = append(d.end.Undelivered, store.Undelivered{File: file, Problem: problem}), append(d.current, file)
}

func (d *delivery) add(name, source, version string, alsoHad []store.File) {
	had := slices.Concat(d.current, alsoHad)
	if slices.ContainsFunc(had, func(f store.File) bool { return f.Source == source && f.Version == version }) {
		return
	}
	file, problem := d.take(source)
	if file.Name != name+".zip" {
		file.Name = name
	}
	file.Source, file.Version = source, version
	switch {
	case problem != "":
		d.end.Undelivered = append(d.end.Undelivered, store.Undelivered{File: file, Problem: problem})
	case !slices.ContainsFunc(had, sameContent(file)):
		d.end.Files = append(d.end.Files, file)
	}
	d.current = append(d.current, file)
}

func (d *delivery) take(source string) (store.File, store.FileProblem) {
	if len(d.end.Files) >= maxFiles {
		return store.File{}, store.FileTooMany
	}
	file, err := d.desk.TakeToSend(d.ctx, d.box, source)
	switch {
	case errors.Is(err, store.ErrTooLarge):
		return file, store.FileTooLarge
	case errors.Is(err, sandbox.ErrCut):
		return file, store.FileCut
	case errors.Is(err, fs.ErrNotExist):
		return file, store.FileMissing
	case err != nil:
		slog.WarnContext(d.ctx, "cannot copy a file out of a sandbox", "error", err)
		return file, store.FileUnreadable
	case file.Size == 0:
		return file, store.FileEmpty
	}
	return file, ""
}

func (d *delivery) addFigures(figures []store.Figure) {
	for _, figure := range figures {
		sentAlready := slices.ContainsFunc(figure.Saved, func(saved string) bool {
			return slices.ContainsFunc(d.current, func(f store.File) bool { return f.Name == path.Base(saved) })
		})
		if figure.Shown == "" || sentAlready {
			continue
		}
		name := "figure.png"
		for n := 2; slices.ContainsFunc(slices.Concat(d.earlier, d.current), func(f store.File) bool { return f.Name == name }); n++ {
			name = fmt.Sprintf("figure-%d.png", n)
		}
		d.add(name, figure.Shown, figure.ID, nil)
	}
}

// sameContent matches a file that the person would see as a repeat: the same
// bytes under the same name, or the same picture under any.
func sameContent(file store.File) func(store.File) bool {
	return func(other store.File) bool {
		return other.Blob == file.Blob && (other.Name == file.Name || path.Ext(file.Name) == ".png")
	}
}

func handedOver(events []store.Event) (files []store.File) {
	for _, event := range events {
		if event.Result != nil {
			files = append(files, event.Result.Sent...)
		}
		if event.End != nil {
			files = append(files, event.End.Files...)
			for _, file := range event.End.Undelivered {
				if file.Problem != store.FileUnreadable && file.Problem != store.FileMissing {
					files = append(files, file.File)
				}
			}
		}
	}
	return files
}

// figures merges what each cell reported, since one may show a figure and another save it.
func figures(events []store.Event) (merged []store.Figure) {
	for _, event := range events {
		if event.Result == nil {
			continue
		}
		for _, figure := range event.Result.Figures {
			i := slices.IndexFunc(merged, func(f store.Figure) bool { return f.ID == figure.ID })
			if i < 0 {
				i, merged = len(merged), append(merged, store.Figure{ID: figure.ID})
			}
			if figure.Shown != "" {
				merged[i].Shown = figure.Shown
			}
			merged[i].Saved = append(merged[i].Saved, figure.Saved...)
		}
	}
	return merged
}
