package bot

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"

	"github.com/docker/go-units"

	"deckhand/agent"
	"deckhand/feature/notebook"
	"deckhand/bot/markup"
	"deckhand/internal/bug"
	"deckhand/internal/say"
	"deckhand/store"
)

// notebook answers the command of that name.
func (b *Bot) notebook(r request) (ruling, error) {
	answer, files, err := b.export(r)
	return func(tx *store.Tx, r request) (string, error) {
		err := b.tell(tx, r.Seat, say.Verbatim.With(answer))
		for _, file := range files {
			file.Thread, file.Language = r.Thread, r.language
			err = errors.Join(err, b.post(tx, file))
		}
		return "", err
	}, err
}

// export returns the answer, and the files that are to follow it.
func (b *Bot) export(r request) (answer string, files []store.Outgoing, err error) {
	seat := r.Seat
	conversation, events, err := b.conversation(seat)
	if err != nil || !notebook.HasWork(events) {
		return say.NotebookEmpty.In(r.language), nil, err
	}
	limit := b.platforms[seat.Thread.Platform].Traits().MaxUpload
	log := notebook.Log{Events: events, Path: func(file store.File) string { return b.store.Path(conversation.ID, file) }}
	log.Roster, log.Language = &agent.Roster{Store: b.store, Conversation: conversation}, r.language
	ctx, cancel := context.WithTimeout(b.life, exportTimeout)
	defer cancel()
	export, err := notebook.New(ctx, conversation, log, limit)
	if err == nil {
		files, err = b.keepExport(conversation, export, limit)
	}
	switch {
	case b.life.Err() != nil:
		return "", nil, b.life.Err() // the command stays in the inbox
	case errors.Is(err, store.ErrTooLarge):
		return say.NotebookTooBig.In(r.language, units.HumanSize(float64(limit))), nil, nil
	case err != nil:
		slog.Error("cannot make a notebook", "person", seat.Person, "error", err)
		return say.NotebookFailed.In(r.language), nil, nil
	}

	paragraphs := []string{say.NotebookReady.In(r.language)}
	if export.Archive != "" {
		paragraphs = append(paragraphs, say.NotebookArchive.In(r.language, markup.Escape(export.Archive)))
	}
	if len(export.LeftOut) > 0 {
		paragraphs = append(paragraphs, say.NotebookLeftOut.In(r.language, markup.Escape(strings.Join(export.LeftOut, ", "))))
	}
	return strings.Join(paragraphs, "\n\n"), files, nil
}

// keepExport streams an export's files into the store, from where the outbox sends them.
func (b *Bot) keepExport(conversation *store.Conversation, export *notebook.Export, limit int64) (files []store.Outgoing, err error) {
	for _, file := range export.Files {
		content, sink := io.Pipe()
		go func() { sink.CloseWithError(bug.Catch(func() error { return file.Write(sink) })) }()
		kept, err := b.store.Keep(conversation.ID, file.Name, content, limit)
		if err = errors.Join(err, content.Close()); err != nil {
			return nil, err
		}
		files = append(files, store.Outgoing{Conversation: conversation.ID, File: &kept})
	}
	return files, nil
}
