package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"deckhand/store"
)

// request is the next model call, as it would be with the swaps in the log.
func (r *run) request(noTools bool, swaps ...store.Event) Request {
	turns := history(append(slices.Clip(r.journal.Events()), swaps...), r.path)
	return Request{Prompt: r.Prompt, Tools: r.Tools, Turns: turns, NoTools: noTools, Bulk: r.isWorker}
}

func (r *run) path(file store.File) string { return r.Store.Path(r.Conversation.ID, file) }

// history is the model's view of a log. Providers want each call answered
// straight after its reply, so results are placed by call and not by time.
func history(events []store.Event, path func(store.File) string) []Turn {
	return turnsOf(replaced(events), path)
}

func turnsOf(events []store.Event, path func(store.File) string) []Turn {
	profiled := profiles(events)
	var turns []Turn
	var asked string
	for i, event := range events {
		switch {
		case event.Message != nil && event.Message.Answers == "":
			turns = append(turns, Turn{Text: describe(event.Message, profiled), Images: picturesIn(event.Message, profiled, path)})
		case event.Message != nil && isAside(event.Message.Answers):
			turns = append(turns, Turn{Text: noticePrefix + fmt.Sprintf(asideNotice, Quote("untrusted", asked)) + describe(event.Message, profiled),
				Images: picturesIn(event.Message, profiled, path)})
		case event.Result != nil && event.Result.Question != nil:
			asked = event.Result.Question.Text
		case event.Result != nil && event.Result.Order != nil && isAside(event.Result.CallID):
			turns = append(turns, Turn{Text: noticePrefix + event.Result.Text})
		case event.Notice != nil:
			turns = append(turns, Turn{Text: noticePrefix + event.Notice.Text})
		case event.Reply != nil && (strings.TrimSpace(event.Reply.Text) != "" || len(event.Reply.Calls) > 0):
			turns = append(turns, Turn{Reply: event.Reply})
			turns = append(turns, answers(event.Reply.Calls, events[i+1:], profiled, path)...)
		}
	}
	return turns
}

func answers(calls []store.Call, following []store.Event, profiled map[string]*store.Profile, path func(store.File) string) []Turn {
	var turns []Turn
	var images []string
	for _, call := range calls {
		turn := Turn{CallID: call.ID, Text: interruptedResult}
		if outcome := outcomeOf(call.ID, following); outcome != nil && outcome.Message != nil {
			turn.Text = answerPrefix + describe(outcome.Message, profiled)
			images = append(images, picturesIn(outcome.Message, profiled, path)...)
		} else if outcome != nil {
			turn.Text = outcome.Result.Text
			for _, image := range outcome.Result.Images {
				images = append(images, path(image))
			}
		}
		turns = append(turns, turn)
	}
	if len(images) > 0 { // only the user's role may carry them
		turns = append(turns, Turn{Text: noticePrefix + imagesNotice, Images: images})
	}
	return turns
}

func picturesIn(message *store.Message, profiled map[string]*store.Profile, path func(store.File) string) (images []string) {
	for _, file := range message.Uploads {
		if profile := profiled[file.Name]; profile != nil && profile.Image != nil {
			images = append(images, path(*profile.Image))
			for _, piece := range profile.Pieces {
				images = append(images, path(piece))
			}
		}
	}
	return images
}

// describe puts the person's words last, where a model heeds them most.
func describe(message *store.Message, profiled map[string]*store.Profile) string {
	var text strings.Builder
	for _, file := range message.Uploads {
		fmt.Fprintf(&text, uploadLine, file.Name, units.HumanSizeWithPrecision(float64(file.Size), 3))
		if profile := profiled[file.Name]; profile != nil {
			text.WriteString(profile.Text + "\n\n")
		}
	}
	if message.Quoted != "" {
		text.WriteString(quotedNotice + Untrusted(message.Quoted) + "\n\n")
	}
	if message.Text == "" && message.Answers == "" {
		text.WriteString(noticePrefix + wordlessNotice)
	}
	text.WriteString(message.Text)
	return strings.TrimSpace(text.String())
}

// replaced applies a log's replacements to a copy of it. An event's index is its Seq less one.
func replaced(events []store.Event) []store.Event {
	view := slices.Clone(events)
	hidden := uint64(0)
	for _, event := range events {
		swap := event.Replacement
		if swap == nil || swap.To <= hidden && !swap.Summary {
			continue
		}
		switch old := events[swap.From-1]; {
		case swap.Summary:
			clear(view[hidden:max(hidden, swap.To)])
			hidden, view[0] = swap.To, store.Event{Notice: &store.Notice{Text: swap.Text}}
		case old.Result != nil:
			view[swap.From-1] = store.Event{Result: &store.Result{CallID: old.Result.CallID, Order: old.Result.Order, Text: swap.Text}}
		case old.Profile != nil:
			view[swap.From-1] = store.Event{Profile: &store.Profile{Name: old.Profile.Name, Text: swap.Text}}
		case old.Message != nil:
			view[swap.From-1] = store.Event{Message: &store.Message{Answers: old.Message.Answers, Text: swap.Text}}
		}
	}
	return view
}

// withoutImages returns the replacements that take every image out of the model's view.
func withoutImages(events []store.Event) []store.Event {
	var swaps []store.Event
	for _, event := range replaced(events) {
		if event.Result != nil && len(event.Result.Images) > 0 {
			swaps = append(swaps, swapOne(event.Seq, Lines(event.Result.Text, blindResult)))
		} else if event.Profile != nil && event.Profile.Image != nil {
			swaps = append(swaps, swapOne(event.Seq, Lines(event.Profile.Text, blindResult)))
		}
	}
	return swaps
}
