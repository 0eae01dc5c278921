package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"

	"deckhand/e2e/internal/standin"
)

// errand is a kind of task. Each ends in a file.
type errand int

const (
	withUpload errand = iota
	withTwoCallsInAStep
	withButton
	withTypedAnswer
	withNote // the person adds something while it runs
	withDelegate
	withPython
)

// stormTask is one thing that a person asked for. Its tag is in all that belongs to it.
type stormTask struct {
	tag     string
	errand  errand
	by      *stormPerson
	content string

	// The rest is the person's: from is how many posts came before it.
	from, killsBefore         int
	replied, ended, confirmed bool
}

func (t *stormTask) upload() string { return "in-" + t.tag + ".txt" }
func (t *stormTask) result() string { return "out-" + t.tag + ".txt" }
func (t *stormTask) choice() string { return "Left at " + t.tag }

// command is one that the bot does not have, and so names in its reply. Commands have no digits.
func (t *stormTask) command() string {
	return "/after" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, t.tag[1:])
}

// answer shows that the model had all that the person said.
func (t *stormTask) answer() string {
	switch t.errand {
	case withButton, withTypedAnswer:
		return "Answer to " + t.tag + ": " + t.choice()
	case withNote:
		return "Answer to " + t.tag + ": noted"
	}
	return "Answer to " + t.tag + "."
}

// postKinds sorts what the bot posts. Two posts with the same match are the same post.
var postKinds = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"answer", regexp.MustCompile(`^Answer to T\d+.*`)},
	{"question", regexp.MustCompile(`^Which way for T\d+\?`)},
	{"command's reply", regexp.MustCompile(`no command /after[a-j]+`)},
	{"reason", regexp.MustCompile(`restarted three times`)},
	{"apology", regexp.MustCompile(`couldn't get this out of the sandbox`)},
	{"card", regexp.MustCompile(` of T\d+`)},
}

func kindOfPost(post standin.Post) (kind, identity string) {
	if post.File != nil {
		return "file", post.File.Name + "\n" + string(post.File.Data)
	}
	for _, known := range postKinds {
		if match := known.pattern.FindString(post.Text); match != "" {
			return known.name, match
		}
	}
	if strings.Contains(post.Text, "0 steps") { // the card of a task that was cut before its first
		return "card", post.ID
	}
	return "other", post.Text
}

func postsOfKind(posts []standin.Post, kind, part string) []standin.Post {
	return slices.DeleteFunc(slices.Clone(posts), func(post standin.Post) bool {
		found, identity := kindOfPost(post)
		return found != kind || !strings.Contains(identity, part)
	})
}

// stormPerson has one conversation, and asks for one thing at a time.
type stormPerson struct {
	*standin.Thread
	chat  standin.Chat
	user  standin.User
	tasks []*stormTask
	// pressed is set once they have pressed a button in this life of the gateway.
	pressed bool
	// earlier has the ids of the posts that they had when this life began to listen, and is nil before that.
	// A count would not do, since a draft among them may be deleted.
	earlier map[string]bool
}

func (p *stormPerson) current() *stormTask {
	if len(p.tasks) == 0 || p.tasks[len(p.tasks)-1].confirmed {
		return nil
	}
	return p.tasks[len(p.tasks)-1]
}

// crowd takes turns, so that a few tasks are always under way.
type crowd struct {
	storm                *storm
	dice                 *rand.Rand
	people               []*stormPerson
	atOnce               int
	errands              deck[errand]
	turn, begun, givenUp int
	byTag                sync.Map
}

func newCrowd(s *storm, dice *rand.Rand, people, atOnce int) *crowd {
	c := &crowd{storm: s, dice: dice, atOnce: atOnce}
	c.errands.all = []errand{withUpload, withTwoCallsInAStep, withButton, withTypedAnswer, withNote, withDelegate, withPython}
	for n := range people {
		chat := s.chats[n%len(s.chats)]
		user := chat.NewUser(fmt.Sprint("person", n))
		c.people = append(c.people, &stormPerson{Thread: chat.DM(user), chat: chat, user: user})
	}
	return c
}

func (c *crowd) newLife() {
	for _, p := range c.people {
		p.pressed, p.earlier = false, nil
	}
}

func (c *crowd) markLife() {
	for _, p := range c.people {
		p.earlier = map[string]bool{}
		for _, post := range p.Posts() {
			p.earlier[post.ID] = true
		}
	}
}

// tend has each person do what is next. They write whether or not the gateway is up.
func (c *crowd) tend(listening, newTasks bool) {
	busy := 0
	for _, p := range c.people {
		if task := p.current(); task != nil {
			if c.follow(task, listening); !task.ended {
				busy++
			}
		}
	}
	if busy >= c.atOnce || !newTasks && c.turn >= len(c.people) {
		return
	}
	if p := c.people[c.turn%len(c.people)]; p.current() == nil {
		c.begin(p)
	}
	c.turn++
}

func (c *crowd) begin(p *stormPerson) {
	c.begun++
	task := &stormTask{
		tag: fmt.Sprintf("T%03d", c.begun), errand: c.errands.deal(c.dice), by: p,
		content: fmt.Sprintf("lot %d\n", c.dice.Uint64()), from: len(p.Posts()), killsBefore: c.storm.tally.of("kills"),
	}
	p.tasks = append(p.tasks, task)
	c.byTag.Store(task.tag, task)
	if task.errand == withUpload {
		c.write(p, "Do "+task.tag, standin.File{Name: task.upload(), Data: []byte(task.content)})
	} else {
		c.write(p, "Do "+task.tag)
	}
}

func (c *crowd) write(p *stormPerson, text string, files ...standin.File) {
	p.Send(text, files...)
	c.storm.tally.add("messages on " + p.chat.Name())
	c.storm.reached(atMessage, p)
}

func (c *crowd) follow(task *stormTask, listening bool) {
	p, command := task.by, task.command()
	posts := p.Posts()[task.from:]
	questions := postsOfKind(posts, "question", task.tag)
	switch {
	case task.ended:
		task.confirmed = len(postsOfKind(posts, "command's reply", command)) > 0
	case len(postsOfKind(posts, "answer", task.answer()))+len(postsOfKind(posts, "reason", "")) > 0:
		// The reply comes after any repeat of this task's text, which so cannot pass for the next one's.
		task.ended = true
		if len(postsOfKind(posts, "answer", task.answer())) == 0 {
			c.givenUp++
			if kills := c.storm.tally.of("kills") - task.killsBefore; kills < 3 {
				c.storm.tb.Errorf("%s was given up after %d kills", task.tag, kills)
			}
		}
		c.write(p, command)
	case task.errand == withNote && !task.replied && c.storm.mind.hasBegun(task):
		task.replied = true
		c.write(p, "Note on "+task.tag)
	case len(questions) == 0:
	case task.errand == withTypedAnswer && !task.replied:
		task.replied = true
		c.write(p, task.choice())
	case task.errand == withButton && listening && !p.pressed && len(questions[0].Buttons) > 0:
		// A platform may drop a press that nobody takes, and a person then presses again.
		p.pressed = true
		p.Press(p.user, questions[0], task.choice())
		c.storm.tally.add("presses")
		c.storm.reached(atMessage, p)
	}
}

// waiting describes those who lack an answer, a file or a finished card.
func (c *crowd) waiting() string {
	var text strings.Builder
	for _, p := range c.people {
		if len(p.tasks) == 0 {
			fmt.Fprintf(&text, "%s has yet to write\n", p.user.Person)
		}
		for n, task := range p.tasks {
			if lack := task.lack(p.postsAbout(n), p.Posts()); lack != "" {
				fmt.Fprintf(&text, "%s has no %s for %s (errand %d): %v\n", p.user.Person, lack, task.tag, task.errand, p.postsAbout(n))
			}
		}
	}
	return text.String()
}

// postsAbout returns the posts from the person's nth task until their next.
func (p *stormPerson) postsAbout(n int) []standin.Post {
	posts := p.Posts()
	if n+1 < len(p.tasks) {
		posts = posts[:p.tasks[n+1].from]
	}
	return posts[p.tasks[n].from:]
}

// lack takes all of the person's posts too, as a file or an edit that keeps failing lets text go first.
func (t *stormTask) lack(own, all []standin.Post) string {
	cards := postsOfKind(all, "card", t.tag)
	switch {
	case !t.ended:
		return "answer"
	case !t.confirmed:
		return "reply to the command"
	case len(cards) > 0 && !slices.ContainsFunc(cards, func(card standin.Post) bool { return len(card.Buttons) == 0 }):
		return "finished card"
	case len(postsOfKind(own, "reason", ""))+len(postsOfKind(own, "apology", ""))+len(postsOfKind(all, "file", t.result()+"\n"+t.content)) == 0:
		return "file"
	}
	return ""
}
