package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"deckhand/agent"
	"deckhand/bot/access"
	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/bot/progress"
	"deckhand/internal/logs"
	"deckhand/internal/say"
	"deckhand/store"
)

// wire is a platform that writes down each call, and a bot on it. Time is synthetic.
type wire struct {
	t     *testing.T
	bot   *Bot
	store *store.Store
	rates []chat.Rate
	began time.Time
	dir   string
	// config, if set, changes what the bot is next started with.
	config func(*Config)

	mu    sync.Mutex
	calls []string
	// posts has the whole text of each post.
	posts []string
	// faults answer, in turn, the calls of a kind.
	faults map[string][]error
}

// errBug is a fault that makes the call panic.
var errBug = errors.New("a bug")

func onWire(t *testing.T, rates []chat.Rate, test func(*wire)) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		st, err := store.Open(dir)
		w := &wire{t: t, store: st, dir: dir, rates: rates, began: time.Now(), faults: map[string][]error{}}
		w.check(err)
		defer func() { _ = w.store.Close() }()
		w.restart()
		defer func() { w.bot.Close() }()
		test(w)
	})
}

func (w *wire) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *wire) restart() {
	if w.bot != nil {
		w.bot.Close()
	}
	config := Config{
		Agent: &agent.Agent{Store: w.store}, Platforms: []chat.Platform{w},
		Access: access.Rules{Admins: []store.Person{"wire:root", "elsewhere:root", "wire:root"}},
	}
	if w.config != nil {
		w.config(&config)
	}
	var err error
	w.bot, err = Start(config)
	w.check(err)
}

func (w *wire) fail(kind string, faults ...error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.faults[kind] = faults
}

func (w *wire) call(kind string, to store.Thread, text string) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls = append(w.calls, strings.TrimSpace(fmt.Sprintf("%v %s %s %.32s", time.Since(w.began), to.Chat, kind, text)))
	if faults := w.faults[kind]; len(faults) > 0 {
		err, w.faults[kind] = faults[0], faults[1:]
	}
	if errors.Is(err, errBug) {
		panic(err)
	}
	return err
}

// after lets time pass, and returns the calls made since it last did.
func (w *wire) after(d time.Duration) (calls []string) {
	time.Sleep(d)
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	calls, w.calls = w.calls, nil
	return calls
}

func (w *wire) wantAfter(d time.Duration, want ...string) {
	w.t.Helper()
	if diff := cmp.Diff(want, w.after(d)); diff != "" {
		w.t.Error(diff)
	}
}

// wantPosts lets time pass, and checks how each text that was posted meanwhile begins.
func (w *wire) wantPosts(after time.Duration, want ...string) {
	w.t.Helper()
	w.after(after)
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.EqualFunc(w.posts, want, strings.HasPrefix) {
		w.t.Errorf("after %v (-want +got):\n%s", time.Since(w.began), cmp.Diff(want, w.posts))
	}
	w.posts = nil
}

func (w *wire) Traits() chat.Traits {
	return chat.Traits{Name: "wire", EditInterval: 2 * time.Second, Rates: w.rates}
}

func (w *wire) Render(_ context.Context, markdown string) (parts []markup.Part, _ error) {
	for text := range strings.SplitSeq(markdown, "|") {
		parts = append(parts, markup.Part{Plain: text})
	}
	return parts, nil
}

func (w *wire) Post(_ context.Context, to store.Thread, part chat.Message) (string, error) {
	if strings.Contains(part.Plain, "BAD") {
		return "", io.EOF
	}
	w.mu.Lock()
	w.posts = append(w.posts, "post "+part.Plain)
	w.mu.Unlock()
	return "", w.call("post", to, part.Plain)
}

func (w *wire) Show(_ context.Context, to store.Thread, id string, card chat.Card) (string, error) {
	kind := "edit"
	if id == "" {
		kind = "card"
	}
	return "id", w.call(kind, to, fmt.Sprint(len(card.Steps), " ", card.Title))
}

func (w *wire) Upload(_ context.Context, to store.Thread, name, _ string) error {
	return w.call("upload", to, name)
}

func (w *wire) Typing(_ context.Context, to store.Thread) error { return w.call("typing", to, "") }

func (w *wire) Download(context.Context, store.Attachment) (io.ReadCloser, error) {
	return nil, errors.ErrUnsupported
}

func (w *wire) Direct(to store.Person) store.Thread {
	return store.Thread{Platform: "wire", Chat: string(to)}
}

// task opens one as the loop would, and leaves its steps to the test.
func (w *wire) task(chat string, resumed bool) *journal {
	seat := store.Seat{Person: "wire:ada", Thread: store.Thread{Platform: "wire", Chat: chat}}
	j := &journal{loops: w.bot.loops}
	w.check(w.store.Update(func(tx *store.Tx) (err error) {
		j.conversation, err = tx.Conversations().Start(seat, "chat")
		return err
	}))
	task := store.Task{Conversation: j.conversation.ID, Seat: seat, First: 1, Started: time.Now()}
	j.view = w.bot.progress.Start(task, j.conversation, nil, resumed)
	synctest.Wait()
	return j
}

func (w *wire) step(j *journal) {
	id := fmt.Sprint(len(j.events))
	w.check(j.Append(
		store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: id, Name: "shell"}}}},
		store.Event{Result: &store.Result{CallID: id, Status: store.StatusOK}}))
	synctest.Wait()
}

func (w *wire) answer(j *journal, text string, files ...store.File) {
	w.check(j.finish(&store.End{Outcome: store.Answered, Text: text, Files: files}))
	synctest.Wait()
}

func TestAThrottledEditSilencesItsChatAndEditsMerge(t *testing.T) {
	onWire(t, nil, func(w *wire) {
		a := w.task("a", false)
		w.step(a)
		w.fail("edit", &chat.Throttled{Wait: 50 * time.Second})
		w.step(a)
		w.wantAfter(2*time.Second, "0s a typing", "0s a card 1 Working", "2s a edit 2 Working")

		for range 5 {
			w.step(a)
		}
		w.answer(w.task("b", false), "elsewhere")
		w.answer(w.task("a", false), "beside")
		w.wantAfter(49*time.Second, "2s b typing", "2s b post elsewhere")
		got := w.after(2 * time.Second)
		if slices.Sort(got); !slices.Equal(got, []string{"52s a edit 7 Working", "52s a post beside"}) {
			t.Errorf("got %q", got)
		}
		w.answer(a, "end")
	})
}

func TestAWaitOutlastsARestart(t *testing.T) {
	for _, throttled := range []string{"card", "post"} {
		onWire(t, nil, func(w *wire) {
			w.fail(throttled, &chat.Throttled{Wait: 50 * time.Second})
			a := w.task("a", false)
			w.step(a)
			w.answer(a, "42")
			w.after(10 * time.Second)
			w.restart()
			posts := slices.DeleteFunc(w.after(time.Hour), func(call string) bool { return !strings.HasPrefix(call, "50s a ") })
			if len(posts) != 2 || !slices.Contains(posts, "50s a post 42") {
				t.Errorf("after a throttled %s, got %q when the wait ended", throttled, posts)
			}
		})
	}
}

func TestThirtyCardsShareOneBudgetAndHoldUpNoAnswer(t *testing.T) {
	onWire(t, []chat.Rate{{Calls: chat.CallEdit, Scope: chat.Method, Burst: 10, Every: 1500 * time.Millisecond}}, func(w *wire) {
		var tasks []*journal
		for n := range 30 {
			tasks = append(tasks, w.task(fmt.Sprint(n), false))
			w.step(tasks[n])
		}
		w.after(0)
		for minute := range 3 {
			calls, edited := w.after(time.Minute), map[string]bool{}
			for _, call := range calls {
				edited[strings.Fields(call)[1]] = true
			}
			if len(calls) > 50 || len(edited) != 30 {
				t.Errorf("minute %d had %d edits, of %d cards", minute, len(calls), len(edited))
			}
		}
		for _, task := range tasks {
			w.answer(task, "42")
		}
		// The last card's edit is far back in the queue, and this must not wait for it.
		w.answer(w.task("29", false), "42")
		calls := strings.Join(w.after(0), "\n")
		answers := strings.Count(calls, "post 42")
		if done := strings.Count(calls+strings.Join(w.after(time.Minute), "\n"), "edit 1 Done"); answers != 31 || done != 30 {
			t.Errorf("%d answers came at once, and %d cards were finished within a minute", answers, done)
		}
	})
}

func TestABlockedChatIsLeftAlone(t *testing.T) {
	onWire(t, nil, func(w *wire) {
		blocked := slices.Repeat([]error{&chat.Refusal{Reason: say.Verbatim.With("Blocked."), Unreachable: true}}, 99)
		for _, kind := range []string{"card", "post", "upload"} {
			w.fail(kind, blocked...)
		}
		a := w.task("a", false)
		w.step(a)
		w.wantAfter(time.Hour, "0s a typing", "0s a card 1 Working")
		w.answer(a, "one|two", store.File{Name: "a.csv"})
		w.restart()
		w.wantAfter(time.Hour, "1h0m0s a card 1 Done", "1h0m0s a post one", "1h0m0s a upload a.csv")
	})
}

func TestWhatIsRefusedIsExplainedOnceAndTheRestGoes(t *testing.T) {
	onWire(t, nil, func(w *wire) {
		refusal := &chat.Refusal{Reason: say.Verbatim.With("No")}
		w.fail("post", refusal, nil, refusal, nil, refusal)
		w.fail("upload", fs.ErrNotExist)
		w.answer(w.task("a", false), "one|two|three", store.File{Name: "a"})
		w.wantAfter(time.Hour, "0s a typing", "0s a post one", "0s a post two", "0s a post three",
			"0s a upload a", "0s a post I couldn't send **a**. My copy o", "0s a post I couldn't post part of my reply")
	})
}

func TestAPanicInACardCostsOnlyTheCard(t *testing.T) {
	onWire(t, nil, func(w *wire) {
		w.fail("card", slices.Repeat([]error{errBug}, 99)...)
		a := w.task("a", false)
		w.step(a)
		w.answer(a, "42")

		undrawable := store.Task{Seat: a.conversation.Seat, First: 9}
		w.bot.progress.Start(undrawable, a.conversation, nil, false).Stop()
		if calls := strings.Join(w.after(time.Minute), "\n"); strings.Count(calls, "post 42") != 1 {
			t.Errorf("want the answer once, got:\n%s", calls)
		}
	})
}

func TestAFailedDeliveryIsLoggedWithItsTask(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(logs.New(&log, logs.Config{Redactor: strings.NewReplacer()}))
	onWire(t, nil, func(w *wire) {
		w.fail("post", io.EOF)
		a := w.task("a", false)
		w.answer(a, "42")
		w.after(time.Minute)
		if want := "error=EOF platform=wire chat=a person=wire:ada task=" + a.conversation.ID + "-1\n"; !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %q:\n%s", want, log.String())
		}
	})
}

func TestAResumedTasksCardSaysSoUntilItEnds(t *testing.T) {
	onWire(t, nil, func(w *wire) {
		w.answer(w.task("a", true), "42")
		w.restart()
		w.wantAfter(time.Hour, "0s a card 0 Carrying on after a restart", "0s a post 42", "0s a edit 0 Done")
	})
}

func TestAdminsHearOfEachCauseOnceAnHour(t *testing.T) {
	onWire(t, nil, func(w *wire) {
		w.config = func(c *Config) {
			c.Extensions = []Extension{{Outcomes: map[store.Outcome]progress.Explanation{store.QuotaSpent: {Remedy: say.Wordless("the search quota")}}}}
		}
		w.restart()
		end := func(end store.End, want ...string) {
			t.Helper()
			w.check(w.task("a", false).finish(&end))
			var got []string
			for _, call := range w.after(time.Minute) {
				if _, alert, ok := strings.Cut(call, "wire:root post **For admins:** "); ok {
					got = append(got, alert)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%+v: got %q, want %q", end, got, want)
			}
		}
		parked := func(cause store.Outcome) store.End {
			return store.End{Outcome: store.Answered, Parked: &store.Parked{Count: 1, Cause: cause}}
		}
		end(store.End{Outcome: store.ModelDown})
		end(parked(store.OverBudget))
		end(store.End{Outcome: store.ModelBadKey}, "the model's prov")
		end(store.End{Outcome: store.ModelUnknown}, "the provider doe")
		end(parked(store.QuotaSpent), "the search quota")
		end(parked(store.ModelNoQuota), "this bot's accou")
		w.restart()
		end(store.End{Outcome: store.ModelNoQuota})
		w.after(time.Hour)
		end(store.End{Outcome: store.ModelNoQuota}, "this bot's accou")
	})
}

// unpostable is a source of tasks whose announcements the wire always fails on.
type unpostable struct{ TaskSource }

func (unpostable) Kind() string                                              { return "" }
func (unpostable) Announcement(store.Task) string                            { return "BAD" }
func (unpostable) FirstEvents(store.Task, *store.Conversation) []store.Event { return nil }

func TestATaskDoesNotWaitForEverOnItsAnnouncement(t *testing.T) {
	onWire(t, nil, func(w *wire) {
		w.bot.loops.sources = []TaskSource{unpostable{}}
		j := w.task("a", false)
		defer j.view.Stop()
		task := j.view.Task()
		task.Origin = &store.Origin{Payload: &store.Payload{}}
		if reachable, err := w.bot.loops.announce(w.t.Context(), j, task); !reachable || err != nil || time.Since(w.began) > time.Minute {
			t.Errorf("got %v, %v after %v", reachable, err, time.Since(w.began))
		}
		if calls := strings.Join(w.after(time.Minute), "\n"); !strings.Contains(calls, "post The chat app keeps failing") || !strings.Contains(calls, "upload reply.txt") {
			t.Errorf("want a notice and the text as a file, got:\n%s", calls)
		}
	})
}
