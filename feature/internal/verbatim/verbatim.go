// Package verbatim shows a person, in a block of code, exactly what they are asked to approve.
package verbatim

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// MaxShown is the bytes of such a block that fit in one message on every platform, with the buttons.
const MaxShown = 2400

// Visible writes as JSON escapes the characters that show as nothing, that turn text round, or that could end a block of code.
func Visible(text string) string {
	var shown strings.Builder
	for _, r := range strings.ReplaceAll(text, "``", `\u0060\u0060`) {
		if r == '\n' || unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.String()
}
