// Package say is the catalogue of the fixed text that people read in a chat.
// Text for the model lives beside the agent, and text for operators beside its cause.
package say

import "fmt"

// Phrase is one entry of the catalogue: a format for [fmt.Sprintf].
type Phrase string

// With fills the phrase in.
func (p Phrase) With(values ...any) string { return fmt.Sprintf(string(p), values...) }
