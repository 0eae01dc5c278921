package bot

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

var ada = store.Seat{Person: "wire:ada", Thread: adasChat}

// manage gives the bot a manager of sandboxes.
func (f *faulty) manage(driver sandbox.Driver) *sandbox.Manager {
	manager, err := sandbox.NewManager(f.t.Context(), sandbox.Config{Driver: driver, Store: f.store, Capacity: 1, Starts: 1, IdleTimeout: time.Hour})
	f.check(err)
	f.bot.config.Agent.Sandboxes = manager
	return manager
}

// command has Ada give commands, one straight after the other.
func (f *faulty) command(names ...string) {
	f.check(f.store.Update(func(tx *store.Tx) (err error) {
		for _, name := range names {
			err = errors.Join(err, f.bot.enqueue(tx, store.Inbound{Seat: ada, Command: name}))
		}
		return err
	}))
}

// damage spoils the records that hold some JSON, as a faulty disk would.
func (f *faulty) damage(json string) {
	f.bot.Close()
	f.check(f.store.Close())
	path := filepath.Join(f.dir, store.Database)
	data, err := os.ReadFile(path)
	f.check(err)
	f.check(os.WriteFile(path, bytes.ReplaceAll(data, []byte(json), []byte("?"+json[1:])), 0o600))
	f.store, err = store.Open(f.dir)
	f.check(err)
	f.restart()
}

const (
	helpAnswer   = "post I'm Deckhand"
	damageAnswer = "post I can't carry out `"
	newAnswer    = "post Your next message starts a new conversation"
)

func TestEachCommandIsAnsweredThoughARecordIsDamaged(t *testing.T) {
	onFaulty(t, failing(nil), func(f *faulty) {
		f.answer(f.task("a", false), "42")
		f.wantShown(time.Minute, "post 42")
		f.damage(`"text":"42"`)
		f.command(filesCommand, notebookCommand, helpCommand)
		f.wantShown(0, damageAnswer+"files", damageAnswer+"notebook", helpAnswer)
		f.damage(`"folder":`)
		f.command(newCommand)
		f.wantShown(0, "post My record of this conversation is damaged", newAnswer)
	})
}

func TestEachCommandIsAnsweredThoughOnePanics(t *testing.T) {
	onFaulty(t, failing(nil), func(f *faulty) { // with no manager of sandboxes, these panic
		f.command(filesCommand, statusCommand, helpCommand)
		f.wantShown(0, "post `files` failed", "post `status` failed", helpAnswer)
		f.command(resetCommand, stopCommand)
		f.wantShown(0, "post `reset` failed", "post Nothing")
	})
}

// hungEngine never starts a container.
type hungEngine struct{ sandbox.Driver }

func (hungEngine) List(context.Context) ([]string, error) { return nil, nil }
func (hungEngine) Remove(context.Context, string) error   { return nil }
func (hungEngine) Ensure(ctx context.Context, _ string, _ store.Person) error {
	<-ctx.Done()
	return io.ErrNoProgress
}

func TestASlowCommandIsPassedAndGetsAReason(t *testing.T) {
	onFaulty(t, failing(nil), func(f *faulty) {
		defer f.manage(hungEngine{}).Close()
		f.command(filesCommand, filesCommand, helpCommand)
		f.wantShown(3*time.Second, helpAnswer)
		f.command(helpCommand)
		f.wantShown(0, helpAnswer)
		f.wantShown(90*time.Second, "post I can't reach your sandbox")
		f.wantShown(90*time.Second, "post I can't reach your sandbox")
	})
}

// slowBackup is an engine on which reading a workspace takes an hour.
type slowBackup struct {
	hungEngine
	until time.Time
}

func (s slowBackup) Workspaces(context.Context, store.Person) ([]string, error) {
	time.Sleep(time.Until(s.until))
	return nil, nil
}

func TestResetAndForgetWaitForABackupAndSaySo(t *testing.T) {
	for command, answer := range map[string]string{resetCommand: "post Your sandbox has been reset", forgetCommand: "post " + say.Forgotten.In(say.English)} {
		onFaulty(t, failing(nil), func(f *faulty) {
			manager := f.manage(slowBackup{until: time.Now().Add(time.Hour)})
			defer manager.Close()
			go func() { _ = manager.Export(f.t.Context(), ada.Person, "key", io.Discard) }()
			f.wantShown(0)
			f.check(f.store.Update(func(tx *store.Tx) error {
				return f.bot.enqueue(tx, store.Inbound{Seat: ada, Command: command, Arguments: string(ada.Person), Confirmed: true})
			}))
			f.wantShown(time.Minute, "post A backup is reading")
			f.command(helpCommand)
			f.wantShown(58*time.Minute, helpAnswer)
			f.wantShown(2*time.Minute, answer)
		})
	}
}

func TestAMessageThatAlwaysMeetsABugGetsAReason(t *testing.T) {
	onFaulty(t, failing(&chat.Refusal{}, "card"), func(f *faulty) { // an agent with no parts panics
		f.check(f.store.Update(func(tx *store.Tx) error { return f.bot.enqueue(tx, store.Inbound{Seat: ada, Text: "hi"}) }))
		f.wantShown(time.Hour, "post I can't go on with that")
	})
}
