package inprocess

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"deckhand/agent"
	"deckhand/feature"
	"deckhand/feature/connection"
	"deckhand/store"
)

// reading is a feature whose tool reads a connection, as sql and the API proxy do. It stands in for sql, so the coder has it too.
type reading struct{}

func (reading) Start(feature.Host) (feature.Feature, error) {
	read := func(_ context.Context, _ *agent.ToolEnv, a workArguments) (store.Result, error) {
		return store.Result{Text: "Read.", Sources: []store.Source{{Name: a.Name, Read: time.Now(), Cut: a.Times > 0, File: "shop-1.parquet", Rows: int64(a.Times)}}}, nil
	}
	return feature.Feature{Tools: []agent.Tool{agent.NewTool(agent.Spec[workArguments]{Name: "sql", Run: read})}}, nil
}

// withShop returns the path of the shop's notes.
func (r *rig) withShop() (notes string) {
	dir := r.t.TempDir()
	notes, file := filepath.Join(dir, "shop.md"), filepath.Join(dir, "connections.yaml")
	must(0, os.WriteFile(notes, []byte("Active means paid this quarter."), 0o600))
	must(0, os.WriteFile(file, []byte(`connections:
  shop: {url: "postgres://reader:hunter2-4711@db.test/shop", notes: shop.md, description: Orders and customers, allow: ["wire:ada"]}
  wiki: {url: "https://wiki.test/api", writes: never, allow: ["wire:ada"]}`), 0o600))
	r.more = func() []feature.Plugin {
		connections := &connection.Plugin{}
		must(0, connections.File.UnmarshalText([]byte(file)))
		return []feature.Plugin{connections, reading{}}
	}
	return notes
}

func TestNotesComeWithTheFirstUseAndAgainOnlyWhenTheyChange(t *testing.T) {
	shop := calls("sql", args{"name": "shop"})
	script := plays{"hello": {says("Hi.")}, "wiki": {calls("sql", args{"name": "wiki"}), says("Looked.")}, "count": {shop, shop, says("Counted.")}}
	inProcess(t, script.script, func(t *testing.T, r *rig) {
		notes, ada := r.withShop(), r.dm("ada")
		told := func(message, answer string) string {
			ada.exchange(message, answer)
			return allText(r.model.latest())
		}
		first := told("wiki", "Looked.")
		wantIn(t, first, "shop (PostgreSQL, with the sql tool): Orders and customers", "http://wiki.deckhand.internal/ stands for https://wiki.test/api/, read-only")
		wantNotIn(t, first, "Active means", "hunter2", "db.test")
		wantTimes(t, told("count", "Counted."), "Active means paid this quarter.", 1)

		must(0, os.Remove(notes))
		wantTimes(t, told("hello", "Hi."), "operator's notes", 1)
		must(0, os.WriteFile(notes, []byte("\uFEFFActive means signed in.\r\n"), 0o600))
		wantTimes(t, told("hello", "Hi."), "Active means signed in.", 1)
		r.crash()
		wantTimes(t, told("count", "Counted."), "operator's notes", 2)
	})
}

func TestAConnectionIsNotNamedWhereItIsClosed(t *testing.T) {
	inProcess(t, says("Hi."), func(t *testing.T, r *rig) {
		r.withShop()
		r.dm("bob").exchange("hello", "Hi.")
		wantNotIn(t, allText(r.model.latest()), "shop", "wiki", "databases")
		r.dm("ada").inPublic().exchange("hello", "Hi.")
		wantNotIn(t, allText(r.model.latest()), "shop", "wiki")
		wantIn(t, allText(r.model.latest()), "ask you in a private chat")
	})
}

func TestTheProgramSaysWhatWasReadAndWhenAndWhatWasCut(t *testing.T) {
	script := plays{
		"by the coder": {calls("delegate", toCoder("read it")), says("Delegated.")},
		"read it":      {calls("sql", args{"name": "shop", "times": 500}), says("Done.")},
		"thanks":       {writes("poem.txt", "roses"), says("Welcome.")},
		"redraw":       {writes("chart.py", "load_table('shop-1.parquet')"), says("Redrawn.")},
	}
	inProcess(t, script.script, func(t *testing.T, r *rig) {
		r.withShop()
		ada := r.dm("ada")
		ada.exchange("by the coder", "Delegated.", "Source: ", "shop", "2000-01-01", "short after 500 rows")
		pass(48 * time.Hour)
		ada.exchange("thanks", "Welcome.")
		wantTimes(t, ada.shown(), "2000-01-01", 1)
		ada.exchange("redraw", "Redrawn.", "Earlier in this conversation")
		wantTimes(t, ada.shown(), "2000-01-01", 2)
	})
}
