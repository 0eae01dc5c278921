package bot

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"deckhand/bot/command"
	"deckhand/bot/markup"
	"deckhand/bot/progress"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// status answers the command of that name.
func (b builtins) status(_ context.Context, r command.Request) (command.Change, error) {
	seat := r.Seat
	var tasks []store.Task
	var used store.Day
	if err := b.store.View(func(tx *store.Tx) error {
		var failures [2]error
		tasks, failures[0] = tx.Tasks().InChat(seat)
		used, failures[1] = tx.Spending().Of(seat.Person, time.Now())
		return errors.Join(failures[:]...)
	}); err != nil {
		return nil, err
	}

	lines := []string{statusIdle.In(r.Language)}
	if i := slices.IndexFunc(tasks, func(task store.Task) bool { return task.Seat == seat }); i >= 0 {
		if lines[0] = statusWaiting.In(r.Language); tasks[i].Question == 0 {
			lines[0] = statusWorking.In(r.Language, progress.Elapsed(time.Since(tasks[i].Started)))
		}
		tasks = slices.Delete(tasks, i, i+1)
	}
	if len(tasks) > 0 {
		lines = append(lines, statusOthers.In(r.Language, say.Tasks.Count(len(tasks))))
	}
	state := b.sandboxes.State(sandbox.OwnerOf(seat), "")
	switch {
	case state.Box == "":
		lines = append(lines, statusSandboxOff.In(r.Language))
	case state.Deadline.IsZero():
		lines = append(lines, statusSandboxOn.In(r.Language))
	default:
		lines = append(lines, statusSandboxDue.In(r.Language, progress.Elapsed(time.Until(state.Deadline))))
	}
	if state.Sealed {
		lines = append(lines, statusSealed.In(r.Language))
	}
	lines = append(lines, statusModel.In(r.Language, markup.Escape(b.modelName), progress.Tokens(used.Input+used.Output)))
	for _, name := range slices.Sorted(maps.Keys(b.platforms)) {
		if health := b.intake.Health(name); health.Problem != nil {
			lines = append(lines, statusUnhealthy.In(r.Language, name, progress.Elapsed(time.Since(health.Since))))
		}
	}
	return command.Answer(strings.Join(lines, "\n")), nil
}
