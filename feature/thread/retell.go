package thread

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/agent/workspace"
	"deckhand/feature/versions"
	"deckhand/internal/say"
	"deckhand/store"
)

// maxOutput is how many tokens of what a step printed are retold.
const maxOutput = 400

// contribution is a stretch of one conversation's log, which ends between tasks.
type contribution struct {
	store.Conversation
	author string
	// log has all that comes before too, and events the stretch without what was rewound or never posted.
	log, events []store.Event
	// isOpen is set if the reader may have more than was visible in the chat.
	isOpen bool
	// undone has the first event of each task whose changes have been taken back, perhaps by the reader, who was told of that first.
	undone []uint64
}

// ended returns the Seq of the last event that is not an open task's.
func ended(tx *store.Tx, c *store.Conversation) uint64 {
	if open, _ := tx.Tasks().Get(c.ID); open != nil {
		return open.First - 1
	}
	return tx.Logs().Length(c)
}

// contributionOf returns what follows an event. It is empty for a log that is damaged.
func contributionOf(tx *store.Tx, c store.Conversation, after uint64) contribution {
	part := contribution{Conversation: c, author: nameOf(tx, c.Person)}
	if log, err := tx.Logs().From(&c, after+1); err == nil {
		part.log = log[:ended(tx, &c)]
		part.events = history.InView(part.log)[min(after, uint64(len(part.log))):]
	}
	return part
}

func nameOf(tx *store.Tx, person store.Person) string {
	account, _ := tx.Accounts().Get(person)
	return fmt.Sprintf("%.80s", cmp.Or(account.Name, string(person)))
}

// hasWork reports whether there is more to it than talk.
func (c contribution) hasWork() bool {
	return history.MayHaveChangedFiles(c.events) || history.Notices(c.events, versions.TakenBack) > 0 ||
		slices.ContainsFunc(c.events, func(e store.Event) bool { return e.Result != nil && len(e.Result.Saved)+len(e.Result.Sources) > 0 })
}

// postedIn returns the files that the chat has seen.
func postedIn(events []store.Event) (files []store.File) {
	for _, event := range events {
		switch {
		case event.Message != nil:
			files = append(files, event.Message.Uploads...)
		case event.Result != nil:
			files = append(files, event.Result.Sent...)
		case event.End != nil:
			files = append(files, event.End.Files...)
		}
	}
	return files
}

// entry is one thing that was said or done.
type entry struct {
	at   time.Time
	text string
}

func withFiles(text string, files []store.File) string {
	for _, file := range files {
		text += fmt.Sprintf(" [file %q]", file.Name)
	}
	return text
}

// visibleIn retells what the chat shows of a task. A request that was deleted is gone from there, and one that was stopped may be.
func visibleIn(task []store.Event, author string) (entries []entry) {
	isDeleted := func(id string) bool {
		return task[len(task)-1].End.Outcome == store.Stopped ||
			slices.ContainsFunc(task, func(e store.Event) bool {
				return e.Message != nil && e.Message.ID == id && e.Message.Amends == store.Deleted
			})
	}
	for _, event := range task {
		var text string
		switch {
		case history.IsOwnWords(event) && !isDeleted(event.Message.ID):
			text = withFiles(author+": "+event.Message.Text, event.Message.Uploads)
		case event.Notice != nil && event.Notice.Post != "":
			text = "Deckhand: " + event.Notice.Post
		case event.End != nil && event.End.Outcome != store.Answered:
			text = withFiles(fmt.Sprintf("Deckhand did not finish (%s). %s", event.End.Outcome, event.End.Text), event.End.Files)
		case event.End != nil && (event.End.Text != "" || len(event.End.Files) > 0):
			text = withFiles("Deckhand: "+event.End.Text, event.End.Files)
		default:
			continue
		}
		entries = append(entries, entry{event.At, text})
	}
	return entries
}

// stepsOf retells the code and queries that ran, a coder's among them, and what was taken back.
// Other tools' results stay out: they may hold what the author keeps for themselves, such as a remembered fact.
func (p *Plugin) stepsOf(c contribution) (entries []entry) {
	reader := &jobs.Reader{Store: p.agent.Store, Conversation: &c.Conversation}
	ordered, _ := reader.Jobs(c.log, jobs.IDs(c.events)...) // what cannot be read is left out
	delegates, _ := reader.DelegateLogs(ordered)
	calls, views := history.ToolCalls(c.events), p.agent.Views()
	for _, log := range delegates {
		calls = append(calls, history.ToolCalls(log)...)
	}
	isWork := func(e *store.Event) bool { return e.Result != nil && (e.Result.Box != "" || len(e.Result.Sources) > 0) }
	for _, call := range calls {
		result := call.Result()
		if !slices.ContainsFunc(call.Updates, isWork) || result == nil || result.Status != store.StatusOK && result.Status != store.StatusFailed {
			continue
		}
		text := "Step: " + views.Line(call.Call, say.English)
		if result.Status == store.StatusFailed { // of which a part may have taken effect
			text += " (failed)"
		}
		if input := views.Block(call.Call, agent.Step{Result: result}).Input; input.Text != "" {
			text += fmt.Sprintf("\n```%s\n%s\n```", input.Language, input.Text)
		}
		if cell := views.Cell(call.Call, agent.Step{Result: result}); cell.ShowsOutput || cell.Source.Text != "" || result.Status == store.StatusFailed || call.Name == versions.Tool {
			text = history.Lines(text, history.Clip(history.Unquoted(result.Text), maxOutput))
		}
		entries = append(entries, entry{call.Outcome().At, text})
	}
	for _, event := range c.events {
		if event.Notice != nil && event.Notice.Kind == versions.TakenBack {
			entries = append(entries, entry{event.At, "In " + c.author + "'s conversation: " + event.Notice.Text})
		}
	}
	return entries
}

// retell gives contributions as one story, quoted as data, with the paths of their folders changed to another.
// If that is too long for the model, the whole is also a file for the reader's folder.
func (p *Plugin) retell(ctx context.Context, env *agent.ToolEnv, parts []contribution, folder string) (text string, saved []store.File, _ error) {
	var entries []entry
	for _, c := range parts {
		from := len(entries)
		for _, task := range history.Tasks(c.events) {
			entries = append(entries, visibleIn(task, c.author)...)
			if last := task[len(task)-1]; slices.ContainsFunc(c.undone, func(first uint64) bool { return task[0].Seq <= first && first <= last.Seq }) {
				entries = append(entries, entry{last.At, "(That request's changes have since been undone, and its results no longer hold.)"})
			}
		}
		if c.isOpen {
			entries = append(entries, p.stepsOf(c)...)
		}
		for i := from; i < len(entries); i++ {
			entries[i].text = strings.ReplaceAll(entries[i].text, workspace.Folder(&c.Conversation), folder)
		}
	}
	if len(entries) == 0 {
		return "", nil, nil
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.at.Compare(b.at) })
	var texts []string
	for _, e := range entries {
		texts = append(texts, e.text)
	}
	whole := strings.Join(texts, "\n\n")
	fits := min(env.Fit(ctx)(whole), agent.MaxResult*3/4)
	if fits >= len(whole) {
		return history.Untrusted(whole), nil, nil
	}
	file, err := env.Files.KeepWhole(fmt.Sprintf("colleagues-%d.md", len(env.Events())+1), whole)
	abridged := history.Abridge(texts, history.TokensIn(whole[:fits]))
	return history.Lines(history.Untrusted(abridged), "That is abridged. The whole is in "+file.Name+"."), []store.File{file}, err
}
