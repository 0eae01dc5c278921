package inprocess

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"deckhand/store"
)

func TestDenyEndsTasksQuestionsAndButtonsAndAllowRevivesNone(t *testing.T) {
	inProcess(t, plays{
		"toil": {works("long", 60), works("more", 0), says("Toiled.")}, "pay up": {pays("Bo"), pays("Bo"), works("after", 60), says("Paid up.")},
		"pay once": {pays("Bo"), says("Paid once.")}, "and this": {says("Did this.")},
	}.script, func(t *testing.T, r *rig) {
		root, ada := r.ruledBy("root"), r.dm("ada")
		public, waiting := ada.inPublic(), ada.inPublic()
		waiting.seat.Thread.ID = "another"
		ada.send("reset")
		ada.send("toil")
		ada.send("and this")
		public.send("pay up")
		public.choose("Approve for this task")
		waiting.send("pay once")
		r.probes.want(t, "began long", "paid Bo", "paid Bo", "began after")

		root.exchange("deny "+ada.id(), "ending their tasks")
		r.probes.want(t, "cut long", "cut after")
		if pressed := ada.press(ada.button("Remove them too")); pressed.Choice != "" {
			t.Errorf("someone who is shut out gave a command by its button: %+v", pressed)
		}
		calls := len(r.model.all())
		root.send("allow " + ada.id())
		r.crash()
		waiting.choose("Approve")
		pass(2 * time.Hour)
		r.model.wantCalls(calls)
		public.exchange("pay once", "Shall I pay Bo?")
		r.probes.want(t)
	})
}

// leftContainer is an engine with one container, Ada's, that an earlier process started.
type leftContainer struct {
	noContainers
	down, removed atomic.Bool
}

const leftKey = "0123456789abcdef"

func (d *leftContainer) List(context.Context) ([]string, error) {
	if d.removed.Load() {
		return nil, nil
	}
	return []string{leftKey}, nil
}

func (*leftContainer) Workspaces(_ context.Context, person store.Person) ([]string, error) {
	return map[store.Person][]string{"wire:ada": {leftKey}}[person], nil
}

func (d *leftContainer) Remove(context.Context, string) error {
	if d.down.Load() {
		return errors.New("the engine is down")
	}
	d.removed.Store(true)
	return nil
}

func TestDenyIsFinishedAfterACrashEvenIfAnAllowCameBetween(t *testing.T) {
	inProcess(t, plays{"hello": {says("Welcome back.")}}.script, func(t *testing.T, r *rig) {
		st := must(store.Open(r.dir))
		must(0, st.Update(func(tx *store.Tx) error {
			return tx.PutDeadline(store.Deadline{Sandbox: leftKey, At: time.Now().Add(time.Hour)})
		}))
		must(0, st.Close())
		engine := &leftContainer{}
		r.driver = engine
		root, ada := r.ruledBy("root"), r.dm("ada")
		root.send("deny wire:bob")
		if engine.removed.Load() {
			t.Fatal("another person's container was removed")
		}

		engine.down.Store(true)
		root.exchange("deny "+ada.id(), "couldn't remove their sandboxes")
		root.send("allow " + ada.id())
		ada.send("hello")
		r.crash()
		r.model.wantCalls(0)
		engine.down.Store(false)
		settle()
		if !engine.removed.Load() {
			t.Error("the container is still there")
		}
		ada.see("Welcome back.")
		wantTimes(t, root.shown(), "couldn't remove", 1)
	})
}
