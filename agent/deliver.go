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

	"deckhand/sandbox"
	"deckhand/store"
)

const (
	// maxFiles is how many files go with one answer.
	maxFiles  = 20
	maxListed = 1000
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
	earlier, earlierErr := r.withDelegates(r.journal.Events()[:r.First-1])
	current, err := r.withDelegates(r.events())
	if len(links) == 0 && !usedSandbox(current) && err == nil {
		return nil
	}
	err = cmp.Or(earlierErr, err, r.desk.inspect(ctx, func(box *sandbox.Box) error {
		end.Files, end.Undelivered = nil, nil
		d := &delivery{ctx: ctx, desk: r.desk, box: box, end: end, earlier: handedOver(earlier), current: handedOver(current)}
		var linked []string
		linked, missing = d.resolve(links)
		entries, err := box.Find(ctx, maxListed, append(linked, r.desk.Path("outputs"))...)
		if err != nil {
			return err
		}
		// A link is the model's own choice to send a file, so it goes first, and even if it has gone before.
		for _, entry := range entries {
			if slices.Contains(linked, entry.Path) {
				d.add(path.Base(entry.Path), entry.Path, entry.Version(), nil)
			}
		}
		for _, entry := range entries {
			d.add(path.Base(entry.Path), entry.Path, entry.Version(), d.earlier)
		}
		d.addFigures(figures(current))
		return nil
	}))
	if err != nil && ctx.Err() == nil {
		slog.ErrorContext(ctx, "cannot collect a task's files", "error", err)
		// Nothing that seemed to be missing is known to be.
		missing, end.Undelivered = nil, []store.Undelivered{{File: store.File{Name: "outputs/"}, Problem: store.FileUnreadable}}
	}
	return missing
}

// resolve sorts links into paths of files and links to nothing. One to a folder is neither.
func (d *delivery) resolve(links []string) (linked, missing []string) {
	for _, link := range links {
		// Models often misremember the folder of a file that they did make.
		candidates := []string{d.desk.Path(link), d.desk.Path("outputs/" + path.Base(link)), d.desk.Path(path.Base(link)), d.desk.Path(withoutAnchor(link))}
		exists := slices.ContainsFunc(candidates, func(candidate string) bool {
			file, _, err := d.box.Open(d.ctx, candidate)
			if err == nil {
				_ = file.Close()
				linked = append(linked, candidate)
			}
			return err == nil || errors.Is(err, sandbox.ErrNotRegular)
		})
		if !exists {
			missing = append(missing, link)
			d.end.Undelivered = append(d.end.Undelivered, store.Undelivered{File: store.File{Name: path.Base(link)}, Problem: store.FileMissing})
		}
	}
	return linked, missing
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
