package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"deckhand/agent"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// files answers the command of that name. Outside a conversation it lists the whole workspace.
func (b *Bot) files(r request) (string, error) {
	seat := r.Seat
	const maxShown = 40
	conversation, events, err := b.conversation(seat)
	if err != nil {
		return "", err
	}
	root, heading := sandbox.Workspace, say.FilesElsewhere
	if conversation != nil {
		root, heading = agent.Folder(conversation), say.FilesHere
	}
	entries, err := b.list(seat, root)
	if errors.Is(err, errAllBusy) {
		return say.SandboxesBusy.In(r.language), nil
	} else if err != nil {
		if b.life.Err() != nil {
			return "", err
		}
		slog.Error("cannot list files", "person", seat.Person, "error", err)
		return say.SandboxDown.In(r.language), nil
	}

	slices.SortStableFunc(entries, func(a, b sandbox.Entry) int { return b.Modified.Compare(a.Modified) })
	var lines []string
	add := func(name string, size int64) {
		if line := say.FileLine.In(r.language, markup.Escape(name), units.HumanSizeWithPrecision(float64(size), 3)); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, upload := range agent.Uncopied(events) {
		if !strings.HasPrefix(upload.Name, ".results/") {
			add(upload.Name, upload.Size)
		}
	}
	for _, entry := range entries {
		add(strings.TrimPrefix(entry.Path, root+"/"), entry.Size)
	}
	if len(lines) == 0 {
		return say.NoFiles.In(r.language), nil
	}
	if len(lines) > maxShown {
		lines = append(lines[:maxShown], "", say.MoreFiles.In(r.language))
	}
	return heading.In(r.language) + "\n\n" + strings.Join(lines, "\n"), nil
}

var errAllBusy = errors.New("every sandbox is in use")

// list does not queue for a sandbox, which could take as long as anyone's task.
func (b *Bot) list(seat store.Seat, root string) ([]sandbox.Entry, error) {
	ctx, cancel := context.WithTimeout(b.life, sandboxTimeout)
	defer cancel()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	lease, err := b.config.Agent.Sandboxes.Acquire(ctx, sandbox.OwnerOf(seat), func() { giveUp(errAllBusy) })
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer lease.Release()
	box, err := lease.Box(ctx)
	if err != nil {
		return nil, err
	}
	return box.Find(ctx, 2000, root)
}
