package publish

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckhand/bot"
	"deckhand/bot/command"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// extension gives the bot the published command, and ends the links of someone who is denied or erased.
// The server is nil where nothing can be published. Links that an earlier start made are ended all the same.
func extension(s *Server) bot.Extension {
	return bot.Extension{
		Commands: []command.Command{{Name: "published", Aliases: []string{"已发布"}, Arguments: `(?i)withdraw \d+`, Help: doesPublished, Prepare: s.listOrWithdraw}},
		OnDeny: func(tx *store.Tx, person store.Person) (err error) { // they could no longer withdraw them
			for _, p := range openOf(tx, person) {
				err = errors.Join(err, s.withdraw(tx, p))
			}
			return err
		},
		OnForget: func(tx *store.Tx, person store.Person) (err error) { // their copies go with their conversations
			all, _ := publications.All(tx)
			for _, p := range all {
				if p.Person == person {
					err = errors.Join(err, publications.Delete(tx, p.Label))
				}
			}
			s.reviewAfter(tx)
			return err
		},
	}
}

// reviewAfter has the server, if there is one, cut off the visitors of the links that a transaction ends.
func (s *Server) reviewAfter(tx *store.Tx) {
	if s != nil {
		tx.AfterCommit(s.reviewSoon)
	}
}

// withdraw makes a publication expire now.
func (s *Server) withdraw(tx *store.Tx, p Publication) error {
	s.reviewAfter(tx)
	p.Until = time.Time{}
	return publications.Put(tx, p, p.Label)
}

// listOrWithdraw tells a shared chat nothing of what was published elsewhere.
func (s *Server) listOrWithdraw(_ context.Context, r command.Request) (command.Change, error) {
	if s == nil {
		return command.Answer(publishedOff.In(r.Language)), nil
	}
	shown, err := s.publishedBy(r.Person)
	shown = slices.DeleteFunc(shown, func(p Publication) bool { return !r.Thread.Private && p.Thread.Chat != r.Thread.Chat })
	verb, number, _ := strings.Cut(strings.ToLower(r.Arguments), " ")
	i := slices.IndexFunc(shown, func(p Publication) bool { return strconv.Itoa(p.Number) == number })
	switch {
	case verb != "withdraw":
		return command.Answer(s.list(shown, r.Zone, r.Language)), err
	case i < 0:
		return command.Answer(publishedNoSuch.In(r.Language)), err
	}
	return func(tx *store.Tx, r command.Request) (string, error) {
		return publishedWithdrawn.In(r.Language, shown[i].Number), s.withdraw(tx, shown[i])
	}, nil
}

func (s *Server) list(all []Publication, zone string, language say.Language) string {
	if len(all) == 0 {
		return publishedNone.In(language)
	}
	var lines []string
	for _, p := range all {
		what := say.Verbatim.With(markup.Escape(trim.Line(path.Base(p.Path))))
		if p.Port != 0 {
			what = publishedPort.With(p.Port)
		}
		if s.hasStopped(p) {
			lines = append(lines, publishedStopped.In(language, p.Number, what))
		} else {
			lines = append(lines, publishedLine.In(language, p.Number, what, s.link(p.Label), p.expiry(zone, language)))
		}
	}
	return strings.Join([]string{publishedHeading.In(language), command.List(lines, language), publishedHowTo.In(language)}, "\n\n")
}
