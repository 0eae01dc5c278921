package browser

import (
	"context"
	"fmt"
	"net/url"

	"deckhand/agent/history"
	"deckhand/feature/internal/page"
	"deckhand/internal/trim"
)

// extractBytes is how much of a page one extract gives.
const extractBytes = maxOutput - 500

// extract gives the model a part of the whole page, as Markdown.
func (s *step) extract(ctx context.Context, a action) error {
	v, err := s.lookAtFront(ctx)
	if err != nil {
		return err
	}
	whole, err := s.markdown(ctx, v)
	if err != nil {
		return err
	}
	t := v.worlds[0].tab
	if a.Offset < 0 || int(a.Offset) > len(whole) {
		return fmt.Errorf("offset must be from 0 to %d", len(whole))
	}
	from := trim.RuneStart(whole, int(a.Offset))
	to := trim.RuneStart(whole, min(len(whole), from+max(extractBytes-len(history.Lines(s.output...)), 0)))
	if s.quote(s.heading(t, v.Title) + "\n" + whole[from:to]); to < len(whole) {
		s.say("This is up to byte %d of %d. To read on, extract with offset %[1]d.", to, len(whole))
	}
	s.enough = !s.acted
	return s.keepPage(t.address(), v.Title, whole)
}

// markdown is the page, and then its frames in view.
func (s *step) markdown(ctx context.Context, v *view) (string, error) {
	var texts []string
	left := 3 * maxPageText // long addresses in links can make Markdown far larger than its page
	for i, w := range v.worlds {
		isFrame, limit := i > 0, maxPageText
		if isFrame {
			limit /= 8
		}
		drawn, err := run[markup](ctx, w, "markup", limit)
		if err != nil {
			return "", err
		}
		address, err := url.Parse(s.redact(drawn.URL))
		if err != nil {
			address = new(url.URL)
		}
		read, err := page.Read([]byte(s.redact(drawn.HTML)), address)
		if err != nil && !isFrame {
			return "", err
		}
		texts = append(texts, read.Whole)
		if left -= len(read.Whole); left <= 0 {
			break
		}
	}
	return history.Lines(texts...), nil
}
