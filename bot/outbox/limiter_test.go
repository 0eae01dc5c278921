package outbox

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"deckhand/bot/chat"
)

// stopwatch sends calls at a limiter, and tells when each passed.
type stopwatch struct {
	*limiter
	began time.Time
}

func atLimiter(t *testing.T, rates []chat.Rate, test func(*testing.T, stopwatch)) {
	synctest.Test(t, func(t *testing.T) { test(t, stopwatch{newLimiter(rates, nil), time.Now()}) })
}

func (s stopwatch) send(n int, chat string, call chat.Call, priority Priority) (passed []chan time.Duration) {
	for range n {
		at := make(chan time.Duration, 1)
		go func() {
			s.wait(context.Background(), nil, chat, call, priority)
			at <- time.Since(s.began)
		}()
		synctest.Wait()
		passed = append(passed, at)
	}
	return passed
}

func wantSeconds(t *testing.T, what string, passed []chan time.Duration, want ...float64) {
	t.Helper()
	var got []float64
	for _, at := range passed {
		got = append(got, (<-at).Seconds())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s passed at %v seconds, want %v", what, got, want)
	}
}

func TestALimiterAllowsABurstAndThenPacesEachChatAndAll(t *testing.T) {
	atLimiter(t, []chat.Rate{
		{Calls: chat.CallPost | chat.CallUpload, Scope: chat.EachChat, Burst: 2, Every: time.Second},
		{Calls: chat.CallPost | chat.CallUpload, Scope: chat.AllChats, Burst: 3, Every: 100 * time.Millisecond},
	}, func(t *testing.T, s stopwatch) {
		busy := slices.Concat(s.send(3, "busy", chat.CallPost, PriorityAnswer), s.send(1, "busy", chat.CallUpload, PriorityAnswer))
		var others []chan time.Duration
		for n := range 3 {
			others = append(others, s.send(1, strconv.Itoa(n), chat.CallPost, PriorityAnswer)...)
		}
		wantSeconds(t, "calls with no rate", s.send(3, "busy", chat.CallEdit, PriorityProgress), 0, 0, 0)
		wantSeconds(t, "one chat's calls", busy, 0, 0, 1, 2)
		wantSeconds(t, "other chats' calls", others, 0, 0.1, 0.2)
		time.Sleep(time.Minute)
		wantSeconds(t, "calls after a rest", s.send(3, "busy", chat.CallPost, PriorityAnswer), 62, 62, 63)
	})
}

func TestAnswersPassAheadOfProgress(t *testing.T) {
	atLimiter(t, []chat.Rate{{Calls: chat.CallPost | chat.CallEdit, Burst: 4, Every: time.Second}}, func(t *testing.T, s stopwatch) {
		progress, card := s.send(4, "a", chat.CallEdit, PriorityProgress), s.send(2, "a", chat.CallEdit, PriorityCard)
		wantSeconds(t, "answers", s.send(3, "a", chat.CallPost, PriorityAnswer), 0, 1, 2)
		wantSeconds(t, "last states", card, 0, 4)
		wantSeconds(t, "progress", progress, 0, 0, 6, 7)
	})
}

func TestAHoldCoversItsChatAndItsMethod(t *testing.T) {
	atLimiter(t, []chat.Rate{{Calls: chat.CallEdit, Scope: chat.Method, Burst: 9, Every: time.Second}}, func(t *testing.T, s stopwatch) {
		s.hold("a", chat.CallEdit, 50*time.Second)
		s.hold("a", chat.CallPost, time.Second) // a shorter wait does not cut it
		held := slices.Concat(s.send(1, "a", chat.CallPost, PriorityAnswer), s.send(1, "a", chat.CallUpload, PriorityAnswer), s.send(1, "b", chat.CallEdit, PriorityCard))
		wantSeconds(t, "another chat's post", s.send(1, "b", chat.CallPost, PriorityAnswer), 0)
		wantSeconds(t, "what is held", held, 50, 50, 50)
		if left := s.held(); len(left) > 0 {
			t.Errorf("%v is still remembered", left)
		}
	})
}

func TestACallThatGivesUpSpendsNothing(t *testing.T) {
	atLimiter(t, []chat.Rate{{Calls: chat.CallPost, Burst: 1, Every: time.Second}}, func(t *testing.T, s stopwatch) {
		ended, end := context.WithCancel(t.Context())
		end()
		if !s.wait(ended, nil, "a", chat.CallPost, PriorityAnswer) || s.wait(ended, nil, "a", chat.CallPost, PriorityAnswer) ||
			s.wait(t.Context(), ended.Done(), "a", chat.CallPost, PriorityAnswer) {
			t.Error("want only the call that need not wait to pass")
		}
		wantSeconds(t, "the next", s.send(1, "a", chat.CallPost, PriorityAnswer), 1)
	})
}

// BenchmarkACallAtACrowdedLimiter passes one call while a thousand wait, beside none waiting.
func BenchmarkACallAtACrowdedLimiter(b *testing.B) {
	for _, crowd := range []int{0, 1000} {
		b.Run(strconv.Itoa(crowd), func(b *testing.B) {
			g := newLimiter([]chat.Rate{{Calls: chat.CallEdit, Scope: chat.EachChat, Burst: 1, Every: time.Hour}, {Calls: chat.CallEdit, Scope: chat.Method, Burst: 1, Every: time.Hour}}, nil)
			g.hold("", chat.CallEdit, time.Hour)
			for n := range crowd {
				go g.wait(b.Context(), nil, strconv.Itoa(n), chat.CallEdit, PriorityProgress)
			}
			for b.Loop() {
				g.wait(b.Context(), nil, "a", chat.CallPost, PriorityAnswer)
			}
		})
	}
}
