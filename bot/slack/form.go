package slack

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/bot/internal/remote"
)

// secretField is the id of a form's one input, and of its block.
const secretField = "secret"

// Slack's limits on a modal's title and buttons, and on a question's text, which must fit the 3,000 characters of its metadata.
const maxFormLabel, maxFormQuestion = 24, 1000

// submission is the view of a view_submission payload.
type submission struct {
	Metadata string          `json:"private_metadata"`
	State    slack.ViewState `json:"state"`
}

// formOrigin goes out with a modal and comes back with its submission, which names no message. So a restart in between does no harm.
type formOrigin struct{ Button, Channel, TS, Question string }

// openForm shows a modal. It does not wait for a turn, since a press can open one for only three seconds.
func (l *listener) openForm(ctx context.Context, c click, form chat.Form) {
	origin, _ := json.Marshal(formOrigin{c.Actions[0].Value, c.Channel.ID, c.Container.MessageTs, remote.Line(c.Message.Text, maxFormQuestion)})
	short := func(text string) *slack.TextBlockObject { return literal(remote.Line(text, maxFormLabel)) }
	input := slack.NewPlainTextInputBlockElement(nil, secretField)
	input.FocusOnLoad = true
	field := slack.NewInputBlock(secretField, literal(form.Label), literal(form.Hint), input)
	if _, err := l.client.api.OpenViewContext(ctx, c.TriggerID, slack.ModalViewRequest{
		Type: slack.VTModal, Title: short(form.Title), Submit: short(form.Submit), Close: short(form.Cancel),
		Blocks: slack.Blocks{BlockSet: []slack.Block{field}}, PrivateMetadata: string(origin),
	}); err != nil && ctx.Err() == nil {
		slog.Warn("could not open a Slack modal", "error", err)
		l.answer(ctx, c, chat.Pressed{Notice: form.Failure})
	}
}

// submit hands over what was typed in a modal. It returns what to acknowledge that with: nothing, which closes the modal, or a refusal to show in it.
func (l *listener) submit(ctx context.Context, body payload) (response any, err error) {
	var origin formOrigin
	_ = json.Unmarshal([]byte(body.View.Metadata), &origin) // an empty button is refused as stale
	outcome, err := l.inbox.Confide(ctx, person(body.User.ID), origin.Button, body.View.State.Values[secretField][secretField].Value)
	if err != nil {
		return nil, err
	}
	if outcome.Notice != "" {
		return slack.NewErrorsViewSubmissionResponse(map[string]string{secretField: outcome.Notice}), nil
	}
	c := body.click
	c.Channel.ID, c.Container.MessageTs, c.Message.Text = origin.Channel, origin.TS, origin.Question
	l.answer(ctx, c, outcome)
	return nil, nil
}
