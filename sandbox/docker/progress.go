package docker

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"deckhand/internal/trim"
)

// buildDisplay is one line that changes on a terminal, and a line for each step elsewhere.
type buildDisplay struct {
	started time.Time
	// width is zero if standard error is not a terminal.
	width  int
	quit   chan struct{}
	ticker sync.WaitGroup

	mu           sync.Mutex
	step, latest string
}

func showProgress(heading string) *buildDisplay {
	fmt.Fprintln(os.Stderr, heading)
	d := &buildDisplay{started: time.Now(), quit: make(chan struct{})}
	if d.width, _, _ = term.GetSize(int(os.Stderr.Fd())); d.width > 0 {
		d.ticker.Go(d.redraw)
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

func (d *buildDisplay) redraw() {
	for {
		select {
		case <-d.quit:
			fmt.Fprint(os.Stderr, "\r"+ansi.EraseEntireLine)
			return
		case <-time.After(100 * time.Millisecond):
		}
		d.mu.Lock()
		line := fmt.Sprintf("%s  %s  %s", d.step, time.Since(d.started).Round(time.Second), strings.TrimPrefix(d.latest, d.step+" : "))
		d.mu.Unlock()
		fmt.Fprint(os.Stderr, "\r"+ansi.EraseEntireLine+ansi.Truncate(line, d.width-1, "…"))
	}
}

func (d *buildDisplay) stop() {
	close(d.quit)
	d.ticker.Wait()
}
