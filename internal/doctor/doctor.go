// Package doctor prints the checks of `deckhand doctor`, for any package that has some.
package doctor

import (
	"fmt"
	"io"
	"strings"
)

// Report prints each check as it ends, and counts those that fail.
type Report struct {
	Out      io.Writer
	failures int
}

// Check runs one check, and reports whether it passed. The check returns what
// it found, or an error that says how to fix the fault.
func (r *Report) Check(name string, check func() (finding string, err error)) bool {
	finding, err := check()
	return r.Add(name, finding, err)
}

// Add is Check for one that has already run.
func (r *Report) Add(name, finding string, err error) bool {
	mark := "✓"
	if err != nil {
		mark, finding = "✗", err.Error()
		r.failures++
	}
	r.print(mark, name, finding)
	return err == nil
}

// Warn reports something that works, but that the operator should change. It is no failure.
func (r *Report) Warn(name, finding string) { r.print("!", name, finding) }

func (r *Report) print(mark, name, finding string) {
	_, _ = fmt.Fprintf(r.Out, "%s %-9s %s\n", mark, name, strings.ReplaceAll(finding, "\n", "\n            "))
}

// Err is nil if every check passed.
func (r *Report) Err() error {
	if r.failures > 0 {
		return fmt.Errorf("%d of the checks failed", r.failures)
	}
	return nil
}
