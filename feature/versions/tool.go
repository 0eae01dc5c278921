package versions

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/internal/say"
	"deckhand/store"
)

// Tool is the name of the tool.
const Tool = "versions"

type arguments struct {
	Action string `json:"action" jsonschema:"undo, list, restore or send"`
	Before string `json:"before,omitempty"`
	Path   string `json:"path,omitempty"`
}

// tool lets the model list, send and restore versions.
type tool struct {
	archive *Archive
	keeper  *Keeper
}

func newTool(archive *Archive, keeper *Keeper) agent.Tool {
	return agent.NewTool(agent.Spec[arguments]{
		Name: Tool, Description: "Earlier versions of your files.", Run: tool{archive, keeper}.run, OwnLine: true,
		Line: func(a arguments) say.Text {
			if a.Action == "undo" || a.Action == "restore" {
				return stepRestore.With()
			}
			return stepLook.With()
		},
	})
}

// The progress card.
var (
	stepRestore = say.New("Putting files back as they were", "把文件恢复到之前的版本")
	stepLook    = say.New("Looking at earlier versions", "查看之前的版本")
)

func (v tool) run(ctx context.Context, env *agent.ToolEnv, a arguments) (store.Result, error) {
	env.Sandbox.Release()
	t, views, err := v.keeper.settledTimeline(ctx, env.Conversation)
	if err == nil {
		err = v.archive.colleagues.pass(views, env.Conversation)
	}
	if err != nil {
		return store.Result{}, err
	}
	var name string
	if a.Path != "" {
		name = strings.TrimPrefix(env.Sandbox.Path(a.Path), env.Sandbox.Folder()+"/")
		isKnown := func(name string) bool { return slices.ContainsFunc(t, func(e entry) bool { return e.changes(name) }) }
		if inOutputs := path.Join("outputs", name); !isKnown(name) && isKnown(inOutputs) { // the chat shows a result by its name alone
			name = inOutputs
		}
	}
	switch a.Action {
	case "list":
		return store.Result{Text: t.list(env, name)}, nil
	case "undo":
		if name != "" || a.Before != "" {
			return store.Result{}, errors.New("undo takes back all of the last task; use restore for one file, or for an earlier version")
		}
		task := t.only(func(e entry) bool { return e.in.ID != env.Conversation.ID || e.Task != env.TaskStart() }).lastTask()
		if len(task) == 0 || task.isUnknown() {
			return store.Result{}, errors.New("no version is kept from before the last change; tell the person")
		}
		if question, asks := askFirst(env, task, undoTheirs); asks {
			return question, nil
		}
		result, err := v.restore(ctx, env, views, t.without(task), step{Undoes: task.ids(), Left: task.unseen()})
		result.Text = history.Lines(fmt.Sprintf("Undoing the file changes made for the request %q.", history.WithoutImpostors(task[0].Asked)), result.Text)
		return result, err
	case "restore", "send":
		wanted, since, err := t.asOf(a.Before, name)
		if err != nil {
			return store.Result{}, err
		} else if a.Action == "send" {
			return v.send(env, name, wanted[name])
		}
		if question, asks := askFirst(env, since, restoreOver); asks {
			return question, nil
		} else if name != "" {
			return v.restore(ctx, env, views, wanted, step{})
		}
		return v.restore(ctx, env, views, wanted, step{Left: since.unseen()})
	}
	return store.Result{}, errors.New("the action must be undo, list, restore or send")
}

// askFirst returns the question to put before steps are taken back, if a colleague's is among them. A yes is for the latest of those, and no later one.
func askFirst(env *agent.ToolEnv, steps timeline, phrase say.Phrase) (question store.Result, asks bool) {
	theirs := steps.only(func(e entry) bool { return e.stands() && e.in.Person != env.Seat().Person })
	if len(theirs) == 0 {
		return question, false
	}
	latest := theirs[len(theirs)-1]
	if env.Approved != nil && env.Approved.Question.Approval.Target == latest.ID {
		return question, false
	}
	prompt, _ := store.Read(env.Store, func(tx *store.Tx) (say.Text, error) { return latest.question(tx, phrase), nil })
	return env.RequestApproval(agent.ApprovalRequest{
		Action: undoCommand, Target: latest.ID, Prompt: prompt.In(env.Language()), Yes: undoButton, No: leaveButton, Advice: "Nothing was changed.",
	}), true
}

func (s step) changes(name string) bool {
	return slices.ContainsFunc(s.Changes, func(c change) bool { return c.Name == name })
}

// list is of the latest steps, or of those that changed one file.
func (t timeline) list(env *agent.ToolEnv, name string) string {
	const most = 30
	if t = t.only(func(e entry) bool { return name == "" && len(e.Changes) > 0 || e.changes(name) }); len(t) == 0 {
		return "No earlier version is kept."
	}
	location, _ := env.Account().Location()
	lines := []string{"Changes, the latest first. Give an id as before, to restore or send things as they were just before that change; path picks one file."}
	for _, e := range slices.Backward(t[max(0, len(t)-most):]) {
		cause := fmt.Sprintf("for the request %q", history.WithoutImpostors(e.Asked))
		if len(e.Undoes) > 0 {
			cause = "by undo or retry"
		} else if e.Task == 0 {
			cause = "between tasks"
		} else if e.Asked == "" {
			cause = "by a scheduled task, or for an upload"
		}
		if e.in.Person != env.Seat().Person {
			cause += " (a colleague's)"
		}
		if e.isUndone {
			cause += ", since undone"
		}
		written, removed := e.split()
		lines = append(lines, fmt.Sprintf("%s, %s, %s: %s", e.ID, e.At.In(location).Format("2 Jan 15:04"), cause, quoted(append(written, removed...))))
	}
	return strings.Join(lines, "\n")
}

// asOf returns one file, or all that have changed, as before a step, and the steps that have changed them since. With no step, it is before the file's last change.
func (t timeline) asOf(id, name string) (_ map[string]held, since timeline, _ error) {
	from := slices.IndexFunc(t, func(e entry) bool { return e.ID == id })
	if id == "" {
		for i, e := range t {
			if e.changes(name) {
				from = i
			}
		}
	}
	if from < 0 {
		return nil, nil, errors.New("no such version is kept; list shows those that are")
	}
	wanted := t[from:].before()
	switch was, hasChanged := wanted[name]; {
	case t[from:].isUnknown():
		return nil, nil, errors.New("a later change was not kept, so that version cannot be made whole; tell the person")
	case name == "":
		return wanted, t[from:], nil
	case !hasChanged:
		return nil, nil, fmt.Errorf("%s has not changed since then", name)
	case !was.Exists:
		return nil, nil, fmt.Errorf("%s did not exist before that change; list shows the versions that there are", name)
	default:
		return map[string]held{name: was}, t[from:].only(func(e entry) bool { return e.changes(name) }), nil
	}
}

func (v tool) restore(ctx context.Context, env *agent.ToolEnv, views []view, wanted map[string]held, s step) (result store.Result, err error) {
	c, events := env.Conversation, env.LeadEvents()
	s.Task, s.Asked = env.TaskStart(), asked(events, env.TaskStart())
	err = env.Sandbox.UseFiles(ctx, func(box workspace.Box) error {
		defer env.Sandbox.ClearPython()
		return v.keeper.turns.take(ctx, c.ID, func() error {
			return v.archive.inFolder(c, box, events, 0, func(f *folder) error {
				done, err := f.goBack(ctx, views, taskIfBegun(env), wanted, s)
				if result.Text = done.forModel(); len(done.Left) > 0 { // whatever the model makes of it
					result.Post = strings.Join(step{Left: done.Left}.forPerson(env.Language()), "\n")
				}
				result.Advice = "A file that the person has had before is sent again only if your answer links to it."
				return err
			})
		})
	})
	return result, err
}

// send changes nothing in the folder, but for a copy that code can compare with the latest.
func (v tool) send(env *agent.ToolEnv, name string, was held) (store.Result, error) {
	switch {
	case name == "":
		return store.Result{}, errors.New("give the path of the file to send")
	case was.isUnkept():
		return store.Result{}, errors.New("that version was not kept, as it was too large or held a token; tell the person")
	case was.Size == 0:
		return store.Result{}, errors.New("that version is empty")
	case was.Size > env.Files.MaxSend:
		return store.Result{}, errors.New("that version is too large for this chat; restore it, and then split it")
	}
	content, err := os.Open(v.archive.pathOf(was))
	if err != nil {
		return store.Result{}, errors.New("that version is no longer kept")
	}
	defer func() { _ = content.Close() }()
	extension := path.Ext(name)
	sent, err := env.Files.Keep(strings.TrimSuffix(path.Base(name), extension)+"-earlier"+extension, content, was.Size)
	if err != nil {
		return store.Result{}, err
	}
	copied := sent
	copied.Name, copied.Replaces = ".results/"+sent.Name, true
	return store.Result{
		Text: fmt.Sprintf("Sent it as %s. The folder still has the latest, and this one is at %s.", sent.Name, copied.Name), Sent: []store.File{sent}, Saved: []store.File{copied},
	}, nil
}
