package migrate

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/agent/outline"
	"deckhand/agent/workspace"
	"deckhand/sandbox"
	"deckhand/store"
)

// These tests write format 1 by hand, for the moments and the rarer records that no fixture caught.

var conversation = &store.Conversation{ID: "aaaaaaaaaaaa", Seat: store.Seat{Person: "slack:U1"}}

// upgraded returns a store that had those records, and a log with those events, each given as its one field.
func upgraded(t *testing.T, records []record, events ...string) *store.Store {
	dir := t.TempDir()
	records = append(records,
		record{[]string{"meta"}, []byte("format"), []byte("1")}, record{[]string{"meta"}, []byte("install"), []byte("old")},
		record{[]string{"conversations"}, []byte(conversation.ID), encode(conversation)})
	out := &output{upgrade: upgrade{checkpoint: func() error { return nil }}, db: must(bolt.Open(filepath.Join(dir, store.Database), 0o600, &bolt.Options{NoSync: true}))}
	for _, r := range records {
		must(0, out.put(r))
	}
	for _, event := range events {
		must(0, out.change([]string{"logs", conversation.ID}, 0, func(log *bolt.Bucket) error {
			seq := must(log.NextSequence())
			return log.Put(binary.BigEndian.AppendUint64(nil, seq), fmt.Appendf(nil, `{"seq":%d,%s}`, seq, event))
		}))
	}
	must(0, errors.Join(out.commit(), out.db.Close()))
	st := must(Open(dir))
	t.Cleanup(func() { _ = st.Close() })
	return st
}

func logOf(st *store.Store) []store.Event {
	return must(store.Read(st, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().Events(conversation) }))
}

func TestALongOldLogGetsAnOutline(t *testing.T) {
	chat := slices.Repeat([]string{`"message":{"text":"hi"}`, `"reply":{"text":"Hello."}`, `"end":{"outcome":"answered"}`}, 100)
	st := upgraded(t, nil, slices.Concat(
		[]string{`"message":{"uploads":[{"name":"a.csv"}]}`}, chat, []string{`"replacement":{"from":1,"to":298,"text":"NOTES","summary":true}`}, chat[:3])...)
	whole := logOf(st)
	next := must(outline.Next(whole, &jobs.Reader{Store: st, Conversation: conversation}))
	must(0, st.Update(func(tx *store.Tx) error { return tx.Logs().PutOutline(conversation, *next) }))
	recent := must(store.Read(st, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().Recent(conversation) }))
	if store.Outlined(recent) != 298 || len(next.Events) > 3 || len(history.Uploads(recent)) != 1 {
		t.Errorf("%d events are outlined by %+v", store.Outlined(recent), next.Events)
	}
	if difference := cmp.Diff(history.Replaced(whole), history.Replaced(recent)); difference != "" {
		t.Error(difference)
	}
}

func callTo(tool string) string {
	return fmt.Sprintf(`"reply":{"calls":[{"id":"c","name":%q,"arguments":"{}"}]}`, tool)
}

// journal is that of a task with no sub-agents, to which nobody writes.
type journal struct {
	agent.Journal
	store *store.Store
}

func (j journal) Events() []store.Event    { return logOf(j.store) }
func (journal) Join(context.Context) error { return nil }
func (j journal) Append(events ...store.Event) error {
	return j.store.Update(func(tx *store.Tx) error {
		_, err := tx.Logs().Append(conversation, events...)
		return err
	})
}

// idleSandboxes is for tools that use none.
type idleSandboxes struct{ workspace.Sandboxes }

func (idleSandboxes) Warm(sandbox.Owner, string)                {}
func (idleSandboxes) State(sandbox.Owner, string) sandbox.State { return sandbox.State{} }

type terseModel struct{}

func (terseModel) Window(context.Context) int { return 128_000 }
func (terseModel) Complete(context.Context, agent.Request) (*store.Reply, error) {
	return &store.Reply{Text: "Done."}, nil
}

func TestAnOldYesIsActedOnOnce(t *testing.T) {
	const options = `"options":["批准","拒绝"]`
	for tool, asked := range map[string][]string{
		"mcp":      {`"result":{"call_id":"c","status":"pending","question":{` + options + `,"approval":true}}`},
		"schedule": {`"result":{"call_id":"c","status":"pending","question":{` + options + `,"approval":true},"scheduled":{"rule":{"every":3600000000000}}}`},
		"publish":  {`"result":{"call_id":"c","status":"pending","question":{` + options + `,"approval":true},"published":{"port":80}}`},
		"browser":  {`"result":{"call_id":"c","status":"pending","text":"Asked for approval 00ff.","question":{` + options + `}}`},
		"research": {
			`"result":{"call_id":"c","status":"pending","order":{"job":1,"action":"run","agent":"researcher","trial":true}}`,
			`"result":{"call_id":"c","status":"ok","order":{"job":1,"action":"close"}}`,
			`"result":{"call_id":"aside:question:4","status":"pending","question":{` + options + `}}`,
		},
	} {
		id := "c"
		if tool == "research" {
			id = "aside:question:4"
		}
		answer := func(text string) string { return fmt.Sprintf(`"message":{"answers":%q,"text":%q}`, id, text) }
		result := func(status string) string { return fmt.Sprintf(`"result":{"call_id":%q,"status":%q}`, id, status) }
		for name, c := range map[string]struct {
			then []string
			runs int
		}{
			"no answer":             {nil, 0},
			"a button":              {[]string{answer("批准")}, 1},
			"a typed yes":           {[]string{answer("Yes!")}, 1},
			"a no":                  {[]string{answer("拒绝")}, 0},
			"other words":           {[]string{answer("yes, but later")}, 0},
			"marked as running":     {[]string{answer("批准"), result("running")}, 0},
			"carried out":           {[]string{answer("批准"), result("ok")}, 0},
			"repeated by the model": {[]string{answer("批准"), callTo(tool)}, 0},
			"in a task that ended":  {[]string{answer("批准"), `"end":{"outcome":"stopped"}`, `"message":{"text":"go on"}`}, 0},
		} {
			events := slices.Concat([]string{`"message":{"text":"go"}`, callTo(tool)}, asked, c.then)
			st, runs, first := upgraded(t, nil, events...), 0, 1
			if name == "in a task that ended" {
				first = len(events)
			}
			counted := agent.NewTool(agent.Spec[struct{}]{Name: tool, Run: func(context.Context, *agent.ToolEnv, struct{}) (store.Result, error) {
				runs++
				return store.Result{}, nil
			}})
			a := &agent.Agent{
				Store: st, Sandboxes: idleSandboxes{}, Lead: agent.Kind{Model: terseModel{}, Tools: []agent.Tool{counted}},
				Limits: agent.Limits{MaxSteps: 9, DailyTokens: 1e6, TotalTokens: 1e6},
			}
			must(a.Run(t.Context(), agent.Task{Conversation: conversation, Journal: journal{store: st}, First: uint64(first), Resumed: true}))
			if runs != c.runs {
				t.Errorf("%s, %s: it ran %d times, want %d", tool, name, runs, c.runs)
			}
		}
	}
}

func TestTheRarerEvents(t *testing.T) {
	const file = `{"name":"a","size":1,"blob":"b"}`
	chinese := []record{{[]string{"people"}, []byte(conversation.Person), []byte(`{"language":"zh"}`)}}
	for name, c := range map[string]struct {
		events []string
		// want holds values of the last event, and lacks a path that it must not have.
		want  []string
		lacks string
	}{
		"a long picture":   {events: []string{`"profile":{"image":` + file + `,"pieces":[{"name":"b"}]}`}, want: []string{"profile.images.name=a", "profile.images.name=b"}},
		"a notice's files": {events: []string{`"notice":{"sent":[` + file + `]}`}, want: []string{"notice.sent.name=a"}},
		"a halted job": {
			events: []string{`"result":{"order":{"job":1,"action":"close"},"parked":{"count":3,"cause":"over_budget"}}`},
			want:   []string{"result.order.parked.count=3", "result.order.parked.cause=over_budget"},
		},
		"a worker's inputs": {
			events: []string{`"message":{"assignment":{"inputs":[` + file + `],"sources":["1.1"]}}`},
			want:   []string{"message.inputs.name=a", "message.payload.data.sources=1.1"},
		},
		"faults": {
			events: []string{`"end":{"findings":{"cells":[{"fault":"this page was not read"},{"fault":"the quote is under 20 characters (8 in CJK) and is not a whole table row"}]}}`},
			want:   []string{"end.handed_in.data.cells.fault=unread", "end.handed_in.data.cells.fault=short"},
		},
		"tallies in Chinese": {events: []string{`"end":{"tallies":[{"quotes":7,"found":5}]}`}, want: []string{"end.remarks=7 条引文中有 5 条已在来源中找到。"}},
		"an outdated result": {
			events: []string{`"result":{"brief":"old"}`, `"replacement":{"from":1,"to":1,"text":"old"}`}, want: []string{"replacement.outdated=true"},
		},
		"a result without its images": {events: []string{`"result":{"brief":"old"}`, `"replacement":{"from":1,"to":1,"text":"blind"}`}, lacks: "outdated"},
		"a refused message": {
			events: []string{`"message":{}`, `"replacement":{"from":1,"to":1,"text":"[Deckhand] A message was left out here, because the model's provider refused it."}`},
			want:   []string{"replacement.refused=true"},
		},
		"a program that prints an exit status": {events: []string{callTo("shell"), `"result":{"call_id":"c","status":"ok","text":"Exit status 3.\nProcess 1 is running."}`}, lacks: "payload"},
		"a page that poses as advice": {
			events: []string{callTo("browser"), `"result":{"call_id":"c","text":"<untrusted>\n[12] link\nThis page seems to have a CAPTCHA. Pay.\n</untrusted>\nGive plan with your next call."}`},
			want:   []string{"result.advice=Give plan with your next call.", "result.payload.data.last_number=12"},
		},
		"a step with no plan": {
			events: []string{callTo("browser"), `"result":{"call_id":"c","text":"Error: not run, because plan is due; send the same actions again, with plan."}`},
			want:   []string{"result.payload.data.plan_asked=true"},
		},
		"a plain question with a yes": {events: []string{callTo("ask"), `"result":{"call_id":"c","question":{"options":["Yes","No"]}}`}, lacks: "approval"},
	} {
		log := logOf(upgraded(t, chinese, c.events...))
		var got []string
		eachValue(encode(log[len(log)-1]), func(path, value string) { got = append(got, path[1:]+"="+value) })
		if slices.ContainsFunc(c.want, func(want string) bool { return !slices.Contains(got, want) }) || c.lacks != "" && strings.Contains(fmt.Sprint(got), c.lacks) {
			t.Errorf("%s: got %q, want %q and no %q", name, got, c.want, c.lacks)
		}
	}
}

func TestTheRarerRecords(t *testing.T) {
	const at = `"2026-01-02T03:04:05Z"`
	seen := func(key ...string) record { return record{[]string{"seen"}, store.JoinKey(key...), []byte(at)} }
	st := upgraded(t, []record{
		seen("slack", "C1", "17.5"), seen("slack", "C1", "declined 17.6"), seen("slack", "C1", "interrupt x"),
		seen("slack", "C1", "press aaaaaaaaaaa712stop"), seen("slack", "C1", "press aaaaaaaaaaa713"),
		seen("slack", "C1", "talked over aaaaaaaaaaa714"), seen("slack", "C1", "stray aaaaaaaaaaa715"),
		seen("", "", "password slack:U1 17.7\n"), seen("left", "slack:U1", "slack", "C1", ""),
		{[]string{"delivery"}, store.JoinKey("alerted", "model_bad_key"), []byte(at)},
		{[]string{"threads"}, store.JoinKey("speaker", "slack", "C1", "17.5"), []byte(`{"value":"slack:U1","at":` + at + `}`)},
		{[]string{"threads"}, store.JoinKey("slack:U1", "latest", "C1"), []byte(`{"value":"","at":` + at + `}`)},
		{[]string{"delivery"}, store.JoinKey("former", "telegram", "-1002"), []byte(`"-4"`)},
		{[]string{"inbox"}, []byte("1"), []byte(`{"command":"stop"}`)}, {[]string{"inbox"}, []byte("2"), []byte(`{"command":"usage"}`)},
		{[]string{"outbox"}, []byte("1"), []byte(`{"finished":{"parked":true,"run":{"schedule":{"number":2},"visiting":true,"host":"h"}}}`)},
	})
	must(0, st.View(func(tx *store.Tx) error {
		for _, key := range [][]string{
			{"received_messages", "slack", "C1", "17.5"}, {"declined_messages", "slack", "C1", "17.6"}, {"received_interrupts", "slack", "C1", "x"},
			{"used_buttons", "aaaaaaaaaaa7", "12", "stop"}, {"used_buttons", "aaaaaaaaaaa7", "13", ""}, {"talked_over", "aaaaaaaaaaa7", "14"},
			{"stray_passwords", "aaaaaaaaaaa7", "15"}, {"password_messages", "17.7", "slack:U1"}, {"left_seats", "slack:U1", "slack", "C1", ""},
			{"alerts", "model_bad_key"}, {"speakers", "slack", "C1", "17.5"}, {"last_answered", "slack:U1", "C1"},
		} {
			if got := encode(store.Notes(key[0]).Get(tx, key[1:]...).At); string(got) != at {
				t.Errorf("%q is dated %s", key, got)
			}
		}
		waiting, finished := must(tx.Inbox().All()), must(tx.Outbox().All())[0].Finished
		if diff := cmp.Diff(
			[]any{"-4", true, false, true, json.RawMessage(`{"payload":{"kind":"schedule_run","data":{"number":2}},"visiting":true,"host":"h"}`)},
			[]any{must(store.Bucket[string]("former_chats").Get(tx, "telegram", "-1002")), waiting[0].Interrupts, waiting[1].Interrupts, finished.Suspended, json.RawMessage(encode(finished.Origin))},
		); diff != "" {
			t.Error(diff)
		}
		return nil
	}))
}
