package browser

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	neturl "net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/feature/publish"
	"deckhand/internal/lazy"
	"deckhand/internal/trim"
	"deckhand/store"
)

// margin is room in a result for what the loop and the quotation add.
const margin = 700

// state is a page in words. Its heading stays in the model's view when the rest is outdated.
type state struct{ heading, body string }

// keptPage saves storing the same text at every step.
type keptPage struct {
	sum  [sha256.Size]byte
	file store.File
}

// observe looks at the tab in front, and adds its text and its picture to the result.
func (s *step) observe(ctx context.Context) (state, error) {
	if !s.alive() {
		return state{}, errGone
	}
	var notes []string
	s.locked(func() { notes, s.notes = s.notes, nil })
	refusals := s.refusals() // of which the last will do, when a page asks for a dozen trackers
	notes, s.refusals = append(notes, refusals[max(0, len(refusals)-2):]...), s.box.WatchRefusals()
	for _, note := range notes {
		s.quote(trim.Clip(s.writer.plain(note), 500))
	}
	if d := s.openDialog(); d != nil {
		return state{s.heading(d.tab, ""), fmt.Sprintf("A %.20s dialog is open, and waits for accept or dismiss: %s", d.Type, s.writer.quoted(d.Message, 1000))}, nil
	}
	if s.enough {
		return state{}, nil
	}
	t, err := s.front(ctx)
	if err != nil {
		return state{}, err
	}
	var taken func() (canvas, error)
	before := s.place()
	if s.env.Sees() && t.address() != blank {
		taken = t.startCanvas(ctx)
	}
	v, err := s.survey(ctx, t)
	if err != nil {
		return state{}, err
	}
	s.number(v)
	heading := s.heading(t, v.Title)
	room := agent.MaxResult - margin - len(heading) - len(history.Lines(s.account...)) - len(history.Lines(s.output...))
	body := cmp.Or(s.writer.view(v, room), "(Nothing is in view.)")
	const least = 400
	if fitting := s.env.Fit(ctx)(body); fitting < len(body) { // the model's window is small
		body = s.writer.view(v, max(fitting, least))
	}
	if v.Above > 4 || v.Below > 4 {
		body += fmt.Sprintf("\n(%.1f screens above, %.1f below)", v.Above/height, max(v.Below, 0)/height)
	}
	if t.address() == blank && len(v.elements) <= 1 {
		return state{heading, body}, nil
	}
	var reading errgroup.Group // the page is idle while its picture is marked
	reading.Go(func() error {
		text, err := v.wholeText(ctx)
		if err != nil {
			return err
		}
		return s.keepPage(t.address(), v.Title, text)
	})
	if s.env.Sees() {
		if taken == nil || v.Masked || s.place() != before {
			taken = t.startCanvas(ctx)
		}
		picture, err := s.markedPicture(v, taken)
		if err == nil {
			s.result.Images = []store.File{picture}
		} else if errors.Is(err, errEchoed) {
			s.say("There is no screenshot, because the page shows a password.")
		}
	}
	if err := reading.Wait(); err != nil {
		return state{}, err
	}
	return state{heading, body}, nil
}

func (s *step) heading(front *tab, title string) string {
	var lines, others []string
	s.locked(func() {
		line := fmt.Sprintf("Tab %d: %s", front.number, trim.Clip(s.redact(front.url), 300))
		if title != "" {
			line += " " + s.writer.quoted(title, 120)
		}
		if front.status >= http.StatusBadRequest {
			line += fmt.Sprintf(" (HTTP status %d)", front.status)
		}
		lines = append(lines, line)
		for _, t := range s.open {
			if t != front {
				others = append(others, fmt.Sprintf("%d: %s", t.number, trim.Clip(s.redact(t.url), 80)))
			}
		}
	})
	if slices.Sort(others); len(others) > 0 {
		lines = append(lines, "Other tabs: "+strings.Join(others, ", "))
	}
	return strings.Join(lines, "\n")
}

// wholeText is all the text of the page, and of its frames in view.
func (v *view) wholeText(ctx context.Context) (string, error) {
	var texts []string
	left := maxPageText
	for _, w := range v.worlds {
		text, err := run[string](ctx, w, "wholeText", max(left, 0))
		if err != nil && !refused(err) {
			return "", err
		}
		texts, left = append(texts, trim.Clip(text, 3*left)), left-len(text)
	}
	return history.Lines(texts...), nil
}

// keepPage records what the model was shown of a page, so that quotes can be checked.
func (s *step) keepPage(url, title, text string) error {
	text = s.redact(text)
	if sum := sha256.Sum256([]byte(text)); sum != s.kept.sum {
		file, err := s.env.Files.Keep("page.md", strings.NewReader(text), int64(len(text)))
		if err != nil {
			return err
		}
		s.kept = keptPage{sum, file}
	}
	s.result.Pages = []store.Page{{URL: s.redact(url), Title: s.redact(bound(title)), Text: s.kept.file, Own: s.couldHaveWritten(url) || publish.IsPreview(s.env.Store, url)}}
	return nil
}

// ownHost matches the names under which Chromium reaches its own sandbox.
var ownHost = lazy.Regexp(`(?i)^(?:(?:.*\.)?localhost\.?|127\.0\.0\.1|::1)$`)

func (c *chromium) couldHaveWritten(address string) bool {
	u, err := neturl.Parse(address)
	return err != nil || ownHost().MatchString(u.Hostname()) || c.is(func() bool { return c.scripted[u.Scheme+"://"+u.Host] })
}

// write puts the result into words.
func (s *step) write(now state) {
	compose := func(page ...string) string {
		if quoted := history.Lines(slices.Concat(s.output, page)...); quoted != "" {
			return history.Lines(history.Lines(s.account...), history.Untrusted(quoted))
		}
		return history.Lines(s.account...)
	}
	s.result.Text = compose(now.heading, now.body)
	if now.body != "" {
		s.result.Brief = history.Lines(compose(now.heading), "(This view of the page is outdated and left out.)")
	}
	if planDue(append(history.ResultsOf(toolName, s.env.Events()), &s.result)) {
		s.result.Advice = planReminder
	}
}
