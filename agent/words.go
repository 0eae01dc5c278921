package agent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"deckhand/store"
)

// Models often write part of their answer in the same reply as a tool call, and
// then end with "see above". This file decides which such words the person is sent.

const (
	// Prose of this many characters says something in its own right, and so does less if it has paragraphs.
	longWords, longParagraphs = 400, 120
	// A list or a table has at least so many lines.
	leastLines = 3
)

// wordsNotice sends the person the words beside a reply's calls, unless they only lead up to
// those. Where the model might take them for its answer, it is told that they were not sent.
func (r *run) wordsNotice(reply *store.Reply) ([]store.Event, error) {
	words := strings.TrimSpace(reply.Text)
	if words == "" || len(reply.Calls) == 0 || reply.CutOff {
		return nil, nil
	}
	mayBeAnswer := r.onlyForPerson(reply.Calls)
	announces := strings.HasSuffix(words, ":") || strings.HasSuffix(words, "：")
	hasFigure := strings.ContainsFunc(words, unicode.IsDigit)
	switch isCall := isWrittenCall(words, r.Tools); {
	case !isCall && (isSubstantial(words) || mayBeAnswer && hasFigure && !announces):
		return r.wordsPost(store.NoticeWords, wordsSentNotice, words)
	case mayBeAnswer:
		return []store.Event{notice(store.NoticeWords, wordsDroppedNotice)}, nil
	}
	return nil, nil
}

// onlyForPerson reports whether none of the calls can find out anything that the answer waits for.
func (r *run) onlyForPerson(calls []store.Call) bool {
	return !slices.ContainsFunc(calls, func(call store.Call) bool {
		return !slices.ContainsFunc(r.Tools, func(tool Tool) bool { return tool.Name == call.Name && tool.forPerson })
	})
}

func isSubstantial(words string) bool {
	// A Chinese or Japanese character, of three bytes, counts as two.
	length := max(utf8.RuneCountInString(words), len(words)*2/3)
	lines := 0
	for line := range strings.Lines(words) {
		if strings.TrimSpace(line) != "" {
			lines++
		}
	}
	return length >= longWords || lines > 1 && length >= longParagraphs || lines >= leastLines
}

// previousStep returns the reply before the latest, if there is one, and the events between the two.
func previousStep(events []store.Event) (*store.Reply, []store.Event) {
	_, latest := lastStep(events)
	return lastStep(events[:max(0, len(events)-len(latest)-1)])
}

// wasAnswered reports whether the step before a last reply has sent the person all that this has to say.
func (r *run) wasAnswered(last string) bool {
	reply, following := previousStep(r.events())
	sent := wordsSent(following)
	if reply == nil || len(sent) == 0 || slices.ContainsFunc(following, func(e store.Event) bool { return e.Message != nil }) {
		return false
	}
	return last == strings.TrimSpace(reply.Text) || last == "" && r.onlyForPerson(reply.Calls)
}

// wordsSent returns what the person has been sent of the lead's words, ahead of its answer.
func wordsSent(events []store.Event) (texts []string) {
	for _, event := range events {
		if event.Notice != nil && event.Notice.Post != "" {
			texts = append(texts, event.Notice.Post)
		}
	}
	return texts
}

// withEarlierWords is a sub-agent's last message, with what it said beside its last call, to which that may refer.
func withEarlierWords(events []store.Event, last string) string {
	if reply, _ := previousStep(events); reply != nil && len(reply.Calls) > 0 {
		if words := strings.TrimSpace(reply.Text); isSubstantial(words) && !strings.Contains(last, words) {
			return words + "\n\n" + last
		}
	}
	return last
}
