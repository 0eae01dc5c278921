package markdowntest

import (
	"context"
	"errors"
	"runtime/metrics"
	"testing"
)

// allowance is a context that ends once the process has allocated so many bytes in all.
type allowance struct {
	context.Context
	endsAt uint64
	ended  bool
	sample []metrics.Sample
}

func allow(ctx context.Context, bytes uint64) *allowance {
	a := &allowance{Context: ctx, sample: []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}}
	metrics.Read(a.sample)
	a.endsAt = a.sample[0].Value.Uint64() + bytes
	return a
}

func (a *allowance) Err() error {
	if !a.ended {
		metrics.Read(a.sample)
		a.ended = a.sample[0].Value.Uint64() >= a.endsAt
	}
	if a.ended {
		return context.Canceled
	}
	return nil
}

// StopsPartWay ends a rendering at several points on its way, and checks that it says so and does little more.
// Work is measured in bytes allocated, which do not depend on the machine's speed.
func StopsPartWay(t *testing.T, size int, render func(ctx context.Context, markdown string) error, names ...string) {
	t.Helper()
	texts := Costly(size)
	for _, name := range names {
		var err error
		whole := Allocated(func() { err = render(t.Context(), texts[name]) })
		if err != nil {
			t.Fatal(err)
		}
		for _, percent := range []uint64{1, 10, 30, 55} {
			used := Allocated(func() { err = render(allow(t.Context(), whole*percent/100), texts[name]) })
			if !errors.Is(err, context.Canceled) || used > whole*(percent+30)/100 {
				t.Errorf("%s: stopped at %d%% of its work, it went on to %d%% (%v)", name, percent, 100*used/whole, err)
			}
		}
	}
}
