package model

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestARateLimitPausesEveryoneAndHalvesTheWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var p pace
		entered := make(chan bool, 100)
		enter := func(bulk bool, n int) {
			for range n {
				go func() {
					if p.enter(ctx, bulk) == nil {
						entered <- bulk
					}
				}()
			}
			synctest.Wait()
		}
		enter(true, 8)
		for range 8 {
			<-entered
			p.leave(true, false, time.Minute)
		}
		enter(true, 8)
		enter(false, 1)
		time.Sleep(time.Minute - time.Second)
		if synctest.Wait(); len(entered) > 0 {
			t.Fatalf("%d calls went ahead during the pause", len(entered))
		}
		time.Sleep(time.Second)
		if synctest.Wait(); len(entered) != 5 || p.bulk != 4 {
			t.Fatalf("%d calls went ahead after the pause, want the lead's and half of the workers'", len(entered))
		}
		enter(true, 8)
		for range 6 {
			p.leave(true, true, 0)
			synctest.Wait()
		}
		if p.bulk != 5 {
			t.Errorf("%d workers are calling after a round of successes, want one more", p.bulk)
		}
	})
}
