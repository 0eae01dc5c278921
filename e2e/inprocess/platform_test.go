package inprocess

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/store"
)

// platform is a chat app in memory, which shows Markdown as plain text.
type platform struct {
	mu    sync.Mutex
	posts []*post
	sent  int
	// reactions holds the ids of the messages that the bot has marked as seen.
	reactions []string
	// refusal, if set, answers every post.
	refusal error
	// meddle, if set, decides whether and when each text is sent.
	meddle func(message chat.Message, send func() error) error

	// outsiders are in no shared chat.
	outsiders []store.Person

	secretEntry chat.SecretEntry
	// earlier is what was said before in any shared thread.
	earlier []store.Remark
	// deleted holds the ids of people's messages, and undeletable, if set, answers every try at one.
	deleted     []string
	undeletable error
}

// post is a message, a card or a file of the bot's.
type post struct {
	// id is set only for a message.
	id   string
	in   store.Thread
	text string
	// marked is a message with its formatting.
	marked  string
	buttons []store.Button
	file    []byte
}

func (p *platform) Traits() chat.Traits {
	return chat.Traits{Name: "wire", MaxUpload: 1 << 20, SecretEntry: p.secretEntry}
}

func (*platform) Render(ctx context.Context, markdown string) ([]markup.Part, error) {
	return markup.Telegram(ctx, markdown)
}

func (*platform) Direct(to store.Person) store.Thread {
	return store.Thread{Platform: "wire", Chat: string(to), Private: true}
}

// put replaces the post with an id, or adds one if that is empty.
func (p *platform) put(id string, content post) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refusal != nil {
		return "", p.refusal
	}
	if id == "" {
		id, p.posts = strconv.Itoa(len(p.posts)), append(p.posts, nil)
	}
	p.posts[must(strconv.Atoi(id))] = &content
	return id, nil
}

// markup returns all messages with their formatting.
func (p *platform) markup() (text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, each := range p.posts {
		text += each.marked + "\n"
	}
	return text
}

func (p *platform) refuse(refusal error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusal = refusal
}

func (p *platform) Post(_ context.Context, to store.Thread, message chat.Message) (id string, err error) {
	p.mu.Lock()
	meddle := p.meddle
	p.mu.Unlock()
	send := func() error {
		id = p.newID()
		_, err := p.put("", post{id: id, in: to, text: message.Plain + "\n", marked: message.Rich, buttons: message.Buttons})
		return err
	}
	if meddle == nil {
		err = send()
	} else {
		err = meddle(message, send)
	}
	return id, err
}

func (p *platform) meddleWith(meddle func(message chat.Message, send func() error) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.meddle = meddle
}

func (p *platform) newID() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sent++
	return strconv.Itoa(p.sent)
}

func (p *platform) Show(_ context.Context, to store.Thread, id string, card chat.Card) (string, error) {
	lines := append([]string{card.Title + " · " + card.Summary}, card.Notes...)
	for _, step := range card.Steps {
		lines = append(lines, fmt.Sprint(step.State, " ", step.Text))
	}
	content := post{in: to, text: strings.Join(lines, "\n")}
	if card.Stop != nil {
		content.buttons = []store.Button{*card.Stop}
	}
	return p.put(id, content)
}

func (p *platform) Upload(_ context.Context, to store.Thread, name, path string) error {
	_, err := p.put("", post{in: to, text: "Saved " + name, file: must(os.ReadFile(path))})
	return err
}

// slowFile is the reference of an attachment that takes a while to download.
const slowFile = "slow"

// Download takes an attachment's reference for its content, in which \x escapes stand for bytes that are not UTF-8.
func (*platform) Download(_ context.Context, file store.Attachment) (io.ReadCloser, error) {
	if file.Ref == slowFile {
		time.Sleep(20 * time.Second)
	}
	return io.NopCloser(strings.NewReader(strings.NewReplacer(`\xff`, "\xff", `\xfe`, "\xfe").Replace(file.Ref))), nil
}

func (p *platform) React(_ context.Context, _ store.Thread, messageID string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reactions = append(p.reactions, messageID)
	return nil
}

func (p *platform) hasReactedTo(messageID string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Contains(p.reactions, messageID)
}

// thread is one person's place in a chat. Each thing that they do returns once the bot has settled.
type thread struct {
	rig    *rig
	seat   store.Seat
	sender chat.Sender
}

func (t *thread) id() string { return string(t.seat.Person) }

// inPublic is a shared chat, in which the same person addresses the bot.
func (t *thread) inPublic() *thread {
	public := *t
	public.seat.Thread = store.Thread{Platform: "wire", Chat: "crew"}
	return &public
}

// send returns the message's id.
func (t *thread) send(text string, files ...store.Attachment) string {
	return t.receive(chat.Incoming{Text: text, Files: files})
}

// receive numbers a message that has no id.
func (t *thread) receive(message chat.Incoming) string {
	message.Seat, message.ID, message.Sender = t.seat, cmp.Or(message.ID, t.rig.platform.newID()), t.sender
	must(0, t.rig.bot.Inbox().Receive(context.Background(), message))
	settle()
	return message.ID
}

// exchange wants the answer among what is posted after the text.
func (t *thread) exchange(text string, answer ...string) {
	t.rig.t.Helper()
	before := len(t.posts())
	t.send(text)
	wantIn(t.rig.t, textOf(t.posts()[before:]), answer...)
}

func (t *thread) posts() []*post {
	t.rig.platform.mu.Lock()
	defer t.rig.platform.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.rig.platform.posts), func(p *post) bool { return p.in != t.seat.Thread })
}

func textOf(posts []*post) string {
	var text strings.Builder
	for _, p := range posts {
		text.WriteString(p.text + "\n")
	}
	return text.String()
}

// shown is all that the person can read now.
func (t *thread) shown() string { return textOf(t.posts()) }

func (t *thread) see(parts ...string) {
	t.rig.t.Helper()
	wantIn(t.rig.t, t.shown(), parts...)
}

// files returns the contents of those that the bot has sent, by name.
func (t *thread) files() map[string]string {
	files := map[string]string{}
	for _, p := range t.posts() {
		if p.file != nil {
			files[strings.TrimPrefix(p.text, "Saved ")] = string(p.file)
		}
	}
	return files
}

// button returns the latest with a label.
func (t *thread) button(label string) store.Button {
	t.rig.t.Helper()
	for _, p := range slices.Backward(t.posts()) {
		if i := slices.IndexFunc(p.buttons, func(b store.Button) bool { return b.Label == label }); i >= 0 {
			return p.buttons[i]
		}
	}
	t.rig.t.Fatalf("there is no button %q under:\n%s", label, ending(t.shown()))
	return store.Button{}
}

func (t *thread) press(button store.Button) chat.Pressed {
	defer settle()
	return must(t.rig.bot.Inbox().Press(context.Background(), t.seat.Person, button.Value))
}

func (t *thread) choose(label string) {
	t.rig.t.Helper()
	t.press(t.button(label))
}
