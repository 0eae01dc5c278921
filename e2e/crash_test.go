package e2e

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"

	"deckhand/e2e/internal/standin"
)

// It has the machine to itself, since its load would make other tests' waits run out.
// Each run has another seed, and `make test-crash` goes on for much longer.
func TestCrashesLoseNothing(t *testing.T) {
	s := newStorm(t, 20, 3)
	for range 20 {
		s.live()
	}
	s.calmAndAudit()
}

// moment is a point in the gateway's work that a fault can be timed from. Timing
// by the work, and not by the clock, keeps the kills in its midst on any machine.
type moment string

const (
	atBoot      moment = "at its start"
	atMessage   moment = "at a message"
	atModelCall moment = "in a model call"
	atToolCall  moment = "in a tool call"
	atAnswer    moment = "at an answer"
	atPost      moment = "at a post"
	// atResult is the model's hearing of a call that ran to its end.
	atResult moment = "at a result"
)

// reach is how long after each moment a fault may come.
var reach = map[moment]time.Duration{
	atBoot: time.Second, atMessage: 15 * time.Millisecond, atModelCall: thinkingTime, atToolCall: stepTime,
	atAnswer: 60 * time.Millisecond, atPost: time.Millisecond, atResult: time.Millisecond,
}

// cue is something done to the person whose work has reached a moment.
type cue struct {
	moment moment
	delay  time.Duration
	act    func(*stormPerson)
}

// storm is one installation on both platforms, which is killed over and over
// while people use it. The seed fixes the tasks, the faults and their cues; how
// they interleave is up to the machine.
type storm struct {
	*install
	slack  *standin.Slack
	chats  []standin.Chat
	crowd  *crowd
	mind   *stormModel
	dice   *rand.Rand
	kills  deck[moment]
	tally  tally
	cues   map[moment]chan *stormPerson
	active atomic.Int64 // when any moment was last reached

	gateway *process
	// armed holds, for a platform's method, its calls up to the latest fault.
	armed map[string]int
}

func newStorm(t *testing.T, people, atOnce int) *storm {
	seed := rand.Uint64N(1e9)
	if text := os.Getenv("DECKHAND_TEST_SEED"); text != "" {
		var err error
		if seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			t.Fatalf("DECKHAND_TEST_SEED takes a whole number: %v", err)
		}
	}
	t.Logf("DECKHAND_TEST_SEED=%d", seed)

	slack := standin.NewSlack(t)
	s := &storm{
		slack: slack, chats: []standin.Chat{slack, standin.NewTelegram(t)},
		dice: rand.New(rand.NewPCG(seed, 0)), cues: map[moment]chan *stormPerson{}, armed: map[string]int{},
	}
	s.kills.all = []moment{atBoot, atMessage, atModelCall, atToolCall, atToolCall, atToolCall, atAnswer, atPost, atPost, atPost}
	for at := range reach {
		s.cues[at] = make(chan *stormPerson)
	}
	s.crowd = newCrowd(s, rand.New(rand.NewPCG(seed, 1)), people, atOnce)
	s.mind = &stormModel{storm: s, results: map[string]string{}}
	s.install = newInstall(t, s.mind.script)
	s.set("DECKHAND_ALLOW=telegram:*", "DECKHAND_IDLE_TIMEOUT=2s")
	s.warmUp()
	for _, chat := range s.chats {
		s.set(chat.Env()...)
	}
	return s
}

func (s *storm) reached(at moment, by *stormPerson) {
	s.active.Store(time.Now().UnixNano())
	select {
	case s.cues[at] <- by:
	default:
	}
}

func (s *storm) cue(act func(*stormPerson), moments ...moment) cue {
	at := pick(s.dice, moments...)
	return cue{at, time.Duration(s.dice.Int64N(int64(reach[at]))), act}
}

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

// deck deals each of its cards once before any comes again, so that every run has the same mix.
type deck[T any] struct{ all, left []T }

func (d *deck[T]) deal(dice *rand.Rand) T {
	if len(d.left) == 0 {
		d.left = slices.Clone(d.all)
		dice.Shuffle(len(d.left), func(i, j int) { d.left[i], d.left[j] = d.left[j], d.left[i] })
	}
	card := d.left[0]
	d.left = d.left[1:]
	return card
}

// live runs the gateway from a start to a kill, by way of the given cues and some faults.
func (s *storm) live(cues ...cue) {
	s.tb.Helper()
	s.armFaults()
	var killed atomic.Bool
	kill := s.cue(nil, s.kills.deal(s.dice))
	kill.act = func(*stormPerson) {
		killed.Store(true)
		s.tally.add("kills " + string(kill.moment))
		_ = s.gateway.command.Process.Signal(syscall.SIGKILL)
	}
	if kill.moment != atBoot {
		cues = append(cues, s.mishaps()...)
	}
	// Some work is done in most lives, or every task would be given up.
	if kill.moment != atBoot && kill.moment != atToolCall && kill.moment != atAnswer {
		cues = append(cues, s.cue(func(*stormPerson) {}, atResult))
	}

	if 4*s.crowd.givenUp > s.crowd.begun { // on a slow machine, tasks need longer lives
		cues = append(cues, cue{atAnswer, 0, func(*stormPerson) {}})
	}

	s.boot()
	ctx, cancel := context.WithCancel(context.Background())
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer cancel()
	helpers.Go(func() { s.perform(ctx, append(cues, kill)) })
	helpers.Go(func() { s.watchPosts(ctx) })
	s.tendUntil("the next kill", true, s.gatewayEnded)
	if !killed.Load() {
		s.tb.Fatalf("the gateway ended by itself:\n%s", s.gateway.output())
	}
	s.tally.add("kills")
	for range strings.Count(s.gateway.output(), "sandbox started") {
		s.tally.add("sandboxes started")
	}
	s.crowd.wantNoRepeatsInThisLife()
	if s.dice.IntN(8) == 0 {
		s.crowd.tend(false, true)
		s.slack.Forget()
		s.tally.add("absences too long for Slack's own retries")
	}
}

// mishaps come in half of the gateway's lives.
func (s *storm) mishaps() []cue {
	switch chat := pick(s.dice, s.chats...); s.dice.IntN(4) {
	case 0:
		return []cue{s.cue(s.removeContainer, atModelCall, atToolCall, atAnswer)}
	case 1:
		return []cue{s.cue(func(*stormPerson) {
			chat.Drop()
			s.tally.add("dropped sockets")
		}, atResult)}
	}
	return nil
}

func (s *storm) boot() {
	s.gateway = s.command("serve").start()
	s.active.Store(time.Now().UnixNano())
	s.crowd.newLife()
}

func (s *storm) gatewayEnded() bool {
	select {
	case <-s.gateway.exited:
		return true
	default:
		return false
	}
}

func (s *storm) perform(ctx context.Context, cues []cue) {
	for _, next := range cues {
		var by *stormPerson
		if next.moment != atBoot {
			select {
			case by = <-s.cues[next.moment]:
			case <-ctx.Done():
				return
			}
		}
		time.Sleep(next.delay)
		next.act(by)
	}
}

// watchPosts looks often, since a post is recorded within milliseconds.
func (s *storm) watchPosts(ctx context.Context) {
	for before := -1; ctx.Err() == nil; time.Sleep(time.Millisecond) {
		now := 0
		for _, chat := range s.chats {
			now += chat.Calls(standin.Posting) + chat.Calls(standin.Uploading)
		}
		if before >= 0 && now > before {
			select {
			case s.cues[atPost] <- nil:
			default:
			}
		}
		before = now
	}
}

// tendUntil has the people read and write until done, or until nothing has moved for too long.
func (s *storm) tendUntil(what string, newTasks bool, done func() bool) {
	s.tb.Helper()
	for listening := false; !done(); time.Sleep(25 * time.Millisecond) {
		if !listening && strings.Count(s.gateway.output(), "msg=listening") >= len(s.chats) {
			listening = true
			s.crowd.markLife()
		}
		s.crowd.tend(listening, newTasks)
		if time.Since(time.Unix(0, s.active.Load())) > patience {
			s.tb.Fatalf("gave up waiting for %s; these still wait:\n%s", what, s.crowd.waiting())
		}
	}
}

// armFaults sets a fault for the model and one for each platform. A method gets
// no second until it has met the first: a long run of them is an outage, which
// rightly ends in a reason and not in an answer.
func (s *storm) armFaults() {
	limited := standin.HTTPError(http.StatusTooManyRequests, "rate_limit_exceeded", "Rate limit reached")
	limited.Header.Set("Retry-After-Ms", "100")
	faults := []standin.Reply{limited, standin.HTTPError(http.StatusInternalServerError, "server_error", "Try again"), {Text: "Half an ans", Cut: true}}
	if n := s.dice.IntN(2 * len(faults)); n < len(faults) {
		s.mind.fault.Store(&faults[n])
	}
	for _, chat := range s.chats {
		method := pick(s.dice, standin.Posting, standin.Editing, standin.Uploading, standin.Downloading)
		fault := pick(s.dice, standin.RateLimited(time.Second), standin.ServerError(http.StatusInternalServerError), standin.Reset())
		if chat == s.slack && method == standin.Posting && s.dice.IntN(2) == 0 {
			fault = standin.ResetAfterEffect() // which on Telegram is bound to make a duplicate
		}
		key, calls := chat.Name()+string(method), chat.Calls(method)
		if before, armed := s.armed[key]; !armed || calls > before+1 {
			chat.Fail(method, 1, fault)
			s.armed[key] = calls
			s.tally.add("faults set on " + chat.Name())
		}
	}
}

func (s *storm) removeContainer(of *stormPerson) {
	for _, c := range s.containers() {
		if c.Labels["deckhand.person"] == of.user.Person &&
			s.engine.api.ContainerRemove(context.Background(), c.ID, container.RemoveOptions{Force: true}) == nil {
			s.tally.add("containers removed")
		}
	}
}

// tally counts what happened, by name.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[name]++
}

func (t *tally) of(name string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts[name]
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&text, "\n%5d %s", t.counts[name], name)
	}
	return text.String()
}
