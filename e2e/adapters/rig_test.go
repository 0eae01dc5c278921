package adapters

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/bot/slack"
	"deckhand/bot/telegram"
	"deckhand/e2e/internal/standin"
	"deckhand/internal/setting"
	"deckhand/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type adapter interface {
	chat.Platform
	Listen(context.Context, chat.Inbox) error
	Check(context.Context) (string, error)
}

// rig is an adapter, its stand-in, and a user with a private thread.
type rig struct {
	adapter
	t     *testing.T
	chat  standin.Chat
	inbox *inbox
	ada   standin.User
	dm    *standin.Thread
	// to is dm as the adapter names it, once open has run.
	to store.Thread
}

func newRig(t *testing.T, chat standin.Chat, a adapter) *rig {
	t.Parallel()
	ada := chat.NewUser("ada")
	return &rig{adapter: a, t: t, chat: chat, inbox: newInbox(t), ada: ada, dm: chat.DM(ada)}
}

func onSlack(t *testing.T) (*rig, *standin.Slack) {
	server := standin.NewSlack(t)
	return newRig(t, server, slack.New(slack.Config{BotToken: standin.SlackBotToken, AppToken: standin.SlackAppToken, APIURL: setting.URL(server.URL)})), server
}

func onTelegram(t *testing.T) (*rig, *standin.Telegram) {
	server := standin.NewTelegram(t)
	return newRig(t, server, telegram.New(telegram.Config{Token: standin.TelegramToken, APIURL: setting.URL(server.URL)})), server
}

func onBoth(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	t.Run("slack", func(t *testing.T) { r, _ := onSlack(t); test(t, r) })
	t.Run("telegram", func(t *testing.T) { r, _ := onTelegram(t); test(t, r) })
}

// pick chooses between a value for Slack and one for Telegram.
func pick[T any](r *rig, forSlack, forTelegram T) T {
	if r.chat.Name() == "slack" {
		return forSlack
	}
	return forTelegram
}

// listen runs the adapter until the test ends, which it must reach with no
// request refused as malformed.
func (r *rig) listen() {
	done := make(chan error, 1)
	go func() { done <- r.Listen(r.t.Context(), r.inbox) }()
	r.t.Cleanup(func() {
		if err := next(r.t, done); err != nil {
			r.t.Errorf("Listen: %v", err)
		}
		if refusals := r.chat.Refusals(); len(refusals) > 0 {
			r.t.Errorf("refused: %q", refusals)
		}
	})
}

// open listens, and has the user start the thread.
func (r *rig) open() {
	r.t.Helper()
	r.listen()
	r.inbox.waitHealthy()
	r.dm.Send("hello")
	r.to = r.inbox.expect("hello").Thread
}

func (r *rig) render(markdown string) []markup.Part {
	parts, err := r.Render(r.t.Context(), markdown)
	must(r.t, err)
	return parts
}

func (r *rig) post(markdown string, buttons ...store.Button) error {
	for _, part := range r.render(markdown) {
		if _, err := r.Post(r.t.Context(), r.to, chat.Message{Part: part, Buttons: buttons}); err != nil {
			return err
		}
	}
	return nil
}

func (r *rig) upload(name string, data []byte) error {
	path := filepath.Join(r.t.TempDir(), "blob")
	must(r.t, os.WriteFile(path, data, 0o600))
	return r.Upload(r.t.Context(), r.to, name, path)
}

// attach has the user send a file.
func (r *rig) attach(file standin.File) store.Attachment {
	r.t.Helper()
	r.dm.Send("see this", file)
	files := r.inbox.expect("see this").Files
	if len(files) != 1 {
		r.t.Fatalf("got the files %v, want one", files)
	}
	return files[0]
}

func (r *rig) download(file store.Attachment) ([]byte, error) {
	body, err := r.Download(r.t.Context(), file)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

// only returns the thread's one post.
func (r *rig) only() standin.Post {
	r.t.Helper()
	posts := r.dm.Posts()
	if len(posts) != 1 {
		r.t.Fatalf("got the posts %v, want one", posts)
	}
	return posts[0]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(got, piece) {
			t.Errorf("%q lacks %q", got, piece)
		}
	}
}

func wantError(t *testing.T, err error, pieces ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one that says %q", pieces)
	}
	wantText(t, err.Error(), pieces...)
}

func wantRefusal(t *testing.T, err error, pieces ...string) {
	t.Helper()
	refusal, ok := errors.AsType[*chat.Refusal](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	wantText(t, refusal.Error(), pieces...)
}

func picture(t *testing.T, width, height int) []byte {
	var out bytes.Buffer
	must(t, png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height))))
	return out.Bytes()
}

// wantBadToken expects Listen to give up, and it and Check to name the setting.
func wantBadToken(t *testing.T, a adapter, setting string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	wantError(t, a.Listen(ctx, newInbox(t)), setting)
	_, err := a.Check(ctx)
	wantError(t, err, setting)
}

func errorOf(_ string, err error) error { return err }
