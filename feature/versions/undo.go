package versions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/bot/command"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

// Before a colleague's change is undone, the person gets two buttons. One has the id of that change as its argument, and the other leaveIt.
const undoCommand, leaveIt = "undo", "no"

// TakenBack is the kind of notice that undo and retry leave between two tasks.
const TakenBack store.NoticeKind = "taken_back"

const undoneNotice = "The person used undo to take back the file changes made for the request %.100q, so results from that request no longer hold. "

// commandTimeout covers a wait for a free sandbox, during which the seat's messages wait too.
const commandTimeout = 10 * time.Minute

// commands are undo and retry.
type commands struct {
	store   *store.Store
	archive *Archive
	keeper  *Keeper
}

func (cmd commands) undo(life context.Context, r command.Request) (command.Change, error) {
	ctx, cancel := context.WithTimeout(life, commandTimeout)
	defer cancel()
	if r.Arguments == leaveIt {
		return command.Answer(leftAlone.In(r.Language)), nil
	}
	c, err := cmd.conversationFor(r)
	if c == nil {
		return command.Answer(nothingToUndo.In(r.Language)), err
	}
	t, views, err := cmd.keeper.settledTimeline(ctx, c)
	if err != nil {
		return nil, err
	}
	done, isDone := t.madeBy(r)
	task := t.lastTask()
	if isDone {
		task = t.only(func(e entry) bool { return slices.Contains(done.Undoes, e.ID) })
	}
	switch {
	case isDone:
	case len(task) == 0:
		return command.Answer(nothingToUndo.In(r.Language)), nil
	case task.isUnknown():
		return command.Answer(noVersion.In(r.Language)), nil
	case r.Confirmed && r.Arguments != task[0].ID:
		return command.Answer(changedSince.In(r.Language)), nil
	case !r.Confirmed && task[0].in.Person != r.Person:
		return askToUndo(task[0]), nil
	default:
		if done, err = cmd.takeBack(ctx, c, t, views, task, r); err != nil {
			return nil, err
		}
	}
	var request string
	if len(task) > 0 {
		request = task[0].Asked
	}
	return func(tx *store.Tx, r command.Request) (string, error) {
		notice := &store.Notice{Kind: TakenBack, Text: fmt.Sprintf(undoneNotice, history.WithoutImpostors(request)) + done.forModel(), ClearsPython: true}
		_, err := tx.Logs().Append(c, store.Event{Notice: notice})
		return done.answer(request, r.Language), err
	}, nil
}

func (s step) answer(request string, language say.Language) string {
	opening := undone
	if len(s.Left) > 0 {
		opening = partlyUndone
	}
	lines := append([]string{opening.In(language, named(request))}, s.forPerson(language)...)
	if len(s.Changes) > 0 {
		lines = append(lines, canRedo.In(language))
	}
	return strings.Join(lines, "\n")
}

func named(request string) say.Text {
	if request == "" {
		return lastRequest.With()
	}
	return inQuotes.With(markup.Escape(request))
}

// question fills a phrase in with whose change it is, and their request.
func (e entry) question(tx *store.Tx, phrase say.Phrase) say.Text {
	account, _ := tx.Accounts().Get(e.in.Person)
	return phrase.With(markup.Escape(cmp.Or(account.Name, string(e.in.Person))), named(e.Asked))
}

func askToUndo(theirs entry) command.Change {
	return func(tx *store.Tx, r command.Request) (string, error) {
		return "", r.Offer(tx, theirs.question(tx, undoTheirs).In(r.Language), time.Hour,
			command.Choice{Label: undoButton.In(r.Language), Command: undoCommand, Arguments: theirs.ID},
			command.Choice{Label: leaveButton.In(r.Language), Command: undoCommand, Arguments: leaveIt})
	}
}

// conversationFor returns the seat's current one, or nil. Someone whose first word in a colleague's work is undo joins it by that.
func (cmd commands) conversationFor(r command.Request) (c *store.Conversation, err error) {
	sharing := cmd.archive.colleagues.sharing
	err = cmd.store.Update(func(tx *store.Tx) (err error) {
		if c, err = tx.Conversations().Current(r.Seat); err != nil || sharing == nil {
			return err
		}
		if work := sharing.WorkFor(tx, r.Inbound); work != "" && (c == nil || c.Work != work) {
			c, err = tx.Conversations().Enter(r.Seat, work, "chat")
		}
		return err
	})
	return c, err
}

// madeBy returns the step that a command has made already, if a crash came before its answer.
func (t timeline) madeBy(r command.Request) (step, bool) {
	if i := slices.IndexFunc(t, func(e entry) bool { return e.Command == r.Seq }); i >= 0 {
		return t[i].step, true
	}
	return step{}, false
}

// takeBack undoes a task's steps for a command.
func (cmd commands) takeBack(ctx context.Context, c *store.Conversation, t timeline, views []view, task timeline, r command.Request) (done step, err error) {
	events, err := cmd.archive.logOf(c)
	if err != nil {
		return done, err
	}
	err = cmd.keeper.withSandbox(ctx, c, func(box workspace.Box) error {
		return cmd.archive.inFolder(c, box, events, 0, func(f *folder) (err error) {
			done, err = f.goBack(ctx, views, 0, t.without(task), step{Undoes: task.ids(), Left: task.unseen(), Command: r.Seq})
			return err
		})
	})
	return done, err
}

// What help says of the commands, and the buttons, are plain text. The rest is Markdown.
var (
	doesUndo      = say.New("puts the files back as they were before the last change", "把文件恢复到上一次改动之前")
	undoButton    = say.New("Undo it", "撤销")
	leaveButton   = say.New("Leave it", "保留")
	nothingToUndo = say.New("I have no change to files here that I could take back.", "这里没有可以撤销的文件改动。")
	noVersion     = say.New(
		"I have left all the files as they are, because I couldn't keep a version of them for that request. That happens with over 5,000 files directly in outputs/. Have me move those into a subfolder, and later changes to the rest can be undone.",
		"所有文件都保持原样，因为那次请求的文件版本没能留存。outputs/ 下直接存放的文件超过 5,000 个时就会这样。让我把它们移到子文件夹里，之后对其余文件的改动就可以撤销了。")
	undoTheirs   = say.New("The last change here was made for %s: %s. Undo it for everyone?", "这里的上一次改动是为 %s 做的：%s。要为所有人撤销吗？")
	restoreOver  = say.New("Going back would also take back a change that was made for %s: %s. Undo it for everyone?", "恢复到那个版本，也会撤回为 %s 做的改动：%s。要为所有人撤销吗？")
	leftAlone    = say.New("Nothing was undone.", "没有撤销任何改动。")
	changedSince = say.New("The files have changed since I asked, so nothing was undone. Send **undo** again.", "在我询问之后文件又有了改动，所以没有撤销。请再发一次 **undo**。")
	undone       = say.New("I have undone the file changes for %s.", "已撤销%s的文件改动。")
	partlyUndone = say.New("I couldn't undo all the file changes for %s.", "%s的文件改动没能全部撤销。")
	inQuotes     = say.New("“%s”", "“%s”")
	lastRequest  = say.New("the last request", "上一次请求")
	canRedo      = say.New("What I replaced is kept, so you can ask for it back.", "被替换的内容仍有留存，需要时可以让我恢复。")
)
