package bot

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"deckhand/bot/command"
	"deckhand/bot/intake"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// resetPackages is the argument, typed or from the button, with which a reset also cleans the workspace.
const resetCommand, resetPackages = "reset", "packages"

func (b builtins) reset(ctx context.Context, r command.Request) (command.Change, error) {
	if err := b.mentionBackup(r, r.Person); err != nil {
		return nil, err
	}
	work, failed := b.replaceContainer, sandboxDown
	if strings.EqualFold(r.Arguments, resetPackages) {
		work, failed = b.clean, cleanFailed
	}
	change, err := work(ctx, r)
	if err != nil && ctx.Err() == nil {
		slog.Error("cannot reset a sandbox", "person", r.Person, "error", err)
		return command.Answer(failed.In(r.Language)), nil
	}
	return change, err
}

// replaceContainer offers no button for keeping the packages, since a press of that too would stop a running task.
func (b builtins) replaceContainer(ctx context.Context, r command.Request) (command.Change, error) {
	return func(tx *store.Tx, r command.Request) (string, error) {
		return "", r.Offer(tx, resetDone.In(r.Language), time.Hour, command.Choice{Label: cleanButton.In(r.Language), Command: resetCommand, Arguments: resetPackages})
	}, b.sandboxes.Reset(ctx, sandbox.OwnerOf(r.Seat))
}

// clean also starts a new conversation. A text that misled the model would still be in the old log, and
// a script in its folder, which cannot be told from the person's own, could pass for a library.
func (b builtins) clean(ctx context.Context, r command.Request) (command.Change, error) {
	if err := b.store.Update(func(tx *store.Tx) error { return b.stopSharers(tx, r.Seat) }); err != nil {
		return nil, err
	}
	setAside, err := b.sandboxes.Clean(ctx, sandbox.OwnerOf(r.Seat))
	answer := cleanDone.In(r.Language)
	if setAside != "" {
		answer += "\n\n" + cleanSetAside.In(r.Language, setAside)
	}
	return func(tx *store.Tx, r command.Request) (string, error) {
		return answer, errors.Join(tx.Conversations().Leave(r.Seat), intake.NoteAnswered(tx, r.Seat, ""))
	}, err
}

// stopSharers stops the person's tasks in the other threads that use a seat's sandbox, which could put back what is removed.
func (b builtins) stopSharers(tx *store.Tx, seat store.Seat) error {
	tasks, err := tx.Tasks().Of(seat.Person)
	for _, task := range tasks {
		if task.Seat != seat && sandbox.OwnerOf(task.Seat) == sandbox.OwnerOf(seat) {
			err = errors.Join(err, b.intake.Enqueue(tx, store.Inbound{Seat: task.Seat, Command: command.Stop}))
		}
	}
	return err
}

// These are Markdown, but for the button.
var (
	resetDone = say.New(
		"Your sandbox has been reset. Your files are kept; running programs and Python variables are gone.\n\nInstalled packages and start-up files are still there. If something is broken, or a page or a file may have misled me, I can remove those too and start a new conversation.",
		"沙箱已重置。文件都还在，运行中的程序和 Python 变量已清除。\n\n已安装的软件包和启动文件仍然保留。如果有东西坏了，或者我可能被某个网页或文件误导过，我可以把它们也移除，并开始新对话。")
	cleanButton = say.New("Remove them too", "一并移除")
	cleanDone   = say.New(
		"Installed packages and start-up files are removed, and your files are kept. Your next message starts a new conversation.",
		"已安装的软件包和启动文件已移除，你的文件都还在。你的下一条消息将开始新对话。")
	cleanSetAside = say.New("In case any were yours, the settings files are now in `%s`, where they have no effect.", "其中可能有你自己的配置文件，所以它们被移到了 `%s`，在那里不会生效。")
	cleanFailed   = say.New(
		"I couldn't remove all the packages and start-up files. Your files are kept. Send **reset packages** to try again, and if it goes on, tell whoever runs this bot.",
		"没能移除全部软件包和启动文件。你的文件都还在。发送 **reset packages** 可以重试；如果一直这样，请联系管理员。")
)
