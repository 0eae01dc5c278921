package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/internal/lazy"
	"deckhand/internal/say"
	"deckhand/store"
)

var (
	// errAsked ends a step whose result is now a question.
	errAsked              = errors.New("the person has been asked")
	errAskFirst           = errors.New("a question must be a step's first action")
	errPasswordBesideCode = errors.New("this page is open in the workspace, where code could read a password, so it gets none of the person's")

	webOrigin = lazy.Regexp(`^https?://[a-z0-9._:\[\]-]{1,260}$`)

	askPassword = say.New("What is your password for `%s`?", "你在 `%s` 的密码是什么？")
	askCode     = say.New("What is the one-time code for `%s`?", "`%s` 的一次性验证码是什么？")
	skipButton  = say.New("Skip", "跳过")
)

// asker puts questions to the person.
type asker struct {
	out           *resultWriter
	finder        finder
	camera        camera
	language      say.Language
	isPrivateChat bool
	showAddresses func(ctx context.Context, markdown string) (string, error)
}

// ask makes the step's result a question, with a screenshot if one can be had, and returns errAsked. It refuses once
// the step has acted: the model would never hear of those actions, and a yes would repeat them.
func (q asker) ask(ctx context.Context, question *store.Question) error {
	if q.out.acted {
		return errAskFirst
	}
	if picture, err := q.camera.keepPicture(q.camera.capture(ctx)); err == nil {
		q.out.result.Sent = []store.File{picture}
	}
	q.out.result.Status, q.out.result.Question = store.StatusPending, question
	return errAsked
}

func (q asker) askPerson(ctx context.Context, a action) error {
	if strings.TrimSpace(a.Text) == "" {
		return errors.New("there was no question; give it as text")
	}
	if a.Element != 0 && !q.out.acted {
		e, err := q.finder.find(ctx, a.Element)
		if err == nil {
			_, err = run[any](ctx, e.world, "reveal", e.ID)
		}
		if err != nil {
			return err
		}
	}
	text, err := q.showAddresses(ctx, a.Text)
	if err != nil {
		return err
	}
	return q.ask(ctx, &store.Question{Text: text})
}

func (q asker) askPassword(ctx context.Context, a action) error {
	if !q.isPrivateChat {
		return errors.New("others can read this chat; do not ask for a password here, but tell the person to give you this task in a private chat")
	}
	if !q.finder.window.sealed() {
		return errPasswordBesideCode
	}
	e, err := q.finder.find(ctx, a.Element)
	if err != nil {
		return err
	}
	origin, err := run[string](ctx, e.world, "origin")
	switch {
	case err != nil:
		return err
	case !slices.Contains([]string{"password", "textbox", "number", "tel"}, e.Kind):
		return fmt.Errorf("element %d is not a field for a password or a one-time code", a.Element)
	case !webOrigin().MatchString(origin):
		return errors.New("that field belongs to no site, so it cannot be given a password")
	}
	question := askPassword
	if e.Kind != "password" {
		question = askCode
	}
	// Any other answer is taken for the password, so there must be a way to decline.
	return q.ask(ctx, &store.Question{
		Text:    question.In(q.language, origin),
		Options: []string{skipButton.In(q.language)}, SecretFor: origin, SecretIsCode: question == askCode,
	})
}
