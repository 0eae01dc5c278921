package terminal

import (
	"bufio"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/thlib/go-timezone-local/tzlocal"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"deckhand/bot/chat"
	"deckhand/store"
)

// submit hands over what the person typed. A number picks an option of the open question.
func (t *terminal) submit(ctx context.Context, core Core, text string, files []store.Attachment) error {
	t.mu.Lock()
	options := t.options
	if !core.Commands().IsCommand(t.seat.Person, text) {
		t.options = nil // or a later number, meant for the model, could confirm a forget
	}
	t.mu.Unlock()
	if n, err := strconv.Atoi(text); err == nil && n >= 1 && n <= len(options) && len(files) == 0 && !isLabel(text, options) {
		if options[n-1].Value == "" { // a recalled question's, whose label answers it as well
			text = options[n-1].Label
		} else if pressed, err := core.Press(ctx, t.seat.Person, options[n-1].Value); err != nil || pressed.Choice != "" {
			return err
		}
	}
	zone, _ := tzlocal.RuntimeTZ() // a machine need not have a name for its zone
	sender := chat.Sender{Name: t.seat.Thread.Chat, Locale: string(language), Zone: zone}
	return core.Receive(ctx, chat.Incoming{Seat: t.seat, ID: t.newID(), Text: text, Files: files, Sender: sender})
}

// isLabel keeps "2" from picking the second option where "2" is itself one.
func isLabel(text string, options []store.Button) bool {
	return slices.ContainsFunc(options, func(option store.Button) bool { return option.Label == text })
}

func asksSecret(open *store.Question) bool { return open != nil && open.AsksSecret() }

// dropTypedAhead discards the lines that wait at a keyboard, which were typed before the question that is about to show.
// Those in a pipe or a file are a script's answers, and stay.
func dropTypedAhead(stdin *os.File) {
	for fd := int(stdin.Fd()); term.IsTerminal(fd); {
		var readable unix.FdSet
		readable.Set(fd)
		waiting, err := unix.Select(fd+1, &readable, nil, nil, &unix.Timeval{})
		if errors.Is(err, unix.EINTR) {
			continue
		} else if waiting < 1 {
			return
		}
		if _, err := stdin.Read(make([]byte, 4096)); err != nil {
			return
		}
	}
}

// readLine returns the next line of standard input that is not blank. A terminal does not echo one that is secret.
func readLine(ctx context.Context, stdin *bufio.Reader, secret bool) (line string, ok bool) {
	read := func() (string, error) { return stdin.ReadString('\n') }
	fd := int(os.Stdin.Fd())
	if state, err := term.GetState(fd); err == nil && secret {
		defer func() { _ = term.Restore(fd, state) }() // an interrupt leaves the read unfinished
		read = func() (string, error) {
			typed, err := term.ReadPassword(fd)
			return string(typed), err
		}
	}
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		for {
			line, err := read()
			if line = strings.TrimSpace(line); line != "" {
				lines <- line
			}
			if line != "" || err != nil {
				return
			}
		}
	}()
	return nextLine(ctx, lines)
}

func nextLine(ctx context.Context, lines <-chan string) (line string, ok bool) {
	select {
	case line, ok = <-lines:
	case <-ctx.Done():
	}
	return line, ok
}
