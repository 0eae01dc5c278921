package progress

import (
	"cmp"
	"strings"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

// Posts returns what the person is to be sent because of an event. The footer goes under the last text of a task's end.
func (w Wording) Posts(task store.Task, event store.Event, footer string) (posts []store.Outgoing) {
	var files []store.File
	language := task.Language
	switch {
	case event.Profile != nil && event.Profile.Warning != "":
		posts = append(posts, store.Outgoing{Markdown: uploadWarning.In(language, markup.Escape(event.Profile.Name), markup.Escape(event.Profile.Warning))})
	case event.Notice != nil && event.Notice.Post != "":
		posts, files = append(posts, store.Outgoing{Markdown: event.Notice.Post}), event.Notice.Sent
	case event.Result != nil && event.Result.Question != nil:
		for _, file := range event.Result.Sent { // what the question is about
			posts = append(posts, store.Outgoing{File: &file})
		}
		question := store.Outgoing{Markdown: event.Result.Question.Text}
		for i, option := range event.Result.Question.Options {
			question.Buttons = append(question.Buttons, store.Button{Label: option, Value: chat.ButtonValue{ID: task.Conversation, Seq: event.Seq, Option: i}.String()})
		}
		posts = append(posts, question)
	case event.Result != nil && event.Result.Post != "":
		posts, files = append(posts, store.Outgoing{Markdown: event.Result.Post}), event.Result.Sent
	case event.Result != nil:
		files = event.Result.Sent
	case event.End != nil:
		// Apart, since an answer that ends in an open code fence would swallow what follows.
		for _, text := range []string{event.End.Text, w.Remarks(event.End, language)} {
			if text != "" {
				posts = append(posts, store.Outgoing{Markdown: text})
			}
		}
		if len(posts) > 0 {
			posts[0].Draft, posts[len(posts)-1].Footer = task.Draft, footer
		} else if task.Draft != "" {
			posts = append(posts, store.Outgoing{Draft: task.Draft})
		}
		files = event.End.Files
	}
	for _, file := range files {
		posts = append(posts, store.Outgoing{File: &file})
	}
	return posts
}

// Remarks is the Markdown that the program has to add to an answer, or to say in place of one.
func (w Wording) Remarks(end *store.End, language say.Language) string {
	const maxNames = 5
	var paragraphs []string
	if ending := cmp.Or(w.Outcomes[end.Outcome].Ending, endingReasons[end.Outcome]); !ending.IsZero() {
		paragraphs = append(paragraphs, ending.In(language))
	}
	if end.Summarised {
		paragraphs = append(paragraphs, wholeAttached.In(language, end.Files[0].Name))
	}
	if end.Withheld {
		paragraphs = append(paragraphs, withheld.In(language))
	}
	paragraphs = append(paragraphs, end.Remarks...)
	if end.Parked != nil {
		cause := cmp.Or(w.Outcomes[end.Parked.Cause].Parked, parkedCause[end.Parked.Cause], parkedForModel)
		paragraphs = append(paragraphs, cmp.Or(w.Parked, parked).In(language, end.Parked.Count, cause))
	}
	var problems []store.FileProblem
	names := map[store.FileProblem][]string{}
	for _, file := range end.Undelivered {
		if names[file.Problem] == nil {
			problems = append(problems, file.Problem)
		}
		name := markup.Escape(file.Name)
		if file.AtLeast {
			name = folderOfMore.In(language, name, file.Count)
		} else if file.Count > 0 {
			name = folderOf.In(language, name, file.Count)
		}
		names[file.Problem] = append(names[file.Problem], name)
	}
	for _, problem := range problems {
		list := names[problem]
		if len(list) > maxNames {
			list = append(list[:maxNames], say.Others.Count(len(list)-maxNames).In(language))
		}
		paragraphs = append(paragraphs, undelivered[problem].In(language, strings.Join(list, ", ")))
	}
	return strings.Join(paragraphs, "\n\n")
}
