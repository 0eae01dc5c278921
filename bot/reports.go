package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/docker/go-units"

	"deckhand/agent"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// status answers the command of that name.
func (b *Bot) status(r request) (string, error) {
	seat := r.Seat
	var tasks []store.Task
	var used store.Day
	if err := b.store.View(func(tx *store.Tx) error {
		var failures [2]error
		tasks, failures[0] = tasksInChat(tx, seat)
		used, failures[1] = tx.Usage(seat.Person, time.Now())
		return errors.Join(failures[:]...)
	}); err != nil {
		return "", err
	}

	lines := []string{say.StatusIdle.In(r.language)}
	if i := slices.IndexFunc(tasks, func(task store.Task) bool { return task.Seat == seat }); i >= 0 {
		if lines[0] = say.StatusWaiting.In(r.language); tasks[i].Question == 0 {
			lines[0] = say.StatusWorking.In(r.language, elapsed(time.Since(tasks[i].Started)))
		}
		tasks = slices.Delete(tasks, i, i+1)
	}
	if len(tasks) > 0 {
		lines = append(lines, say.StatusOthers.In(r.language, say.Tasks.Count(len(tasks))))
	}
	switch state := b.config.Agent.Sandboxes.State(sandbox.OwnerOf(seat), ""); {
	case state.Box == "":
		lines = append(lines, say.StatusSandboxOff.In(r.language))
	case state.Deadline.IsZero():
		lines = append(lines, say.StatusSandboxOn.In(r.language))
	default:
		lines = append(lines, say.StatusSandboxDue.In(r.language, elapsed(time.Until(state.Deadline))))
	}
	lines = append(lines, say.StatusModel.In(r.language, markup.Escape(b.config.ModelName), tokens(used.Input+used.Output)))
	for _, name := range slices.Sorted(maps.Keys(b.platforms)) {
		if health := b.Health(name); health.Problem != nil {
			lines = append(lines, say.StatusUnhealthy.In(r.language, name, elapsed(time.Since(health.Since))))
		}
	}
	return strings.Join(lines, "\n"), nil
}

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

// list does not queue for a sandbox, which would hold up the other commands.
func (b *Bot) list(seat store.Seat, root string) ([]sandbox.Entry, error) {
	ctx, giveUp := context.WithCancelCause(b.life)
	defer giveUp(nil)
	lease, err := b.config.Agent.Sandboxes.Acquire(ctx, sandbox.OwnerOf(seat), func() { giveUp(errAllBusy) })
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer lease.Release()
	box, err := lease.Box(b.life)
	if err != nil {
		return nil, err
	}
	return box.Find(b.life, 2000, root)
}
