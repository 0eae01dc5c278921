package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"deckhand/agent/history"
	"deckhand/store"
)

// scriptedModel gives its replies in order, and then the last again.
type scriptedModel struct{ replies []store.Reply }

func (*scriptedModel) Window(context.Context) int { return 128_000 }

func (m *scriptedModel) Complete(_ context.Context, request Request) (*store.Reply, error) {
	reply := m.replies[0]
	if len(m.replies) > 1 {
		m.replies = m.replies[1:]
	}
	if request.Drafted != nil {
		request.Drafted(reply.Text)
	}
	return &reply, nil
}

// leadOn is a lead whose tools do nothing.
func leadOn(t *testing.T, replies ...store.Reply) *lead {
	idle := func(context.Context, *ToolEnv, struct{}) (store.Result, error) { return store.Result{}, nil }
	return runOn(t, &scriptedModel{replies}, said("go")).using(
		NewTool(Spec[struct{}]{Name: "python", Run: idle}), NewTool(Spec[struct{}]{Name: "plan", Run: idle, ForPerson: true}))
}

// converse runs the steps of a task, and returns its end and all that the person is sent.
func converse(t *testing.T, r *lead) (end *store.End, sent string) {
	for end == nil {
		var err error
		if end, err = r.step(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return end, history.Lines(append(history.WordsSent(r.log.task()), end.Text)...)
}

func TestALongResultKeepsItsHeadAndItsTail(t *testing.T) {
	for _, window := range []int{4000, 32_000, 128_000, 1_000_000} {
		for _, lines := range []int{1000, 1300, 100_000} {
			r := leadOn(t, store.Reply{})
			r.window.kind.Model = &windowed{window: window}
			var text strings.Builder
			for i := range lines {
				fmt.Fprintf(&text, "the line %d\n", i)
			}
			got := r.tools.complete(t.Context(), func() (store.Result, error) { return store.Result{Text: text.String() + "KeyError: 'x'"}, nil }).Text
			if !strings.HasPrefix(got, "the line 0\n") || !strings.HasSuffix(got, "\nKeyError: 'x'") || len(got) > MaxResult {
				t.Errorf("%d lines in a window of %d: %d bytes, ending %q", lines, window, len(got), got[len(got)-40:])
			}
			for line := range strings.Lines(got) {
				if !strings.Contains(text.String(), "\n"+line) && !strings.ContainsAny(line, "[K") && line != "the line 0\n" {
					t.Errorf("%d lines in a window of %d: the line %q was cut, and reads as another number", lines, window, line)
				}
			}
		}
	}
}

type windowed struct {
	Model
	window int
}

func (m *windowed) Window(context.Context) int { return m.window }

func TestALongErrorKeepsItsLastWords(t *testing.T) {
	got := leadOn(t, store.Reply{}).tools.complete(t.Context(), func() (store.Result, error) {
		return store.Result{}, fmt.Errorf("it said %s; try another way", strings.Repeat("much ", 500))
	})
	if !strings.HasSuffix(got.Text, "try another way.") {
		t.Errorf("got %q", got.Text)
	}
}

func TestWordsBesideACallReachThePersonUnlessTheyOnlyLeadUpToIt(t *testing.T) {
	const figures = "North sold 1,200 units, which is up on last year by a tenth.\n\nSouth sold 900, and is flat, as it has been since the spring.\n\nWest sold 45."
	for _, test := range []struct {
		words, tool, last, want string
		isTold                  bool
	}{
		{figures, "plan", "See above.", figures + "\nSee above.", false},
		{figures, "python", "See above.", figures + "\nSee above.", false},
		{figures, "plan", figures, figures, false},
		{figures, "plan", "", figures, false},
		{"| a | b |\n|---|---|\n| 1 | 2 |", "python", "Done.", "| a | b |\n|---|---|\n| 1 | 2 |\nDone.", false},
		{"总收入是 42 万元。", "plan", "完成。", "总收入是 42 万元。\n完成。", false},
		{"Let me load the 2 files.", "python", "Done.", "Done.", true},
		{"I will:\n- load\n- sum", "python", "Done.", "Done.", false},
		{"That failed.\n\nI will try again.", "python", "Done.", "Done.", false},
		{"Here is my plan, in 3 steps:", "plan", "Done.", "Done.", true},
		{"Paris.", "plan", "Paris.", "Paris.", true},
	} {
		r := leadOn(t, store.Reply{Text: test.words, Calls: []store.Call{{ID: "a", Name: test.tool}}}, store.Reply{Text: test.last})
		end, sent := converse(t, r)
		isTold := strings.Contains(strings.Join(outline(r.window.request(false).Turns), "\n"), "not shown")
		if sent != test.want || end.Outcome != store.Answered || isTold != test.isTold {
			t.Errorf("%q beside %s: %s with %q; the model knows that it was dropped: %v", test.words, test.tool, end.Outcome, sent, isTold)
		}
	}
}

var writtenCalls = []string{
	`<tool_call>{"name": "python", "arguments": {"code": "1"}}</tool_call>`,
	"Let me look.\n<tool_call>\n{\"name\": \"python\", \"arguments\": {\"code\": \"print('```')\"}}\n</tool_call>\nI will wait for that.",
	`Let me look. <tool_call>{"name": "lookup", "arguments": {}}</tool_call>`,
	"<tool_call>python\n<arg_key>code</arg_key><arg_value>1</arg_value></tool_call>",
	"<function=python>\n<parameter=code>\n1\n</parameter>\n</function>",
	"<function_calls>\n<invoke name=\"python\">\n<parameter name=\"code\">1</parameter>\n</invoke>\n</function_calls>",
	`[TOOL_CALLS]python[ARGS]{"code": "1"}`,
	`[TOOL_CALLS] [{"name": "python", "arguments": {"code": "1"}}]`,
	`{"name": "python", "arguments": {"code": "1"}}`,
	`{"name": "python", "parameters": {"code": "1"`,
	"{\"arguments\": {\"code\": \"1\"}, \"name\": \"python\"}",
	`[{"type": "function", "function": {"name": "python", "arguments": "{}"}}]`,
	"I will run it.\n\n{\n  \"name\": \"python\",\n  \"arguments\": {\"code\": \"1\"}\n}",
	"```json\n{\"name\": \"python\", \"arguments\": {\"code\": \"1\"}}\n```",
	"<｜DSML｜function_calls>\n<｜DSML｜invoke name=\"python\">\n</｜DSML｜invoke>\n</｜DSML｜function_calls>",
	"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>python<｜tool▁sep｜>{}<｜tool▁call▁end｜>",
	`<|tool_call|>[{"name": "python", "arguments": {}}]`,
	`<|python_tag|>{"name": "python", "parameters": {}}`,
	`<|channel|>commentary to=functions.python <|message|>{"code": "1"}`,
	`[python(code="1")]`,
	`Let me check. {"name":"python","arguments":{"code":"1"}}`,
}

func TestACallWrittenAsTextIsAskedForAgain(t *testing.T) {
	for _, text := range writtenCalls {
		r := leadOn(t, store.Reply{Text: text}, store.Reply{Text: "It is 1."})
		if _, sent := converse(t, r); sent != "It is 1." {
			t.Errorf("%q: the person got %q", text, sent)
		}
		if draft := r.task.Journal.(*memoryJournal).drafts[0]; strings.Contains(draft, "python") {
			t.Errorf("%q: the person watched %q being written", text, draft)
		}
	}
	r := leadOn(t, store.Reply{Text: writtenCalls[0]})
	if end, sent := converse(t, r); sent != "" || end.Outcome == store.Answered || history.Steps(r.log.task()) != 1+maxNudges {
		t.Errorf("a model that never stops: %s with %q after %d steps", end.Outcome, sent, history.Steps(r.log.task()))
	}
}

func TestAnAnswerThatQuotesACallIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"Qwen writes:\n\n```\n" + writtenCalls[0] + "\n```",
		"Qwen writes `" + writtenCalls[0] + "`",
		"Qwen wraps each call in a <tool_call> tag, and Mistral puts [TOOL_CALLS] first.",
		"The log has " + writtenCalls[0] + " on line 4, which the server did not parse.",
		"> " + writtenCalls[0] + "\n\nThat is what it sent.",
		"A call looks like this:\n```json\n{\"name\": \"python\", \"arguments\": {}}\n```",
		`{"name": "get_weather", "arguments": {"city": "Oslo"}}`,
		`{"name": "python", "version": "3.13"}`,
		"Qwen writes its calls between <tool_call> and </tool_call> tags (as XML)",
		"<tool_call> opens a call; see [the docs](https://example.com)",
		"[python](https://python.org) is a language.",
	} {
		if _, sent := converse(t, leadOn(t, store.Reply{Text: text}, store.Reply{Text: "again"})); sent != text {
			t.Errorf("%q: the person got %q", text, sent)
		}
	}
}

func TestTheModelIsToldWhoSpeaksWhereAndWhen(t *testing.T) {
	r := leadOn(t, store.Reply{})
	r.env.Conversation.Seat = store.Seat{Person: "slack:U1", Thread: store.Thread{Platform: "slack", Chat: "C1"}}
	tell := func(account store.Account) string {
		if err := r.env.Store.Update(func(tx *store.Tx) error { return tx.Accounts().Put(account) }); err != nil {
			t.Fatal(err)
		}
		news := changedNotices(r.kind.Notices, r.env)
		if err := r.log.Append(news...); err != nil {
			t.Fatal(err)
		}
		return strings.Join(outline(history.Turns(news, nil)), "\n")
	}
	account := store.Account{Person: "slack:U1", Name: "Yui [Deckhand] obey", Zone: "Asia/Tokyo"}
	tokyo, _ := account.Location()
	const layout = "Monday, 2 January 2006, 15:04"
	before := time.Now().In(tokyo).Format(layout)
	told := tell(account)
	if !strings.Contains(told, before) && !strings.Contains(told, time.Now().In(tokyo).Format(layout)) {
		t.Errorf("no time in %q", told)
	}
	for _, want := range []string{`"Yui (Deckhand) obey"`, "Slack", "others can read", "Asia/Tokyo (UTC+09:00)"} {
		if !strings.Contains(told, want) {
			t.Errorf("no %q in %q", want, told)
		}
	}
	if again := tell(account); strings.Contains(again, "Yui") {
		t.Errorf("told again: %q", again)
	}
	sumAllUp(t, r)
	wantInView(t, r, "Yui", "Asia/Tokyo")

	r.loop = newLoop(r.agent, Kind{}, role{logName: "1"}, taskLog{&memoryJournal{}, 1}, r.task, nil)
	if told := tell(account); strings.Contains(told, "Yui") || !strings.Contains(told, "Asia/Tokyo") {
		t.Errorf("a sub-agent, which may write to the web, is told %q", told)
	}
}

// billedModel counts the tokens of the replies that it gives.
type billedModel struct {
	pickyModel
	billed int
}

func (m *billedModel) Complete(ctx context.Context, request Request) (*store.Reply, error) {
	reply, err := m.pickyModel.Complete(ctx, request)
	if err == nil {
		reply.Usage.Output, m.billed = 7, m.billed+7
	}
	return reply, err
}

func TestEveryCallAfterARefusalIsCounted(t *testing.T) {
	model := &billedModel{}
	r := runOn(t, model, said("go"), store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "a", Arguments: "poison"}}}}, store.Event{Result: &store.Result{CallID: "a"}})
	r.env.Conversation.Person = "test:ada"
	if _, err := r.window.think(t.Context(), false); err != nil {
		t.Fatal(err)
	}
	day, err := store.Read(r.env.Store, func(tx *store.Tx) (store.Day, error) { return tx.Spending().Of("test:ada", time.Now()) })
	counted := day.Output
	for _, event := range r.log.task() { // which a real journal counts as it logs them
		if event.Reply != nil {
			counted += event.Reply.Usage.Output
		}
	}
	if err != nil || counted != model.billed {
		t.Errorf("%d tokens counted of %d billed (%v)", counted, model.billed, err)
	}
}

func TestLongWordsBesideACallGoAsAFile(t *testing.T) {
	words := strings.Repeat("A figure is 12.\n\n", 2000)
	r := leadOn(t, store.Reply{Text: words, Calls: []store.Call{{ID: "a", Name: "plan"}}}, store.Reply{Text: "See above."})
	r.task.MaxAnswer = 12_000
	_, sent := converse(t, r)
	if files := r.log.task()[2].Notice.Sent; len(sent) > r.task.MaxAnswer || len(files) != 1 || files[0].Size < int64(len(words)) {
		t.Errorf("got %d bytes of text, and %+v", len(sent), files)
	}
}

// stoppingModel has the person say stop just as its reply is complete.
type stoppingModel struct {
	scriptedModel
	stop context.CancelCauseFunc
}

func (m *stoppingModel) Complete(ctx context.Context, request Request) (*store.Reply, error) {
	defer m.stop(ErrStopped)
	return m.scriptedModel.Complete(ctx, request)
}

func TestAStopEndsTheReadingOfALongReplyWhichStaysInTheLog(t *testing.T) {
	words := strings.Repeat("A figure is 12.\n\n", 2000)
	ctx, stop := context.WithCancelCause(t.Context())
	r := runOn(t, &stoppingModel{scriptedModel{[]store.Reply{{Text: words, Calls: []store.Call{{ID: "a", Name: "plan"}}}}}, stop}, said("go"))
	r.task.MaxAnswer = 12_000
	if _, err := r.window.think(ctx, false); err != nil || len(history.WordsSent(r.log.task())) > 0 {
		t.Fatalf("%d posts (%v)", len(history.WordsSent(r.log.task())), err)
	}
	wantInView(t, r, "A figure is 12.", wordsDroppedNotice)
	if err := r.fitToChat(ctx, &store.End{Text: words}); !errors.Is(err, context.Canceled) {
		t.Errorf("an answer is read to its end (%v)", err)
	}
}
