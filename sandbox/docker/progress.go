package docker

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"deckhand/internal/async"
	"deckhand/internal/trim"
)

// buildDisplay is one line that changes on a terminal, and a line for each step elsewhere.
type buildDisplay struct {
	started time.Time
	// width is zero if standard error is not a terminal.
	width  int
	quit   context.CancelFunc
	ticker sync.WaitGroup

	mu           sync.Mutex
	step, latest string
}

func showProgress(heading string) *buildDisplay {
	fmt.Fprintln(os.Stderr, heading)
	shown, quit := context.WithCancel(context.Background())
	d := &buildDisplay{started: time.Now(), quit: quit}
	if d.width, _, _ = term.GetSize(int(os.Stderr.Fd())); d.width > 0 {
		d.ticker.Go(func() { d.redraw(shown) })
	}
	return d
}

func (d *buildDisplay) update(line string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.latest = trim.OneLine(ansi.Strip(line))
	if step, _, ok := strings.Cut(d.latest, " : "); ok && strings.HasPrefix(step, "Step ") {
		if d.step = step; d.width <= 0 {
			fmt.Fprintf(os.Stderr, "%6s  %s\n", time.Since(d.started).Round(time.Second), ansi.Truncate(d.latest, 70, "…"))
		}
	}
}

func (d *buildDisplay) redraw(shown context.Context) {
	defer fmt.Fprint(os.Stderr, "\r"+ansi.EraseEntireLine)
	for async.Sleep(shown, 100*time.Millisecond, nil) {
		d.mu.Lock()
		line := fmt.Sprintf("%s  %s  %s", d.step, time.Since(d.started).Round(time.Second), strings.TrimPrefix(d.latest, d.step+" : "))
		d.mu.Unlock()
		fmt.Fprint(os.Stderr, "\r"+ansi.EraseEntireLine+ansi.Truncate(line, d.width-1, "…"))
	}
}

func (d *buildDisplay) stop() {
	d.quit()
	d.ticker.Wait()
}
