package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/feature/publish"
	"deckhand/sandbox"
	"deckhand/store"
)

const (
	maxReading    = 5 * time.Minute
	profileBudget = 2000
	cutNote       = "It is too large to read to its end."
)

// reading is a download on its way to being a tool's result.
type reading struct {
	env   *agent.ToolEnv
	asked *url.URL
	found document

	// text is all that the model can be shown, and kept is the gateway's copy of it.
	text  string
	kept  store.File
	saved []store.File
	notes string
	// profile begins the text of a file that holds data.
	profile sandbox.FileProfile
}

func (r *reading) note(format string, values ...any) {
	r.notes = history.Lines(r.notes, fmt.Sprintf(format, values...))
}

func (r *reading) save(extension string, content io.Reader) (store.File, error) {
	file, err := r.env.Files.Keep(savedName(r.asked)+extension, content, maxFileBytes)
	if errors.Is(err, store.ErrTooLarge) {
		return file, errTooLarge
	}
	if err == nil {
		r.saved = append(r.saved, file)
	}
	return file, err
}

func (r *reading) takePage() (err error) {
	p := r.found.page
	if p.Whole == "" {
		return errors.New("the page has no text; use another source")
	}
	r.text = withRest(p.Main, p.Whole)
	// Code that counts or searches the article's words must not meet those of menus and comments.
	main, rest, divided := strings.Cut(r.text, restDivider)
	article, err := r.save(".md", strings.NewReader(main))
	if r.kept = article; err == nil && divided {
		if _, err = r.save(".rest.md", strings.NewReader(rest)); err == nil {
			r.kept, err = r.env.Files.Keep(article.Name, strings.NewReader(r.text), maxFileBytes)
		}
	}
	if err != nil {
		return err
	}
	// The mark overrules the charset that the page declares, which it is no longer in.
	source, err := r.save(".html", io.MultiReader(strings.NewReader(byteOrderMark), bytes.NewReader(r.found.html)))
	if err != nil {
		return err
	}
	if r.note("Saved as %s, and its HTML as %s", article.Name, source.Name); divided {
		r.note("What lies around the main content is in the .rest.md beside them.")
	}
	if p.Cut {
		r.note(cutNote)
	}
	return nil
}

// withRest puts what the main content leaves out after it, so that a wrong guess at the main content loses nothing.
func withRest(main, whole string) string {
	shown := map[string]bool{}
	for block := range strings.SplitSeq(main, "\n\n") {
		shown[block] = true
	}
	rest := slices.DeleteFunc(strings.Split(whole, "\n\n"), func(block string) bool { return shown[block] })
	if len(rest) == 0 {
		return main
	} else if len(rest) == 1 && strings.HasPrefix(rest[0], "# ") { // the page's own heading, which is not worth another step
		return rest[0] + "\n\n" + main
	}
	return main + restDivider + strings.Join(rest, "\n\n")
}

func (r *reading) saveFile(d *download) error {
	if d.ContentLength > maxFileBytes {
		return errTooLarge
	}
	file, err := r.save(d.extension(), d.content)
	if err != nil {
		return err
	}
	if file.Size == 0 {
		r.saved = nil
		return errors.New("the site answered with nothing; use another source")
	}
	return nil
}

// takeFile reads the file that has been saved.
func (r *reading) takeFile(ctx context.Context, d *download) (err error) {
	file := r.saved[0]
	r.note("Saved as %s", file.Name)
	decoded := false
	switch d.form() {
	case asPicture:
		r.note("It is a picture, which read_file can show.")
		return nil
	case asText:
		var content []byte
		content, err = r.env.Files.Read(file, maxPageBytes)
		if r.text, decoded = d.decodeText(content); decoded && file.Size > maxPageBytes {
			r.note(cutNote)
		}
	}
	if !decoded && err == nil {
		ctx, cancel := context.WithTimeoutCause(ctx, maxReading, fmt.Errorf("that took over %s", maxReading))
		defer cancel()
		err = r.env.Sandbox.Use(ctx, func(box *sandbox.Box) error { return r.runReader(ctx, box, &r.saved[0]) })
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}
	if err != nil {
		return fmt.Errorf("the file is saved, but could not be read: %w; look at it with code", err)
	}
	r.kept, err = r.env.Files.Keep(file.Name+".md", strings.NewReader(r.text), maxFileBytes)
	return err
}

// runReader has the sandbox read a file, since the gateway opens no PDF or workbook itself.
func (r *reading) runReader(ctx context.Context, box *sandbox.Box, file *store.File) error {
	content, err := r.env.Files.Open(*file)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	place := r.env.Sandbox.Path(file.Name)
	if err := box.Files.Add(ctx, place, content, file.Size); err != nil {
		return err
	}
	file.Source = place

	// Data begins with its profile, which says how to load it. A document's would only repeat its text.
	var profile sandbox.FileProfile
	if !slices.Contains([]string{".pdf", ".docx", ".pptx"}, path.Ext(place)) {
		if profile, err = box.Reader.Profile(ctx, place, profileBudget); err != nil {
			return err
		}
		profile.Text = strings.ReplaceAll(profile.Text, path.Base(place), file.Name) + "\n\n"
	}
	rendition := r.env.Sandbox.Path(r.env.Files.OwnName(path.Join(".results", path.Base(place)+".txt")))
	if err := box.Reader.Render(ctx, place, sandbox.AsText, rendition); err != nil {
		return err
	}
	text, cut, err := box.Files.Read(ctx, rendition, maxPageBytes)
	if cut {
		r.note(cutNote)
	}
	r.profile, r.text = profile, profile.Text+withoutNotesOf(profile.Text, strings.ToValidUTF8(string(text), "\uFFFD"))
	return err
}

// withoutNotesOf drops those of the notes at the top of a file's text that its profile has.
func withoutNotesOf(profile, text string) string {
	var kept strings.Builder
	for strings.HasPrefix(text, "Note: ") {
		var note string
		if note, text, _ = strings.Cut(text, "\n"); !strings.Contains(profile, note+"\n") {
			kept.WriteString(note + "\n")
		}
	}
	return kept.String() + text
}

func (r *reading) result(ctx context.Context, offset int) (store.Result, error) {
	result := store.Result{Text: r.notes, Saved: r.saved}
	if r.text == "" {
		return result, nil
	}
	address := r.found.address.String()
	read := store.Page{URL: address, Title: r.found.page.Title, Text: r.kept, Own: r.found.own || publish.IsPreview(r.env.Store, address)}
	if asked := r.asked.String(); asked != read.URL {
		read.Asked = asked
	}
	shown, advice, err := show(read, r.found.page.Published, r.text, offset, r.env.Fit(ctx))
	result.Text, result.Advice, result.Pages = history.Lines(r.notes, shown), advice, []store.Page{read}
	if strings.Contains(shown, r.profile.Text) {
		result.Notes = r.profile.Notes
	}
	return result, err
}
