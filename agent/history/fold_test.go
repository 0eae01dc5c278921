package history

import (
	"slices"
	"strings"
	"testing"

	"deckhand/store"
)

func TestAFoldKeepsWhatWasSaidInTheChat(t *testing.T) {
	step := func(id string) store.Event {
		return store.Event{Reply: &store.Reply{Text: "lead-up", Calls: []store.Call{{ID: id, Arguments: "code"}}}}
	}
	log := numbered(
		store.Event{Message: &store.Message{Text: "request", Uploads: []store.File{{Name: "a.png"}}}},
		store.Event{Profile: &store.Profile{Name: "a.png", Text: "a photo", Images: []store.File{{}}}},
		step("a"), store.Event{Notice: &store.Notice{Kind: store.NoticeWords, Post: "early words"}}, store.Event{Result: &store.Result{CallID: "a", Text: "rows", Brief: "brief"}},
		step("b"), store.Event{Result: &store.Result{CallID: "b", Status: store.StatusPending, Question: &store.Question{Text: "which sheet"}}},
		store.Event{Message: &store.Message{Answers: "b", Text: "the second"}},
		step("c"), store.Event{Result: &store.Result{CallID: "c", Text: "rows", Brief: "brief", Figures: []store.Figure{{Shown: "/workspace/f/.figures/1.png"}}}},
		store.Event{Reply: &store.Reply{Text: "answer"}}, store.Event{End: &store.End{}},
	)
	log = numbered(append(log, Fold(log, store.File{Name: "steps.txt"}))...)
	turns := Turns(log, nil) // which would be called for a picture
	shown := strings.Join(Transcript(turns), "\n")
	for text, want := range map[string]int{"request": 1, "a photo": 1, "early words": 1, "which sheet": 1, "the second": 1, "Agent: answer": 1, "steps.txt": 1, `".figures/1.png"`: 1, "code": 0, "rows": 0} {
		if strings.Count(shown, text) != want {
			t.Errorf("want %q %d times in:\n%s", text, want, shown)
		}
	}
	if swaps := Outdated(log, 1); len(swaps) > 0 {
		t.Errorf("%d folded results are replaced again", len(swaps))
	}
}

func TestOldPicturesLeaveInBatchesButNotTheTasksOwn(t *testing.T) {
	picture := []store.File{{Size: 1_200_000}}
	log := numbered(store.Event{Message: &store.Message{Uploads: []store.File{{Name: "own"}}}}, store.Event{Profile: &store.Profile{Name: "own", Images: []store.File{{Name: "own", Size: 1}}}})
	batches := 0
	for range 60 {
		log = numbered(append(log, store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "a"}}}}, store.Event{Result: &store.Result{CallID: "a", Images: picture}})...)
		if swaps := OldPictures(Replaced(log), 1); len(swaps) > 0 {
			log, batches = numbered(append(log, swaps...)...), batches+1
		}
		var shown []string
		turns := Turns(log, func(file store.File) string { return file.Name })
		for _, turn := range turns {
			shown = append(shown, turn.Images...)
		}
		if len(shown) > 6 || !slices.Contains(shown, "own") || len(turns[len(turns)-1].Images) != 1 {
			t.Fatalf("the model is shown %q", shown)
		}
	}
	if batches > 15 {
		t.Errorf("60 pictures broke the prefix %d times", batches)
	}
}

func TestNoTaskHasMorePicturesThanARequestCanCarry(t *testing.T) {
	picture := []store.File{{Size: 680_000}}
	var log []store.Event
	add := func(count int, event store.Event) (swaps []store.Event) {
		log = numbered(append(log, slices.Repeat([]store.Event{event}, count)...)...)
		swaps = OldPictures(Replaced(log), 1)
		log = numbered(append(log, swaps...)...)
		var total int64
		for _, event := range Replaced(log) {
			total += pictureBytes(event)
		}
		if total > maxPictureBytes {
			t.Errorf("the pictures have %d bytes", total)
		}
		return swaps
	}
	if swaps := add(12, store.Event{Profile: &store.Profile{Images: picture}}); len(swaps) != 2 || swaps[1].Replacement.From != 11 {
		t.Errorf("of twelve photos %d are left out", len(swaps))
	}
	add(1, store.Event{Reply: &store.Reply{}})
	if swaps := add(2, store.Event{Result: &store.Result{Images: picture}}); len(swaps) != 2 || swaps[1].Replacement.From != 2 {
		t.Errorf("%d of those that were seen make way for two new ones", len(swaps))
	}
}

func TestAnOutdatedResultCanStillBeSearched(t *testing.T) {
	log := numbered(store.Event{Result: &store.Result{Text: "an old page"}}, store.Event{Replacement: &store.Replacement{From: 1, To: 1, Text: "brief", Outdated: true}})
	if shown, kept := Replaced(log)[0].Result.Text, Unabridged(log)[0].Result.Text; shown != "brief" || kept != "an old page" {
		t.Errorf("the model is shown %q, and can search %q", shown, kept)
	}
}
