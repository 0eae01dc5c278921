package standin

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"
)

// Chat is what [Slack] and [Telegram] share, so that one suite covers both.
type Chat interface {
	// Name is "slack" or "telegram".
	Name() string
	// Env returns the settings that point Deckhand at this server.
	Env() []string
	// Secrets returns the tokens, which must show up nowhere.
	Secrets() []string
	// NewUser adds an ordinary user.
	NewUser(name string) User
	// DM opens a private thread with the bot: a new one each time on Slack, and
	// the user's one chat on Telegram.
	DM(User) *Thread
	// Posts returns what the bot has posted anywhere, oldest first.
	Posts() []Post
	// Notices returns what was shown to this user alone, as after a button press.
	Notices(User) []string
	// WaitNotices returns the user's notices once there are at least n.
	WaitNotices(user User, n int) []string
	// WaitConnected waits until the bot is listening.
	WaitConnected()
	// WaitAcked waits until the bot has acknowledged the message that has this id.
	WaitAcked(id string)
	// Drop cuts the connection on which the bot listens.
	Drop()
	// Fail makes the next n calls of a method meet the fault, and unless it says otherwise have no effect.
	Fail(method Method, n int, fault Fault)
	// Calls counts the calls of a method so far, failed ones included.
	Calls(Method) int
	// WaitCalls waits until Calls reaches n.
	WaitCalls(method Method, n int)
	// Received returns the API calls so far, failed ones included.
	Received() []APICall
	// Refusals lists the requests that were refused as malformed.
	Refusals() []string
}

// APICall is a call as it arrived.
type APICall struct {
	At     time.Time
	Method string
	Args   url.Values
	// Files names the arguments that came as files.
	Files []string
}

// User is someone who can write to the bot.
type User struct {
	// ID is the platform's id, and Person is Deckhand's, such as "telegram:42".
	ID, Person, Name string
}

// File is a file that a user or the bot sent.
type File struct {
	Name string
	Data []byte
	// IsPicture means shown inline. On Telegram that is a photo, not a document.
	IsPicture bool
}

// Button is a button under a post.
type Button struct {
	Label, Value string
	// URL is what a Slack button opens.
	URL string

	actionID, blockID string
}

// Post is a message or file from the bot.
type Post struct {
	ID string
	// Text is what a reader sees, with the markup parsed away.
	Text string
	// Footer is the small print that marks a draft on Telegram. Text leaves it out.
	Footer string
	// Table holds the cells of a rich message on Telegram, whose Text has them between tabs.
	Table [][]string
	// Raw is the text as sent, or the JSON of a Slack message's blocks.
	Raw     string
	Buttons []Button
	// File is nil for a plain message.
	File *File
	// Earlier holds the versions that edits replaced, oldest first.
	Earlier []Post
	// Pings lists whom Slack would notify: user ids, "channel", "here" and the like.
	Pings []string
	// Unfurls reports that it has a link, and that previews were not turned off.
	Unfurls bool
	// Streaming is set on a Slack message whose stream has not ended.
	Streaming bool
}

// String is short enough for a failure message, where a file's bytes are not.
func (p Post) String() string {
	if p.File != nil {
		return fmt.Sprintf("{file %q, %d bytes}", p.File.Name, len(p.File.Data))
	}
	return fmt.Sprintf("{%q %v}", p.Text, p.Buttons)
}

// place is a chat, and a thread or topic in it if any.
type place struct{ chat, thread string }

// posted is a post in its current state, and where it is.
type posted struct {
	Post
	place
}

func (p *posted) edit(next Post) {
	previous := p.Post
	previous.Earlier = nil
	next.ID, next.File, next.Earlier = p.ID, p.File, append(slices.Clip(p.Earlier), previous)
	p.Post = next
}

// chat is the state that both platforms keep.
type chat struct {
	server
	serial   int
	posts    []*posted
	notices  map[string][]string
	faults   map[Method][]Fault
	calls    map[Method]int
	received []APICall
	departed map[membership]bool
}

func newChat() chat {
	return chat{notices: map[string][]string{}, faults: map[Method][]Fault{}, calls: map[Method]int{}, departed: map[membership]bool{}}
}

// Name implements [Chat].
func (c *chat) Name() string { return c.name }

// Posts implements [Chat].
func (c *chat) Posts() []Post { return c.postsWhere(func(place) bool { return true }) }

// Received implements [Chat].
func (c *chat) Received() []APICall {
	return read(&c.server, func() []APICall { return slices.Clone(c.received) })
}

func (c *chat) record(method string, args form) {
	c.locked(func() {
		c.received = append(c.received, APICall{time.Now(), method, maps.Clone(args.Values), slices.Collect(maps.Keys(args.files))})
	})
}

// Notices implements [Chat].
func (c *chat) Notices(user User) []string {
	return read(&c.server, func() []string { return slices.Clone(c.notices[user.ID]) })
}

// WaitNotices implements [Chat].
func (c *chat) WaitNotices(user User, n int) []string {
	c.tb.Helper()
	c.await(fmt.Sprintf("%d notices for %s", n, user.Name), func() bool { return len(c.Notices(user)) >= n })
	return c.Notices(user)
}

func (c *chat) postsWhere(match func(place) bool) []Post {
	return read(&c.server, func() (posts []Post) {
		for _, p := range c.posts {
			if match(p.place) {
				posts = append(posts, p.Post)
			}
		}
		return posts
	})
}

// nextLocked returns a number that no other id on this server has.
func (c *chat) nextLocked() int {
	c.serial++
	return c.serial
}

func (c *chat) addLocked(at place, post Post) {
	c.posts = append(c.posts, &posted{post, at})
	c.noteLocked("bot posted %s in %v: %v", post.ID, at, post)
}

func (c *chat) editLocked(p *posted, next Post) {
	p.edit(next)
	c.noteLocked("bot edited %s: %v", p.ID, p.Post)
}

func (c *chat) notifyLocked(userID, text string) {
	c.notices[userID] = append(c.notices[userID], text)
	c.noteLocked("bot told %s alone: %q", userID, text)
}

func (c *chat) findLocked(chatID, id string) *posted {
	for _, p := range c.posts {
		if p.chat == chatID && p.ID == id {
			return p
		}
	}
	return nil
}
