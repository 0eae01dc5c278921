package bot

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-units"

	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/internal/when"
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
	var shown []store.Publication
	var zone string
	if err := b.store.View(func(tx *store.Tx) error {
		zone, shown = zoneOf(tx, r.Person), slices.DeleteFunc(tx.Publications(), func(p store.Publication) bool {
			return p.Person != r.Person || !r.Thread.Private && p.Thread.Chat != r.Thread.Chat
		})
		return nil
	}); err != nil {
		return nil, err
	}
	verb, number, _ := strings.Cut(strings.ToLower(r.Arguments), " ")
	i := slices.IndexFunc(shown, func(p store.Publication) bool { return strconv.Itoa(p.Number) == number })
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

func (b *Bot) withdraw(tx *store.Tx, p store.Publication) error {
	tx.AfterCommit(b.reviewPreviews)
	return tx.Withdraw(p)
}

func (b *Bot) listPublished(all []store.Publication, zone string, language say.Language) string {
	if len(all) == 0 {
		return say.PublishedNone.In(language)
	}
	var lines []string
	for _, p := range all {
		what := say.Verbatim.With(markup.Escape(oneLine(path.Base(p.Path))))
		if p.Port != 0 {
			what = say.PublishedPort.With(p.Port)
		}
		if p.Port != 0 && b.config.Agent.Sandboxes.Serving(p) == nil {
			lines = append(lines, say.PublishedStopped.In(language, p.Number, what))
		} else {
			lines = append(lines, say.PublishedLine.In(language, p.Number, what, b.config.Previews.Link(p.Label), expiry(p, zone, language)))
		}
	}
	return strings.Join([]string{say.PublishedHeading.In(language), listOf(lines, language), say.PublishedHowTo.In(language)}, "\n\n")
}

// publishing is what the person is asked to approve. The program writes it, from what will be stored.
func publishing(p *store.Publishing, language say.Language) string {
	source, size := markup.Escape(trim.OneLine(p.Path)), units.HumanSize(float64(p.Size))
	what := say.PublishFile.With(source, size)
	if p.Port != 0 {
		what = say.PublishPort.With(p.Port)
	} else if len(p.Names) > 0 {
		var names []string
		for _, name := range p.Names {
			names = append(names, markup.Escape(oneLine(name)))
		}
		if rest := p.Files - len(names); rest > 0 {
			names = append(names, say.Others.Count(rest).In(language))
		}
		what = say.PublishFolder.With(source, size, strings.Join(names, ", "))
	}
	return say.PublishProposal.In(language, what, expiry(p.Publication, p.Zone, language))
}

func expiry(p store.Publication, zone string, language say.Language) string {
	return markup.Escape(when.Moment(p.Until, zone).In(language))
}
