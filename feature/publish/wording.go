package publish

import (
	"strings"

	"github.com/docker/go-units"

	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/internal/trim"
)

// Question is what the person is asked to approve. The program writes it, from what will be stored.
func (p Publication) Question(zone string, language say.Language) string {
	source, size := markup.Escape(trim.OneLine(p.Path)), units.HumanSize(float64(p.Size))
	what := publishFile.With(source, size)
	if p.Port != 0 {
		what = publishPort.With(p.Port)
	} else if len(p.Names) > 0 {
		var names []string
		for _, name := range p.Names {
			names = append(names, markup.Escape(trim.Line(name)))
		}
		if rest := p.Files - len(names); rest > 0 {
			names = append(names, say.Others.Count(rest).In(language))
		}
		what = publishFolder.With(source, size, strings.Join(names, ", "))
	}
	return publishAsk.In(language) + "\n\n" + publishProposal.In(language, what, p.Expiry(zone, language))
}

// Expiry is Markdown.
func (p Publication) Expiry(zone string, language say.Language) string {
	return markup.Escape(say.DateAndTime(p.Until, zone).In(language))
}
