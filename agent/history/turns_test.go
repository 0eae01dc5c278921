package history

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"deckhand/store"
)

func numbered(events ...store.Event) []store.Event {
	for i := range events {
		events[i].Seq = uint64(i + 1)
	}
	return events
}

func outline(turns []Turn) (lines []string) {
	for _, turn := range turns {
		if turn.Reply != nil {
			turn.Text = "reply"
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", turn.CallID, turn.Text, strings.Join(turn.Images, ""))))
	}
	return lines
}

func TestHistoryAnswersEveryCallInPlace(t *testing.T) {
	log := numbered(
		store.Event{Message: &store.Message{Text: "go"}},
		store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "a"}, {ID: "b"}, {ID: "c"}}}},
		store.Event{Result: &store.Result{CallID: "a", Status: store.StatusPending, Question: &store.Question{}}},
		store.Event{Result: &store.Result{CallID: "b", Text: "seen", Images: []store.File{{Blob: "png"}}}},
		store.Event{Notice: &store.Notice{Text: "note"}},
		store.Event{Message: &store.Message{Text: "red", Answers: "a"}},
		store.Event{Reply: &store.Reply{}},
		store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "a"}}}},
		store.Event{Result: &store.Result{CallID: "a", Text: "the id again"}},
	)
	blob := func(file store.File) string { return file.Blob }
	want := []string{
		"go", "reply", "a " + answerPrefix + "red", "b seen", "c " + Interrupted,
		imagesNotice + " png", NoticePrefix + "note", "reply", "a the id again",
	}
	if diff := cmp.Diff(want, outline(Turns(log, blob))); diff != "" {
		t.Error(diff)
	}
	if OpenQuestion(log[:5]) == nil || OpenQuestion(log[:6]) != nil {
		t.Error("the question is not open exactly until its answer")
	}

	want[3] = "b seen\n" + blindResult
	want = append(want[:5], want[6:]...)
	if diff := cmp.Diff(want, outline(Turns(numbered(append(log, WithoutImages(log)...)...), blob))); diff != "" {
		t.Errorf("without images: %s", diff)
	}
}
