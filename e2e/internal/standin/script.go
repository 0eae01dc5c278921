package standin

import (
	"slices"
	"strings"
	"unicode"
)

// Play makes a model's next move. Plays holds, for each thing that a person may say, the
// moves from then on, and those of the latest such words in the request are taken.
func Play[Move ~func(Request) Reply](plays map[string][]Move, request Request) Reply {
	step := 0
	for _, message := range slices.Backward(request.Messages) {
		words := message.Text[strings.LastIndex(message.Text, "\n")+1:]
		if moves, ok := plays[words]; ok && message.Role == "user" {
			return moves[min(step, len(moves)-1)](request)
		}
		if message.Role == "assistant" {
			step++
		}
	}
	return Say("No script for: " + request.LastUserText())
}

// HarshTokens takes a token to be up to four letters, or any one digit, mark or other character: more than real tokenizers count.
func HarshTokens(request Request) int {
	count := len(request.RawTools) / 4
	for _, message := range request.Messages {
		text := message.Text
		for _, call := range message.Calls {
			text += " " + call.Arguments
		}
		count += 4
		letters := 0
		for _, r := range text {
			if r < unicode.MaxASCII && unicode.IsLetter(r) {
				letters++
			} else {
				letters = 0
			}
			if letters%4 == 1 || letters == 0 && !unicode.IsSpace(r) {
				count++
			}
		}
	}
	return count
}
