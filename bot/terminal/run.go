package terminal

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"

	"deckhand/store"
)

// ErrNotAnswered means that a task ended without an answer. The reason has been printed.
var ErrNotAnswered = errors.New("the task was not answered")

// Run is one task, in a conversation of its own.
type Run struct {
	*terminal
	held  *heldScreen
	files []store.Attachment
}

// NewRun checks the files to be attached. Result files go to outDir.
func NewRun(user, outDir string, paths []string) (*Run, error) {
	r := &Run{held: &heldScreen{}}
	r.terminal = newTerminal(user, rand.Text(), outDir, r.held)
	for _, path := range paths {
		file, err := attachment(path)
		if err != nil {
			return nil, err
		}
		r.files = append(r.files, file)
	}
	return r, nil
}

// Do returns when the task has ended. A question from the bot is answered with
// the next line of standard input.
func (r *Run) Do(ctx context.Context, core Core, task string) error {
	input := bufio.NewReader(os.Stdin)
	for files, isCommand := r.files, true; ; files = nil {
		if err := r.submit(ctx, core, task, files); err != nil {
			return err
		}
		stop := showWaiting(r.held.plainScreen.note)
		outcome, open, err := core.WaitUntilIdle(ctx, r.seat)
		if stop(); err != nil {
			return err
		}
		// A chat command is no task, and has no outcome.
		if outcome == store.Answered || outcome == "" && isCommand && open == nil {
			if err := r.held.release(os.Stdout); err != nil || !r.unsaved.Load() {
				return err
			}
			return errors.New(terminalNotSaved.In(language))
		}
		if open != nil && open.Approval != nil {
			dropTypedAhead(os.Stdin)
		}
		if _ = r.held.release(os.Stderr); open == nil {
			return ErrNotAnswered
		}
		isCommand = open.Secret != nil && open.Approval == nil
		var ok bool
		if task, ok = readLine(ctx, input, asksSecret(open)); ok {
			continue
		}
		if ctx.Err() != nil || open.Approval == nil || open.Approval.Unattended == "" {
			return errors.New(terminalNoAnswer.In(language))
		}
		r.held.plainScreen.note(terminalTakenAsNo.In(language, open.Approval.Unattended))
		task = terminalNobody.In(language) // which approves nothing, and yet is not a no that could be kept as the person's
		if open.Secret != nil {            // any other words might be taken for the secret
			task = open.Options[len(open.Options)-1]
		}
	}
}

// heldScreen holds the bot's words back until it is known whether they are the
// answer, since nothing else may reach standard output.
type heldScreen struct {
	plainScreen
	mu   sync.Mutex
	held []func(postsTo *os.File) error
}

func (s *heldScreen) post(ctx context.Context, markdown string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// It is printed after the post has returned, and so after ctx has ended.
	s.held = append(s.held, func(to *os.File) error { return printMarkdown(context.WithoutCancel(ctx), to, markdown) })
	return nil
}

func (s *heldScreen) note(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = append(s.held, func(*os.File) error {
		s.plainScreen.note(text)
		return nil
	})
}

func (s *heldScreen) release(postsTo *os.File) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, show := range s.held {
		err = errors.Join(err, show(postsTo))
	}
	s.held = nil
	return err
}
