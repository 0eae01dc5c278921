package bot

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/bot/command"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

var ada = store.Seat{Person: "wire:ada", Thread: store.Thread{Platform: "wire", Chat: "a"}}

// manage restarts the bot with a manager of sandboxes.
func (w *wire) manage(driver sandbox.Driver) *sandbox.Manager {
	manager, err := sandbox.NewManager(w.t.Context(), sandbox.Config{Driver: driver, Store: w.store, Capacity: 1, Starts: 1, IdleTimeout: time.Hour})
	w.check(err)
	w.config = func(c *Config) { c.Sandboxes = manager }
	w.restart()
	return manager
}

// give has Ada give commands, one straight after the other.
func (w *wire) give(names ...string) {
	w.check(w.store.Update(func(tx *store.Tx) (err error) {
		for _, name := range names {
			err = errors.Join(err, w.bot.intake.Enqueue(tx, store.Inbound{Seat: ada, Command: name}))
		}
		return err
	}))
}

// damage spoils the records that hold some JSON, as a faulty disk would.
func (w *wire) damage(json string) {
	w.bot.Close()
	w.check(w.store.Close())
	path := filepath.Join(w.dir, store.Database)
	data, err := os.ReadFile(path)
	w.check(err)
	w.check(os.WriteFile(path, bytes.ReplaceAll(data, []byte(json), []byte("?"+json[1:])), 0o600))
	w.store, err = store.Open(w.dir)
	w.check(err)
	w.restart()
}

const (
	helpAnswer   = "post I'm Deckhand"
	damageAnswer = "post I can't carry out `"
	newAnswer    = "post Your next message starts a new conversation"
)

func TestEachCommandIsAnsweredThoughARecordIsDamaged(t *testing.T) {
	onWire(t, nil, func(w *wire) {
		w.answer(w.task("a", false), "42")
		w.wantPosts(time.Minute, "post 42")
		w.damage(`"text":"42"`)
		w.give("files", command.Help)
		w.wantPosts(0, damageAnswer+"files", helpAnswer)
		w.damage(`"folder":`)
		w.give("new")
		w.wantPosts(0, "post My record of this conversation is damaged", newAnswer)
	})
}

func TestEachCommandIsAnsweredThoughOnePanics(t *testing.T) {
	onWire(t, nil, func(w *wire) { // with no manager of sandboxes, these panic
		w.give("files", "status", command.Help)
		w.wantPosts(0, "post `files` failed", "post `status` failed", helpAnswer)
		w.give("reset", command.Stop)
		w.wantPosts(0, "post `reset` failed", "post Nothing")
	})
}

func TestAStopIsAnsweredAheadOfAPostThatKeepsFailing(t *testing.T) {
	for want, stop := range map[string]func(*wire){
		"post Nothing": func(w *wire) { w.give(command.Stop) },
		"post Stopped": func(w *wire) { w.check(w.task("a", false).finish(&store.End{Outcome: store.Stopped})) },
	} {
		onWire(t, nil, func(w *wire) {
			w.fail("post", io.ErrUnexpectedEOF, io.ErrUnexpectedEOF, io.ErrUnexpectedEOF)
			w.give(command.Help)
			w.after(0)
			stop(w)
			w.wantPosts(time.Minute, helpAnswer, helpAnswer, helpAnswer, want, helpAnswer)
		})
	}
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
	onWire(t, nil, func(w *wire) {
		defer w.manage(hungEngine{}).Close()
		w.give("files", "files", command.Help)
		w.wantPosts(3*time.Second, helpAnswer)
		w.give(command.Help)
		w.wantPosts(0, helpAnswer)
		w.wantPosts(90*time.Second, "post I can't reach your sandbox")
		w.wantPosts(90*time.Second, "post I can't reach your sandbox")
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
	for name, answer := range map[string]string{"reset": "post Your sandbox has been reset", forgetCommand: "post " + forgotten.In(say.English)} {
		onWire(t, nil, func(w *wire) {
			manager := w.manage(slowBackup{until: time.Now().Add(time.Hour)})
			defer manager.Close()
			go func() { _ = manager.Transfers.Export(w.t.Context(), ada.Person, "key", io.Discard) }()
			w.wantPosts(0)
			w.check(w.store.Update(func(tx *store.Tx) error {
				return w.bot.intake.Enqueue(tx, store.Inbound{Seat: ada, Command: name, Arguments: string(ada.Person), Confirmed: true})
			}))
			w.wantPosts(time.Minute, "post A backup is reading")
			w.give(command.Help)
			w.wantPosts(58*time.Minute, helpAnswer)
			w.wantPosts(2*time.Minute, answer)
		})
	}
}

func TestAMessageThatAlwaysMeetsABugGetsAReason(t *testing.T) {
	onWire(t, nil, func(w *wire) { // an agent with no parts panics
		w.check(w.store.Update(func(tx *store.Tx) error { return w.bot.intake.Enqueue(tx, store.Inbound{Seat: ada, Text: "hi"}) }))
		w.wantPosts(time.Hour, "post I can't go on with that")
	})
}

func TestOnlyAWholeMessageIsACommand(t *testing.T) {
	table := assemble(Config{
		Agent: &agent.Agent{}, Kinds: chat.Kinds{{Name: "telegram", UserID: `[0-9]+`}, {Name: "slack", UserID: `U\w+`}},
		Extensions: []Extension{{Commands: []command.Command{{Name: "memory", Aliases: []string{"记忆"}, Arguments: `(?i)clear|delete \d+`}}}},
	}).commands.Table
	cases := map[string]string{
		"stop": "stop", " Stop! ": "stop", "/NEW": "new", "/start": "help", "/start abc": "help", "/nope": "unknown", "stop it": "stop", "停止。": "stop",
		"allow telegram:42": "allow", "deny `slack:U1`": "deny", "forget @U1": "forget", "Memory delete 3": "memory", "/allow Ada": "allow",
		"usage add telegram:4 5m": "usage", "记忆 clear": "memory",
		"new sales figures attached": "", "hello": "", "/etc/hosts": "", "files?": "", "/new sales figures": "", "stop words in French": "",
		"allow for inflation": "", "forget it": "", "memory usage of this": "", "usage by region": "", "users per day": "", "停止线是什么": "",
		"memory clear enough": "", "allow irc:42": "",
	}
	// A button's label means the same when it is typed.
	for _, label := range []string{"Stop", "停止"} {
		cases[label] = "stop"
	}
	for _, label := range slices.Concat(say.YesButton.Forms(), say.ApproveButton.Forms(), say.NoButton.Forms(), say.NotNowButton.Forms()) {
		cases[label] = ""
	}
	for text, want := range cases {
		if got, _ := table.Parse("", text); got != want {
			t.Errorf("%q is command %q, want %q", text, got, want)
		}
	}
}

func TestForgetListsWhatTheFeaturesKeep(t *testing.T) {
	all := extensions{{Erased: say.New("memory", "记忆")}, {}, {Erased: say.New("schedules", "定时任务")}}
	for got, want := range map[string]string{
		all.erased().In(say.English):          "files, sandboxes, conversations, memory and schedules",
		all.erased().In(say.Chinese):          "文件、沙箱、对话、记忆和定时任务",
		extensions{}.erased().In(say.English): "files, sandboxes and conversations",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
