package bot

import (
	"errors"
	"io"
	"log/slog"
	"strings"

	"github.com/docker/go-units"

	"deckhand/agent"
	"deckhand/agent/notebook"
	"deckhand/bot/internal/say"
	"deckhand/bot/markup"
	"deckhand/store"
)

// notebook answers the command of that name, with the files that are to follow the answer.
func (b *Bot) notebook(seat store.Seat) (answer string, files []store.Outgoing, err error) {
	conversation, events, err := b.conversation(seat)
	if err != nil || !notebook.HasWork(events) {
		return say.NotebookEmpty.With(), nil, err
	}
	limit := b.platforms[seat.Thread.Platform].Traits().MaxUpload
	log := notebook.Log{Events: events, Path: func(file store.File) string { return b.store.Path(conversation.ID, file) }}
	log.Roster = &agent.Roster{Store: b.store, Conversation: conversation}
	export, err := notebook.New(b.life, conversation, log, limit)
	if err == nil {
		files, err = b.keepExport(conversation, export, limit)
	}
	switch {
	case b.life.Err() != nil:
		return "", nil, b.life.Err() // the command stays in the inbox
	case errors.Is(err, store.ErrTooLarge):
		return say.NotebookTooBig.With(units.HumanSize(float64(limit))), nil, nil
	case err != nil:
		slog.Error("cannot make a notebook", "person", seat.Person, "error", err)
		return say.NotebookFailed.With(), nil, nil
	}

	paragraphs := []string{say.NotebookReady.With()}
	if export.Archive != "" {
		paragraphs = append(paragraphs, say.NotebookArchive.With(markup.Escape(export.Archive)))
	}
	if len(export.LeftOut) > 0 {
		paragraphs = append(paragraphs, say.NotebookLeftOut.With(markup.Escape(strings.Join(export.LeftOut, ", "))))
	}
	return strings.Join(paragraphs, "\n\n"), files, nil
}

// keepExport streams an export's files into the store, from where the outbox sends them.
func (b *Bot) keepExport(conversation *store.Conversation, export *notebook.Export, limit int64) (files []store.Outgoing, err error) {
	for _, file := range export.Files {
		content, sink := io.Pipe()
		go func() { sink.CloseWithError(file.Write(sink)) }()
		kept, err := b.store.Keep(conversation.ID, file.Name, content, limit)
		if err = errors.Join(err, content.Close()); err != nil {
			return nil, err
		}
		files = append(files, store.Outgoing{Thread: conversation.Thread, Conversation: conversation.ID, File: &kept})
	}
	return files, nil
}
