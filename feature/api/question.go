package api

import (
	"fmt"
	"strings"

	"deckhand/feature/internal/verbatim"
	"deckhand/internal/say"
	"deckhand/internal/trim"
)

// These are Markdown, but for sentBefore.
var (
	askOne     = say.New("May I send this? It may change something outside this chat, and a yes lets it through once.", "可以发送这个请求吗？它可能会改动本对话之外的内容，批准后只放行一次。")
	askSeveral = say.New(
		"May I send these %d? They may change something outside this chat, and a yes lets each through once.",
		"可以发送这 %d 个请求吗？它们可能会改动本对话之外的内容，批准后每个只放行一次。")
	sentBefore  = say.New("ALREADY SENT ONCE in this task. A yes sends it again.", "本次任务中已经发送过一次，批准后会再次发送。")
	toAllowThem = say.New(
		"To let writes through with no question, give the connection `writes: allow`.", "如需不经询问就放行写入，请为该连接设置 `writes: allow`。")
)

func (w *write) heading() string { return w.connection + ": " + w.line }

// show indents all but the heading, so that no text of a body can pass for another write's.
func (w *write) show(language say.Language) string {
	lines := []string{w.heading()}
	if w.wasSent {
		lines = append(lines, sentBefore.In(language))
	}
	for _, d := range w.details {
		if d.words != nil {
			d.text = d.words.In(language)
		}
		lines = append(lines, d.text)
	}
	return strings.ReplaceAll(verbatim.Visible(strings.Join(lines, "\n")), "\n", "\n  ")
}

// question returns the Markdown for some writes, as [write.show] gives them. If they do not fit in a message, keep is given
// the whole and returns the name of a file. Long lines are cut first, so that padding cannot push a short one out of sight.
func question(writes []string, language say.Language, keep func(whole string) (string, error)) (string, error) {
	prompt := func(shown []string) string {
		opening := askOne.In(language)
		if len(writes) > 1 {
			opening = askSeveral.In(language, len(writes))
		}
		return opening + "\n\n```\n" + strings.Join(shown, "\n\n") + "\n```"
	}
	whole := strings.Join(writes, "\n\n")
	if len(whole) <= verbatim.MaxShown {
		return prompt(writes), nil
	}
	var outlines []string
	for _, shown := range writes {
		outlines = append(outlines, outline(shown, verbatim.MaxShown/len(writes)))
	}
	name, err := keep(whole)
	if err != nil {
		return "", fmt.Errorf("the writes were held back, but cannot be shown to the person (%w); send less at once", err)
	}
	return prompt(outlines) + "\n\n" + verbatim.Abridged.In(language, name), nil
}

func outline(shown string, room int) string {
	for most := 1000; most > 60 && len(shown) > room; most /= 2 {
		lines := strings.Split(shown, "\n")
		for i, line := range lines {
			lines[i] = trim.Clip(line, most)
		}
		shown = strings.Join(lines, "\n")
	}
	return trim.Clip(shown, room)
}
