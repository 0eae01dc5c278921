// Package lazy puts off costly set-up until it is needed, so that an idle gateway starts quickly and stays small.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern at its first use, and panics then if it is malformed. It pays for
// long patterns, and for those with Unicode classes or counted repeats.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
