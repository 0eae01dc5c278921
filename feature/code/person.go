package code

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/docker/go-units"

	"deckhand/agent"
	"deckhand/sandbox"
	"deckhand/store"
)

const maxOptions, maxQuestion = 8, 12_000

type sendArguments struct {
	Path string `json:"path"`
}

func sendFile(ctx context.Context, desk *agent.Desk, a sendArguments) (store.Result, error) {
	var file store.File
	err := desk.Use(ctx, func(box *sandbox.Box) (err error) {
		file, err = desk.TakeToSend(ctx, box, desk.Path(a.Path))
		return err
	})
	switch {
	case errors.Is(err, store.ErrTooLarge):
		return store.Result{}, fmt.Errorf("%s is over the %s that this chat takes, even zipped; split it or leave something out",
			a.Path, units.HumanSize(float64(desk.MaxFile())))
	case err != nil:
		return store.Result{}, explain(err, a.Path)
	case file.Size == 0:
		return store.Result{}, fmt.Errorf("%s is empty, and chat apps refuse empty files", a.Path)
	case desk.Sent(file):
		return store.Result{Text: "The person has this file already."}, nil
	}
	return store.Result{Text: "Sent " + file.Name + ".", Sent: []store.File{file}}, nil
}

type askArguments struct {
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty" jsonschema:"short choices, shown as buttons"`
}

func ask(ctx context.Context, desk *agent.Desk, a askArguments) (store.Result, error) {
	options := slices.DeleteFunc(a.Options, func(option string) bool { return strings.TrimSpace(option) == "" })
	switch {
	case strings.TrimSpace(a.Question) == "":
		return store.Result{}, errors.New("the question is empty")
	case utf8.RuneCountInString(a.Question) > maxQuestion:
		return store.Result{}, fmt.Errorf("a question has at most %d characters; put the rest in a file, and link to that", maxQuestion)
	case len(options) > maxOptions:
		return store.Result{}, fmt.Errorf("give at most %d options; the person can always write something else", maxOptions)
	case desk.Waiting():
		return store.Result{}, agent.ErrQuestionOpen
	}
	linked, err := desk.Linked(ctx, a.Question)
	if err != nil {
		return store.Result{}, fmt.Errorf("the question was not asked, because %w", err)
	}
	return store.Result{Status: store.StatusPending, Question: &store.Question{Text: a.Question, Options: options}, Sent: linked}, nil
}
