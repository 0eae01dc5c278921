// Package verbatim shows a person, in a block of code, exactly what they are asked to approve.
package verbatim

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"deckhand/internal/say"
)

// MaxShown is the bytes of such a block that fit in one message on every platform, with the buttons.
const MaxShown = 2400

// Abridged is Markdown that follows a block which has been cut to fit. It takes the name of a file with the whole.
var Abridged = say.New(
	"**This is not all of it.** It is too long for a message, so each “…” marks a cut. Read the whole in **%s** before you approve.",
	"**以上并非全部内容。** 内容太长，一条消息放不下，标有 … 的地方已截断。批准前请先阅读 **%s** 里的完整内容。")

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
