package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"deckhand/feature/guard"
	"deckhand/internal/markdown"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

const (
	// maxWatchRunes bounds a watch, which is shown whole for approval.
	maxWatchRunes = 3000
	// maxSightBytes is the start of a program's output that a sandbox keeps whole. A change past it could be missed, so a longer result is a failure.
	maxSightBytes = 2 << 20
)

// Watch is a call that the program makes by itself, in the arguments of fetch, sql, python or shell. A *look* is one such call.
type Watch struct {
	URL        string `json:"url,omitempty"`
	Connection string `json:"connection,omitempty"`
	Query      string `json:"query,omitempty"`
	Code       string `json:"code,omitempty"`
	Command    string `json:"command,omitempty"`
}

// checked returns the watch as it will be shown and run, or nil if it is empty.
func (w Watch) checked() (*Watch, error) {
	kinds := 0
	for _, field := range []*string{&w.URL, &w.Query, &w.Code, &w.Command} {
		if *field = visibleText(*field); *field != "" {
			kinds++
		}
	}
	switch w.Connection = trim.Line(visibleText(w.Connection)); {
	case w == Watch{}:
		return nil, nil
	case kinds != 1 || (w.Query == "") != (w.Connection == ""):
		return nil, errors.New("watch takes one of url, connection with query, code (Python) or command (shell)")
	case utf8.RuneCountInString(w.source()) > maxWatchRunes:
		return nil, fmt.Errorf("a watch has at most %d characters; put a longer script in a file, and run that", maxWatchRunes)
	case w.URL != "":
		address, err := guard.Parse(w.URL)
		if err != nil {
			return nil, err
		}
		w.URL = address.String()
	}
	return &w, nil
}

func (w *Watch) equals(other *Watch) bool { return *cmp.Or(w, &Watch{}) == *cmp.Or(other, &Watch{}) }

// source is empty for no watch.
func (w *Watch) source() string {
	if w == nil {
		return ""
	}
	return cmp.Or(w.URL, w.Query, w.Code, w.Command)
}

func (w *Watch) call() store.Call {
	arguments, _ := json.Marshal(w) // it holds only strings
	call := store.Call{Name: "shell", Arguments: string(arguments)}
	switch {
	case w.URL != "":
		call.Name = "fetch"
	case w.Query != "":
		call.Name = "sql"
	case w.Code != "":
		call.Name = "python"
	}
	return call
}

// shown is Markdown with all that a look does.
func (w *Watch) shown(language say.Language) string {
	what, syntax := watchesCode.In(language), w.call().Name
	if w.URL != "" {
		what, syntax = watchesPage.In(language), ""
	} else if w.Query != "" {
		what = watchesQuery.In(language, strings.ReplaceAll(w.Connection, "`", ""))
	}
	return what + "\n\n" + markdown.Fenced(syntax, w.source())
}

// sights holds what each watch has seen, by person and number. A look that finds no change does not write to it.
const sights store.Bucket[sight] = "schedule_sights"

// sight is what a watch has seen, and how much of that a run has dealt with.
type sight struct {
	// Told is the result as it was at the last run that did not fail, or else at the first look.
	Told string `json:"told"`
	// Latest is set by a look that calls for a run. Shown is what a run has been given, until one has dealt with it.
	Latest *string `json:"latest,omitempty"`
	Shown  *string `json:"shown,omitempty"`
	// Undone is set if the result had gone back to Told by the time that the run began.
	Undone bool `json:"undone,omitempty"`
}

// takeIn reports whether a look calls for a run. A change whose run failed does, even if it has since been undone.
func (s *sight) takeIn(seen string) (isNews bool) {
	if isNews = seen != s.Told || s.Shown != nil; isNews {
		s.Latest = &seen
	}
	return isNews
}

// show is for a run that begins.
func (s *sight) show() {
	if s.Undone = s.Latest != nil && *s.Latest == s.Told; s.Latest != nil && !s.Undone {
		s.Shown = s.Latest
	}
	s.Latest = nil
}

// settle is for a run that has dealt with what it was shown.
func (s *sight) settle() {
	if s.Shown != nil && !s.Undone {
		s.Told = *s.Shown
	}
	*s = sight{Told: s.Told}
}

func changeSight(tx *store.Tx, s Schedule, change func(*sight)) error {
	seen, err := sights.Find(tx, s.key()...)
	if seen == nil {
		return store.IgnoreDamage(err) // the next look writes it afresh
	}
	change(seen)
	return sights.Put(tx, *seen, s.key()...)
}

// look makes a schedule's call, and returns the whole of what it found, without the tool's own remarks on where and when.
func (p *Plugin) look(ctx context.Context, s Schedule) (seen string, err error) {
	err = p.host.Watch(ctx, s.Seat, cmp.Or(s.WatchFolder, s.Folder), s.Watch.call(), s.Grants, func(result store.Result, path func(store.File) string) error {
		switch {
		case result.Question != nil:
			return errors.New(result.Question.Text)
		case result.Status != "" && result.Status != store.StatusOK:
			return errors.New(result.Text)
		case len(result.Pages) > 0 && result.Pages[0].Text.Size <= maxSightBytes:
			text, err := os.ReadFile(path(result.Pages[0].Text))
			seen = string(text)
			return err
		case len(result.Pages) > 0 || len(result.Text) > maxSightBytes:
			return fmt.Errorf("the result is over %d MB; watch a script that prints less", maxSightBytes>>20)
		case len(result.Saved) > 0: // a picture
			seen = "A file whose SHA-256 is " + result.Saved[0].Blob
		default:
			seen = result.Text
		}
		return nil
	})
	return strings.TrimSpace(strings.ToValidUTF8(seen, "\uFFFD")), err // as it will be once it has been stored
}

// briefly keeps both ends of why a look failed, since a traceback has the reason last.
func briefly(err error) string { return trim.Abridged(trim.OneLine(err.Error()), 300) }
