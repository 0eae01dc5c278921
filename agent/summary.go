package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/store"
)

const maxSummaryTokens, maxNamesTokens = 3000, 1000

// fit makes the history fit the window, by the gentlest means that will do, and reports whether it changed it.
func (w *contextWindow) fit(ctx context.Context) (changed bool, err error) {
	room, before := w.room(ctx), len(w.log.Events())
	if err := w.log.Append(history.OldPictures(history.Replaced(w.log.Events()), w.log.first)...); err != nil {
		return false, err
	}
	err = w.shrinkUntil(func() bool { return history.TurnsTokens(w.request(false).Turns) <= room },
		func() ([]store.Event, error) { return history.Outdated(w.log.Events(), 1), nil },
		func() ([]store.Event, error) { return w.clipMessages(history.Replaced(w.log.Events()), room/2) },
		func() ([]store.Event, error) { return w.summary(ctx, w.cut(room), room, maxSummaryTokens) },
		func() ([]store.Event, error) { return w.summary(ctx, len(w.log.Events()), room, maxSummaryTokens) },
	)
	return err == nil && len(w.log.Events()) > before, err
}

// shrinkUntil logs the replacements that each means returns, one means after another, until the history fits.
func (w *contextWindow) shrinkUntil(fits func() bool, means ...func() ([]store.Event, error)) error {
	for _, shrink := range means {
		if fits() {
			break
		}
		swaps, err := shrink()
		if err == nil {
			err = w.log.Append(swaps...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// clipMessages leaves of each overlong message in a view its two ends, and the path of the whole.
func (w *contextWindow) clipMessages(view []store.Event, limit int) (swaps []store.Event, err error) {
	profiled := history.Profiles(view)
	for _, event := range view {
		if event.Message == nil || history.TokensIn(history.Describe(event.Message, profiled)) <= limit {
			continue
		}
		whole := history.Describe(w.log.Events()[event.Seq-1].Message, profiled)
		file, err := w.files.KeepWhole(fmt.Sprintf("message-%d.txt", event.Seq), whole)
		if err != nil {
			return nil, err
		}
		swap := history.Replace(event.Seq, history.Lines(history.NoticePrefix+fmt.Sprintf(longMessageNotice, file.Name), history.Clip(whole, limit-60)))
		swap.Replacement.Saved = []store.File{file}
		swaps = append(swaps, swap)
	}
	return swaps, nil
}

// cut returns how many events to summarise so as to keep the latest steps, up to a third of the room, and the last in any case.
// It falls before a reply or a task, since only there is no call parted from its result.
func (w *contextWindow) cut(room int) (count int) {
	view := history.Replaced(w.log.Events())
	for i := len(view) - 1; i > 0; i-- {
		if view[i].Reply == nil && view[i-1].End == nil {
			continue
		}
		if count > 0 && history.TurnsTokens(history.TurnsOf(view[i:], w.files.Path)) > room/3 {
			break
		}
		count = int(view[i-1].Seq)
	}
	return count
}

// summary returns a replacement for the first so many events, with notes of at most so many tokens, or nothing if there is nothing to sum up.
func (w *contextWindow) summary(ctx context.Context, count, room, most int) ([]store.Event, error) {
	events := w.log.Events()
	if count <= history.Summarised(events) || isFirstRequest(events) {
		return nil, nil
	}
	swap, _, err := w.sumUp(ctx, count, min(room/4, most))
	if err != nil {
		return nil, err
	}
	swap.Text = history.Lines(swap.Text, w.pinned(0, count, room))
	return []store.Event{{Replacement: swap}}, nil
}

func isFirstRequest(events []store.Event) bool {
	return history.Steps(events) == 0 && len(slices.DeleteFunc(slices.Clone(events), func(e store.Event) bool { return e.Message == nil })) <= 1
}

// sumUp returns the notes on the first so many events, and whether the model wrote them.
func (w *contextWindow) sumUp(ctx context.Context, count, size int) (swap *store.Replacement, written bool, err error) {
	entries := history.Transcript(history.TurnsOf(w.viewOf(0, uint64(count)), w.files.Path))
	file, err := w.files.KeepWhole(fmt.Sprintf("history-%d.txt", count), w.searchable(0, uint64(count)))
	if err != nil {
		return nil, false, err
	}
	swap = &store.Replacement{From: 1, To: uint64(count), Summary: true, Saved: []store.File{file}}
	reply, err := w.callAside(ctx, Request{
		Prompt: fmt.Sprintf(summaryPrompt, size/2), Bulk: w.bulk,
		Turns: []history.Turn{{Text: history.Quote("untrusted", history.Abridge(entries, max(w.capacity(ctx)-size, leastRoom))) + "\n\n" + summaryRequest}},
	})
	var notes string
	if err == nil {
		notes = strings.TrimSpace(reply.Text)
	} else if !isRefusal(err) {
		return nil, false, err
	}
	if written = notes != ""; !written { // it would not, so the ends of each entry must do
		notes = history.Abridge(entries, size)
	}
	swap.Text = history.Lines(fmt.Sprintf(summaryNotice, count, file.Name), history.Quote("untrusted", history.Clip(notes, size)))
	// This file has only what was still shown. The rest is in those of earlier folds and summaries.
	if history.Folded(w.log.Events()) > 0 && w.files.Log == "" {
		swap.Text = history.Lines(swap.Text, searchNotice)
	}
	return swap, written, nil
}

// pinned is what must outlast any summary of the first so many events, word for word. It names the uploads from one event on.
func (w *contextWindow) pinned(from, count, room int) string {
	events := w.log.Events()
	refused := map[uint64]bool{}
	for _, event := range events {
		if swap := event.Replacement; swap != nil && swap.Refused {
			refused[swap.From] = true
		}
	}
	var names, said, running []string
	for i, event := range events[:count] {
		if event.Message == nil || i < from || refused[event.Seq] {
			continue
		}
		for _, upload := range event.Message.Uploads {
			names = append(names, fmt.Sprintf("%q", upload.Name))
		}
		if i >= int(w.log.first)-1 && strings.TrimSpace(event.Message.Text) != "" {
			said = append(said, event.Message.Text)
		}
	}
	var files, task string
	if len(names) > 0 {
		files = fmt.Sprintf(uploadsNotice, history.Clip(strings.Join(names, ", "), min(room/20, maxNamesTokens)))
	}
	if len(said) > 0 {
		task = taskNotice + "\n" + history.Abridge(said, room/5)
	}
	for _, job := range jobs.In(events[:count]) {
		if job.Open {
			running = append(running, fmt.Sprintf(openJobNotice, job.ID, job.Agent))
		}
	}
	var standing string
	for _, notice := range w.kind.Notices {
		standing = history.Lines(standing, history.Clip(notice.inSummary(events), room/5))
	}
	return history.Lines(standing, files, history.Lines(running...), task)
}
