package command

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/outbox"
	"deckhand/internal/async"
	"deckhand/internal/bug"
	"deckhand/internal/say"
	"deckhand/store"
)

// patience is how long a command waits for the one before it, so that quick ones are answered in order.
const patience = 3 * time.Second

// Runner carries out the commands that wait in the inbox, until Life ends.
type Runner struct {
	Life      context.Context
	Store     *store.Store
	Outbox    *outbox.Outbox
	Platforms chat.Platforms
	Table     *Table
	IsAdmin   func(store.Account) bool

	seats async.Loops[store.Seat]
	// running holds the name of each side command that has been started: one that is answered beside a task, and does not interrupt it.
	running async.InFlight[store.Seat, string]
}

// Wake has a seat's side commands run. Those that interrupt are for the seat's loop to [Runner.Run].
func (r *Runner) Wake(seat store.Seat) { r.seats.Wake(r.Life, seat, r.startNext) }

// Wait returns when a seat's side commands are all answered.
func (r *Runner) Wait(ctx context.Context, seat store.Seat) error { return r.seats.Wait(ctx, seat) }

// Close waits for the commands under way, once Life has ended.
func (r *Runner) Close() {
	r.seats.Close()
	r.running.Wait()
}

// startNext starts a seat's next side command. A slow one holds up only those of its own name.
func (r *Runner) startNext(seat store.Seat, wake <-chan struct{}) (more bool, err error) {
	running := slices.Collect(maps.Values(r.running.Of(seat)))
	queue, err := store.Read(r.Store, func(tx *store.Tx) ([]store.Inbound, error) { return tx.Inbox().At(seat) })
	i := slices.IndexFunc(queue, func(in store.Inbound) bool { return in.IsSideCommand() && !slices.Contains(running, in.Command) })
	if i < 0 { // each that is running wakes this loop as it ends
		return len(running) > 0 && async.Sleep(r.Life, time.Hour, wake), err
	}
	in, done := queue[i], make(chan struct{})
	r.running.Start(seat, in.Seq, in.Command, func() {
		if err := r.Run(in); err != nil && r.Life.Err() == nil {
			slog.Error("cannot answer a command, and will try again", "person", in.Person, "command", in.Command, "error", err)
			async.Sleep(r.Life, async.PauseAfterError, nil)
		}
	}, func() {
		close(done)
		r.Wake(seat)
	})
	return async.Sleep(r.Life, patience, done), nil
}

// Run answers a command, if need be with the news that it failed. One that a shutdown cuts short stays in the inbox.
func (r *Runner) Run(in store.Inbound) error {
	err := bug.Catch(func() error { return r.runCommand(in) })
	if err == nil || r.Life.Err() != nil {
		return err
	}
	slog.Error("a command has failed", "person", in.Person, "command", in.Command, "error", err)
	reason := commandFailed
	if errors.Is(err, store.ErrDamaged) {
		reason = commandDamaged
	}
	return r.Store.Update(func(tx *store.Tx) error {
		return errors.Join(r.Outbox.Tell(tx, in.Seat, reason.With(in.Command)), tx.Inbox().Delete(in))
	})
}

func (r *Runner) runCommand(in store.Inbound) error {
	account, err := store.Read(r.Store, func(tx *store.Tx) (store.Account, error) { return tx.Accounts().Get(in.Person) })
	if store.IgnoreDamage(err) != nil {
		return err
	}
	request := Request{
		Inbound: in, Language: account.Language, Zone: account.Zone, IsAdmin: r.IsAdmin(account),
		MaxFile: r.Platforms[in.Thread.Platform].Traits().MaxUpload, outbox: r.Outbox,
	}
	change, err := r.Table.Find(in.Command).prepare(r.Life, request)
	if err != nil {
		return err
	}
	return r.Store.Update(func(tx *store.Tx) error {
		if !tx.Inbox().Has(in) { // its person was erased while it ran
			return nil
		}
		answer, err := change(tx, request)
		if answer != "" {
			err = errors.Join(err, request.Post(tx, store.Outgoing{Markdown: answer, Urgent: in.Command == Stop}))
		}
		return errors.Join(err, tx.Inbox().Delete(in))
	})
}

func (c Command) prepare(ctx context.Context, r Request) (Change, error) {
	switch {
	case c.AdminsOnly && !r.IsAdmin:
		return Answer(say.AdminsOnly.In(r.Language)), nil
	case c.PrivateOnly && !r.Thread.Private:
		return Answer(privateOnly.In(r.Language)), nil
	case c.Prepare != nil:
		return c.Prepare(ctx, r)
	}
	return c.Run, nil
}

// These are Markdown, about a command that is not carried out.
var (
	commandFailed = say.New(
		"`%s` failed, through a fault on my side. Try again shortly, and if it goes on, tell whoever runs this bot.",
		"`%s` 没能执行，是我这边出了问题。请稍后再试；如果一直这样，请联系管理员。")
	commandDamaged = say.New(
		"I can't carry out `%s`, since a record that it needs is damaged. Send `new` to start a new conversation, and if it goes on, tell whoever runs this bot.",
		"无法执行 `%s`，因为它需要的记录已损坏。发送 `new` 开始新对话；如果仍然不行，请联系管理员。")
	privateOnly = say.New("That is for your eyes only, so ask me in a private chat.", "这些内容只给你本人看，请私聊我。")
)
