package bot

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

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
		used, failures[1] = tx.Spending().Of(seat.Person, time.Now())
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
