package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"deckhand/store"
)

const maxSummaryTokens = 3000

// fit makes the history fit the window, by the gentlest means that will do, and reports whether it changed it.
func (r *run) fit(ctx context.Context) (changed bool, err error) {
	room, before := r.room(ctx), len(r.journal.Events())
	for _, shrink := range []func() ([]store.Event, error){
		func() ([]store.Event, error) { return outdated(r.journal.Events(), 1), nil },
		func() ([]store.Event, error) { return r.clipMessages(room / 2) },
		func() ([]store.Event, error) { return r.summary(ctx, r.cut(room), room) },
		func() ([]store.Event, error) { return r.summary(ctx, len(r.journal.Events()), room) },
	} {
		if turnsTokens(r.request(false).Turns) <= room {
			break
		}
		swaps, err := shrink()
		if err == nil {
			err = r.journal.Append(swaps...)
		}
		if err != nil {
			return false, err
		}
	}
	return len(r.journal.Events()) > before, nil
}

// clipMessages leaves of each overlong message its two ends, and the path of the whole.
func (r *run) clipMessages(limit int) (swaps []store.Event, err error) {
	events := r.journal.Events()
	profiled := profiles(events)
	for i, event := range replaced(events) {
		if event.Message == nil || tokensIn(describe(event.Message, profiled)) <= limit {
			continue
		}
		whole := describe(events[i].Message, profiled)
		file, err := r.keepWhole(fmt.Sprintf("message-%d.txt", i+1), whole)
		if err != nil {
			return nil, err
		}
		swap := swapOne(events[i].Seq, Lines(noticePrefix+fmt.Sprintf(longMessageNotice, file.Name), clip(whole, limit-60)))
		swap.Replacement.Saved = []store.File{file}
		swaps = append(swaps, swap)
	}
	return swaps, nil
}

// cut returns how many events to summarise so as to keep the latest steps, up to a third of the room, and the last in any case.
// It falls before a reply or a task, since only there is no call parted from its result.
func (r *run) cut(room int) (count int) {
	view := replaced(r.journal.Events())
	for i := len(view) - 1; i > summarised(r.journal.Events()); i-- {
		if view[i].Reply == nil && view[i-1].End == nil {
			continue
		}
		if count > 0 && turnsTokens(turnsOf(view[i:], r.path)) > room/3 {
			break
		}
		count = i
	}
	return count
}

// summarised returns how many of a log's events its latest summary covers.
func summarised(events []store.Event) int {
	for _, event := range slices.Backward(events) {
		if event.Replacement != nil && event.Replacement.Summary {
			return int(event.Replacement.To)
		}
	}
	return 0
}

// summary returns a replacement for the first so many events, or nothing if there is nothing to sum up.
func (r *run) summary(ctx context.Context, count, room int) ([]store.Event, error) {
	events := r.journal.Events()
	messages := len(slices.DeleteFunc(slices.Clone(events), func(e store.Event) bool { return e.Message == nil }))
	if count <= summarised(events) || messages <= 1 && steps(events) == 0 {
		return nil, nil
	}
	swap, _, err := r.sumUp(ctx, count, room)
	if err != nil {
		return nil, err
	}
	swap.Text = Lines(swap.Text, r.pinned(0, count, room), clip(openItems(events), room/10))
	return []store.Event{{Replacement: swap}}, nil
}

// sumUp returns the notes on the first so many events, and whether the model wrote them.
func (r *run) sumUp(ctx context.Context, count, room int) (swap *store.Replacement, written bool, err error) {
	entries := transcript(turnsOf(replaced(r.journal.Events())[:count], r.path))
	file, err := r.keepWhole(fmt.Sprintf("history-%d.txt", count), strings.Join(entries, "\n\n"))
	if err != nil {
		return nil, false, err
	}
	size := min(room/4, maxSummaryTokens)
	swap = &store.Replacement{From: 1, To: uint64(count), Summary: true, Saved: []store.File{file}}
	reply, err := r.callAside(ctx, Request{
		Prompt: fmt.Sprintf(summaryPrompt, size/2), Bulk: r.isWorker,
		Turns: []Turn{{Text: Quote("untrusted", abridge(entries, max(r.capacity(ctx)-size, leastRoom))) + "\n\n" + summaryRequest}},
	})
	var notes string
	if err == nil {
		notes = strings.TrimSpace(reply.Text)
	} else if !isRefusal(err) {
		return nil, false, err
	}
	if written = notes != ""; !written { // it would not, so the ends of each entry must do
		notes = abridge(entries, size)
	}
	swap.Text = Lines(fmt.Sprintf(summaryNotice, count, file.Name), Quote("untrusted", clip(notes, size)))
	return swap, written, nil
}

// pinned is what must outlast any summary of the first so many events, word for word. It names the uploads from one event on.
func (r *run) pinned(from, count, room int) string {
	events := r.journal.Events()
	refused := map[uint64]bool{}
	for _, event := range events {
		if swap := event.Replacement; swap != nil && swap.Text == noticePrefix+withheldMessage {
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
		if i >= int(r.First)-1 && strings.TrimSpace(event.Message.Text) != "" {
			said = append(said, event.Message.Text)
		}
	}
	var files, task string
	if len(names) > 0 {
		files = fmt.Sprintf(uploadsNotice, clip(strings.Join(names, ", "), room/20))
	}
	if len(said) > 0 {
		task = taskNotice + "\n" + abridge(said, room/5)
	}
	for _, job := range jobsIn(events[:count]) {
		if job.Open {
			running = append(running, fmt.Sprintf(openJobNotice, job.ID, job.Agent))
		}
	}
	standing := Lines(lastNotice(events, store.NoticeSituation), lastNotice(events, store.NoticeDate))
	for _, briefing := range r.briefings() {
		standing = Lines(standing, clip(lastNotice(events, briefing.Kind), room/5))
	}
	return Lines(standing, files, Lines(running...), task)
}

// transcript writes turns out as plain text, which no server can find fault with the form of.
func transcript(turns []Turn) (entries []string) {
	for _, turn := range turns {
		switch {
		case turn.Reply != nil:
			entry := "Agent: " + turn.Reply.Text
			for _, call := range turn.Reply.Calls {
				entry += "\n" + call.Name + " " + call.Arguments
			}
			entries = append(entries, entry)
		case turn.CallID != "":
			entries = append(entries, "Result: "+turn.Text)
		case strings.HasPrefix(turn.Text, noticePrefix):
			entries = append(entries, turn.Text)
		default:
			entries = append(entries, "Person: "+turn.Text)
		}
	}
	return entries
}

// abridge joins entries within so many tokens, taking first from the longest. The first, which holds any earlier summary, may keep a third.
func abridge(entries []string, tokens int) string {
	const least = 25
	if len(entries) == 0 {
		return ""
	}
	kept := []string{clip(entries[0], max(tokens/3, tokens/len(entries)))}
	sizes := make([]int, len(entries)-1)
	for i, entry := range entries[1:] {
		sizes[i] = tokensIn(entry) + 2
	}
	slices.Sort(sizes)
	left, each := tokens-tokensIn(kept[0]), tokens
	for i, size := range sizes {
		if share := left / (len(sizes) - i); size > share {
			each = max(share-2, least)
			break
		}
		left -= size
	}
	for _, entry := range entries[1:] {
		kept = append(kept, clip(entry, each))
	}
	return clip(strings.Join(kept, "\n\n"), tokens)
}
