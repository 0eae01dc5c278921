package agent

import (
	"context"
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
		"go", "reply", "a " + answerPrefix + "red", "b seen", "c " + interruptedResult,
		noticePrefix + imagesNotice + " png", noticePrefix + "note", "reply", "a the id again",
	}
	if diff := cmp.Diff(want, outline(history(log, blob))); diff != "" {
		t.Error(diff)
	}
	if Pending(log[:5]) == nil || Pending(log[:6]) != nil {
		t.Error("the question is not open exactly until its answer")
	}

	want[3] = "b seen\n" + blindResult
	want = append(want[:5], want[6:]...)
	if diff := cmp.Diff(want, outline(history(numbered(append(log, withoutImages(log)...)...), blob))); diff != "" {
		t.Errorf("without images: %s", diff)
	}
}

func TestLocalLinks(t *testing.T) {
	got := localLinks("[a](sandbox:/workspace/x/a.png) ![b](outputs/my%20b.png) [c](<c d.csv>) [a](sandbox:/workspace/x/a.png)\n" +
		"[web](https://example.com/e.png) [mail](mailto:a@example.com) [top](#f.g) [site](www.example.com) [docs](docs.example.org/a.html) `[code](h.txt)` [word](word)")
	if diff := cmp.Diff([]string{"/workspace/x/a.png", "outputs/my b.png", "c d.csv"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestArgumentsAreForgivenOnlyWhereTheMeaningIsPlain(t *testing.T) {
	type arguments struct {
		Code    string   `json:"code"`
		Timeout int      `json:"timeout,omitempty"`
		Options []string `json:"options,omitempty"`
	}
	tool := NewTool("t", "", func(_ context.Context, _ *Desk, a arguments) (store.Result, error) {
		return store.Result{Text: fmt.Sprint(a)}, nil
	})
	for input, want := range map[string]string{
		`{"code":"1","timeout":"5","options":"[\"a\"]","extra":1}`: "{1 5 [a]}",
		`{"code":"","timeout":null}`:                               "{ 0 []}",
		`{"code":"x","timeout":"soon"}`:                            `"timeout" must be of type integer`,
		`{"timeout":5}`:                                            `"code" is missing`,
		``:                                                         `"code" is missing`,
		`{"code":"abc`:                                             "not a JSON object",
	} {
		result, err := tool.run(t.Context(), nil, input)
		if got := fmt.Sprint(result.Text, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", input, got, want)
		}
	}
}
