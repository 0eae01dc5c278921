package agent

import (
	"path"
	"slices"
	"strings"

	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// Desk is what a tool works at: the conversation's folder in the person's sandbox.
type Desk struct {
	run   *run
	lease *sandbox.Lease
	// turn is a worker's place among the throwaway sandboxes.
	turn *ticket
	// used is the box that served the current call, if one did.
	used *sandbox.Box
	// latest is the one that served any call last.
	latest *sandbox.Box
	// uncopied holds the uploads that the current call had to do without, and why says why.
	uncopied []store.File
	why      []string
	// approved is set while a call runs for which the person has given leave.
	approved *store.Result
	// closers run when the desk is left.
	closers []func(finished bool)
}

// Folder is the absolute path of a conversation's folder in its sandbox.
func Folder(c *store.Conversation) string { return path.Join(sandbox.Workspace, c.Folder) }

// Folder is where commands start, and what paths are relative to.
func (d *Desk) Folder() string { return Folder(d.run.Conversation) }

// Path makes a path from the model absolute.
func (d *Desk) Path(name string) string {
	name = strings.TrimPrefix(name, "sandbox:")
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return path.Join(sandbox.Workspace, rest)
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(d.Folder(), name)
}

// Name is different for each agent's log, and the same each time that agent resumes.
func (d *Desk) Name() string { return path.Join(d.run.Conversation.ID, d.run.log) }

// Seat is the person for whom the agent works, and where they asked.
func (d *Desk) Seat() store.Seat { return d.run.Conversation.Seat }

// Events returns the agent's own log, which ends with the reply whose call is running, or with that reply's earlier results.
func (d *Desk) Events() []store.Event { return d.run.journal.Events() }

// Sees reports whether it is worth showing the agent's model a picture.
func (d *Desk) Sees() bool {
	model, knows := d.run.Model.(interface{ Blind() bool })
	return !knows || !model.Blind()
}

// OnLeave has work done when the agent stops running, while it still holds its
// sandbox. Unless it has finished, it waits for an answer or a restart and will be back.
func (d *Desk) OnLeave(work func(finished bool)) { d.closers = append(d.closers, work) }

// Waiting reports whether a question is open already.
func (d *Desk) Waiting() bool { return Pending(d.run.journal.Events()) != nil }

// Sent reports whether this task has sent the person that file already.
func (d *Desk) Sent(file store.File) bool {
	events, _ := d.run.withDelegates(d.run.events()) // at worst the file goes twice
	return slices.ContainsFunc(handedOver(events), sameContent(file))
}

// MaxFile is the size of the largest file that can be sent to the person.
func (d *Desk) MaxFile() int64 {
	if d.run.isWorker {
		return maxWorkerFile
	}
	return d.run.MaxFile
}

// clear readies the desk for the next call.
func (d *Desk) clear() { d.used, d.uncopied, d.why = nil, nil, nil }

// Conversation is the one that the agent works in.
func (d *Desk) Conversation() *store.Conversation { return d.run.Conversation }

// Store is for a feature's own records.
func (d *Desk) Store() *store.Store { return d.run.Store }

// Account is what is known of the person for whom the agent works.
func (d *Desk) Account() store.Account { return d.run.account() }

// Language is that of the fixed text which the person reads.
func (d *Desk) Language() say.Language { return d.Account().Language }
