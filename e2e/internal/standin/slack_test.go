package standin_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"deckhand/e2e/internal/standin"
)

// slackApp is the real client library, connected to a stand-in.
type slackApp struct {
	*socketmode.Client
	t      *testing.T
	server *standin.Slack
	ada    standin.User
}

func newSlackApp(t *testing.T) slackApp {
	server := standin.NewSlack(t)
	api := slack.New(standin.SlackBotToken, slack.OptionAPIURL(server.URL), slack.OptionAppLevelToken(standin.SlackAppToken))
	app := slackApp{socketmode.New(api), t, server, server.NewUser("ada")}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = app.RunContext(t.Context())
	}()
	t.Cleanup(func() { <-stopped })
	server.WaitConnected()
	return app
}

// next returns the next envelope, unacknowledged.
func (a slackApp) next() socketmode.Event {
	a.t.Helper()
	ctx, cancel := context.WithTimeout(a.t.Context(), time.Minute)
	defer cancel()
	for {
		select {
		case event := <-a.Events:
			if event.Type == socketmode.EventTypeErrorBadMessage {
				a.t.Fatalf("undecodable envelope: %v", event.Data)
			}
			if event.Request != nil && event.Request.EnvelopeID != "" {
				return event
			}
		case <-ctx.Done():
			a.t.Fatal("no envelope came")
		}
	}
}

func inner[T any](event socketmode.Event) *T {
	return event.Data.(slackevents.EventsAPIEvent).InnerEvent.Data.(*T)
}

func eventID(event socketmode.Event) string {
	return event.Data.(slackevents.EventsAPIEvent).Data.(*slackevents.EventsAPICallbackEvent).EventID
}

func (a slackApp) startDM(files ...standin.File) (*standin.Thread, *slackevents.MessageEvent) {
	thread := a.server.DM(a.ada)
	thread.Send("hi", files...)
	event := a.next()
	must(a.t, a.Ack(*event.Request))
	return thread, inner[slackevents.MessageEvent](event)
}

func slackButton(label string) *slack.ButtonBlockElement {
	return slack.NewButtonBlockElement("press", "v", slack.NewTextBlockObject("plain_text", label, false, false))
}

func TestSlackMentionComesTwiceAndIsRetriedUntilAcked(t *testing.T) {
	app := newSlackApp(t)
	id := app.server.Channel("general", app.ada).Mention("1 < 2")
	message, mention := app.next(), app.next()
	wantEqual(t, "text", inner[slackevents.MessageEvent](message).Text, "<@U0BOT> 1 &lt; 2")
	wantEqual(t, "ts", inner[slackevents.AppMentionEvent](mention).TimeStamp, id)
	wantEqual(t, "same event id", eventID(message) == eventID(mention), false)
	wantEqual(t, "acked", app.server.Acked(id), false)

	app.server.Drop()
	for _, first := range []socketmode.Event{message, mention} {
		retry := app.next()
		wantEqual(t, "event id", eventID(retry), eventID(first))
		wantEqual(t, "attempt", retry.Request.RetryAttempt, 1)
		must(t, app.Ack(*retry.Request))
	}
	app.server.WaitAcked(id)
	app.server.Redeliver(id)
	wantEqual(t, "attempt", app.next().Request.RetryAttempt, 2)
}

func TestSlackPostPressAndUpdate(t *testing.T) {
	app := newSlackApp(t)
	thread, dm := app.startDM()
	_, ts, err := app.PostMessage(dm.Channel, slack.MsgOptionTS(dm.TimeStamp), slack.MsgOptionBlocks(
		slack.NewMarkdownBlock("", "**Hi** <!here> `<@U1>` [a](https://example.com)\n\n|a|b|\n|-|-|\n|1|2|"),
		slack.NewActionBlock("", slackButton("Stop")),
	))
	must(t, err)
	post := thread.Posts()[0]
	wantEqual(t, "text", post.Text, "Hi <!here> <@U1> a\na\tb\n1\t2")
	wantEqual(t, "pings", post.Pings, []string{"here"})
	wantEqual(t, "unfurls", post.Unfurls, true)
	wantEqual(t, "echo's author", inner[slackevents.MessageEvent](app.next()).User, standin.SlackBotUser)

	thread.Press(app.ada, post, "Stop")
	click := app.next().Data.(slack.InteractionCallback)
	wantEqual(t, "click", []string{click.Container.MessageTs, click.ActionCallback.BlockActions[0].Value}, []string{ts, "v"})
	_, err = app.PostEphemeral(dm.Channel, click.User.ID, slack.MsgOptionText("Not yours", false))
	must(t, err)
	wantEqual(t, "notices", app.server.WaitNotices(app.ada, 1), []string{"Not yours"})

	_, _, _, err = app.UpdateMessage(dm.Channel, ts, slack.MsgOptionText(strings.Repeat("é", 2001), false))
	wantError(t, err, "msg_too_long")
	_, _, _, err = app.UpdateMessage(dm.Channel, ts, slack.MsgOptionText("*a_b_c* &amp; d", false))
	must(t, err)
	post = thread.Posts()[0]
	wantEqual(t, "text", post.Text, "a_b_c & d")
	wantEqual(t, "buttons now and before", []int{len(post.Buttons), len(post.Earlier[0].Buttons)}, []int{0, 1})
	wantEqual(t, "echo", inner[slackevents.MessageEvent](app.next()).SubType, "message_changed")

	_, _, err = app.DeleteMessage(dm.Channel, ts)
	must(t, err)
	wantEqual(t, "posts", len(thread.Posts()), 0)
}

func TestSlackRefusesMalformedPosts(t *testing.T) {
	app := newSlackApp(t)
	_, dm := app.startDM()
	x := func(n int) string { return strings.Repeat("x", n) }
	section := slack.NewSectionBlock(slack.NewTextBlockObject("mrkdwn", x(3001), false, false), nil, nil)
	cases := []struct {
		want    string
		content slack.MsgOption
	}{
		{"no_text", slack.MsgOptionText("", false)},
		{"msg_too_long", slack.MsgOptionText(x(4001), false)},
		{"msg_blocks_too_long", slack.MsgOptionBlocks(slack.NewMarkdownBlock("", x(6000)), slack.NewMarkdownBlock("", x(6001)))},
		{"invalid_blocks", slack.MsgOptionBlocks(slack.NewMarkdownBlock("", strings.Repeat("# a\nb\n", 26)))},
		{"invalid_blocks", slack.MsgOptionBlocks(section)},
		{"invalid_blocks", slack.MsgOptionBlocks(slack.ContainerBlock{
			Type: slack.MBTContainer, Title: slackButton("Steps").Text, ChildBlocks: slack.Blocks{BlockSet: []slack.Block{section}},
		})},
		{"invalid_blocks", slack.MsgOptionBlocks(slack.NewActionBlock("", slackButton(x(76))))},
		{"invalid_blocks", slack.MsgOptionBlocks(slack.NewActionBlock("", slackButton("a"), slackButton("b")))},
	}
	for _, c := range cases {
		_, _, err := app.PostMessage(dm.Channel, c.content)
		wantError(t, err, c.want)
	}
	_, _, err := app.PostMessage("C404", slack.MsgOptionText("hi", false))
	wantError(t, err, "channel_not_found")
	wantEqual(t, "refusals", len(app.server.Refusals()), len(cases)+1)
}

func TestSlackFiles(t *testing.T) {
	app := newSlackApp(t)
	csv := standin.File{Name: "a.csv", Data: []byte("a,b")}
	thread, dm := app.startDM(csv)
	link := dm.Message.Files[0].URLPrivate
	var got bytes.Buffer
	must(t, app.GetFile(link, &got))
	_, err := app.UploadFile(slack.UploadFileParameters{
		Filename: "a.csv", FileSize: got.Len(), Reader: &got, Channel: dm.Channel, ThreadTimestamp: dm.TimeStamp,
	})
	must(t, err)
	wantEqual(t, "file", thread.Posts()[0].File, &csv)

	app.server.Fail(standin.Downloading, 1, standin.Reset())
	app.server.Fail(standin.Downloading, 1, standin.ResetInBody())
	wantError(t, app.GetFile(link, &got), "connection broken")
	wantError(t, app.GetFile(link, &got), "reset")
	app.server.RemoveScope("files:read")
	wantError(t, app.GetFile(link, &got), "sign-in")
	_, _, _, err = app.GetFileInfo(dm.Message.Files[0].ID, 0, 0)
	wantError(t, err, "missing_scope")
	wantEqual(t, "refusals", app.server.Refusals(), nil)
}

func TestSlackUsersAndRateLimit(t *testing.T) {
	app := newSlackApp(t)
	app.server.Fail("users.info", 1, standin.RateLimited(7*time.Second))
	_, err := app.GetUserInfo(app.ada.ID)
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); !ok || limited.RetryAfter != 7*time.Second {
		t.Errorf("error = %v, want a wait of 7s", err)
	}
	guest, err := app.GetUserInfo(app.server.NewGuest("gus").ID)
	must(t, err)
	wantEqual(t, "restricted", guest.IsRestricted, true)
	outsider, err := app.GetUserInfo(app.server.NewOutsider("oz").ID)
	must(t, err)
	wantEqual(t, "in the team", outsider.TeamID == standin.SlackTeam, false)
}
