package bot

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"deckhand/bot/markup"
	"deckhand/feature/publish"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// Previews serves what has been published.
type Previews interface {
	Link(label string) string
	// Review has it catch up with a change in the store. It does not wait.
	Review()
}

func (b *Bot) reviewPreviews() {
	if b.config.Previews != nil {
		b.config.Previews.Review()
	}
}

// published answers the command of that name. A shared chat learns nothing of what was published elsewhere.
func (b *Bot) published(r request) (ruling, error) {
	if b.config.Previews == nil {
		return saying(say.PublishedOff.In(r.language)), nil
	}
	var shown []publish.Publication
	var zone string
	if err := b.store.View(func(tx *store.Tx) error {
		zone, shown = zoneOf(tx, r.Person), slices.DeleteFunc(publish.AllOpen(tx), func(p publish.Publication) bool {
			return p.Person != r.Person || !r.Thread.Private && p.Thread.Chat != r.Thread.Chat
		})
		return nil
	}); err != nil {
		return nil, err
	}
	verb, number, _ := strings.Cut(strings.ToLower(r.Arguments), " ")
	i := slices.IndexFunc(shown, func(p publish.Publication) bool { return strconv.Itoa(p.Number) == number })
	switch {
	case verb != "withdraw":
		return saying(b.listPublished(shown, zone, r.language)), nil
	case i < 0:
		return saying(say.PublishedNoSuch.In(r.language)), nil
	}
	return func(tx *store.Tx, r request) (string, error) {
		return say.PublishedWithdrawn.In(r.language, shown[i].Number), b.withdraw(tx, shown[i])
	}, nil
}

func (b *Bot) withdraw(tx *store.Tx, p publish.Publication) error {
	tx.AfterCommit(b.reviewPreviews)
	return publish.Withdraw(tx, p)
}

func (b *Bot) listPublished(all []publish.Publication, zone string, language say.Language) string {
	if len(all) == 0 {
		return say.PublishedNone.In(language)
	}
	var lines []string
	for _, p := range all {
		what := say.Verbatim.With(markup.Escape(trim.Line(path.Base(p.Path))))
		if p.Port != 0 {
			what = say.PublishedPort.With(p.Port)
		}
		if p.Port != 0 && p.Serving(b.config.Agent.Sandboxes) == nil {
			lines = append(lines, say.PublishedStopped.In(language, p.Number, what))
		} else {
			lines = append(lines, say.PublishedLine.In(language, p.Number, what, b.config.Previews.Link(p.Label), p.Expiry(zone, language)))
		}
	}
	return strings.Join([]string{say.PublishedHeading.In(language), listOf(lines, language), say.PublishedHowTo.In(language)}, "\n\n")
}
