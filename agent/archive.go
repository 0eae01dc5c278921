package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/agent/workspace"
	"deckhand/store"
)

// Each conversation's folder keeps a transcript and the code, for a later one to find. A task
// that used no sandbox starts none for this: its conversation is written when one is next used.

// ArchiveDir is hidden, since an upload may well be called transcript.md.
const ArchiveDir = ".history"

// ArchivePath is where a conversation's transcript.md or code.py is. One that has inherited its folder leaves the earlier ones as they are.
func ArchivePath(c *store.Conversation, name string) string {
	if c.Inherits {
		name = fmt.Sprintf("%s-%.5s-%s", c.Started.Format(time.DateOnly), c.ID, name)
	}
	return path.Join(workspace.Folder(c), ArchiveDir, name)
}

// archiver writes those, with the lead's means.
type archiver struct{ *ToolEnv }

// catchUp writes the conversations that are behind.
func (a archiver) catchUp(ctx context.Context, box workspace.Box) {
	behind, err := store.Read(a.Store, func(tx *store.Tx) ([]*store.Conversation, error) { return tx.Unarchived(a.Seat()) })
	for _, c := range behind {
		if c.ID == a.Conversation.ID { // which is written when its task ends
			continue
		}
		log, unread := a.read(c, math.MaxUint64)
		if unread == nil && a.update(ctx, box, &jobs.Reader{Store: a.Store, Conversation: c}, log) {
			err = errors.Join(err, a.Store.Update(func(tx *store.Tx) error {
				held := uint64(len(log))
				if open, _ := tx.Tasks().Get(c.ID); open != nil || tx.Logs().Length(c) != held {
					held = 0 // a transcript that ends within a task cannot be added to
				}
				return tx.SetArchived(c, held)
			}))
		}
	}
	if err != nil {
		slog.WarnContext(ctx, "cannot keep track of transcripts", "error", err)
	}
}

// writeOwn writes the running conversation, if its sandbox is at hand.
func (a archiver) writeOwn(ctx context.Context, end *store.End) {
	if box := a.Sandbox.Held(); box != nil {
		end.Archived = a.update(ctx, box, a.Jobs, a.Events(), store.Event{End: end})
	}
}

func (a archiver) read(c *store.Conversation, first uint64) ([]store.Event, error) {
	return store.Read(a.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().From(c, first) })
}

// update writes a short conversation's files afresh, and adds to those of a long one. The coming events are not logged
// yet. It reports whether it succeeded: a failure, as on a full disk, must not cost a task.
func (a archiver) update(ctx context.Context, box workspace.Box, reader *jobs.Reader, log []store.Event, coming ...store.Event) bool {
	var held uint64
	if store.Outlined(log) > 0 {
		held, _ = store.Read(a.Store, func(tx *store.Tx) (uint64, error) { return tx.Archived(reader.Conversation), nil })
	}
	err := fs.ErrNotExist
	if held > 0 && held <= uint64(len(log)) {
		err = a.write(ctx, box.Append, reader, log, int(held), coming)
	}
	if err != nil {
		err = a.write(ctx, box.Write, reader, log, 0, coming)
	}
	if err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "cannot write a transcript", "error", err)
	}
	return err == nil
}

// write puts a log, from an index on, in the two files.
func (a archiver) write(ctx context.Context, put func(context.Context, string, io.Reader) error, reader *jobs.Reader, log []store.Event, from int, coming []store.Event) (err error) {
	if from < store.Outlined(log) {
		if log, err = a.read(reader.Conversation, uint64(from)+1); err != nil {
			return err
		}
	}
	_, delegates, err := reader.Delegated(log, from)
	location, events := a.zone(), history.WithoutRewound(log[min(from, len(log)):])
	if transcript := retell(events, location) + retell(coming, location); err == nil && transcript != "" {
		err = put(ctx, ArchivePath(reader.Conversation, "transcript.md"), strings.NewReader(transcript))
	}
	if code, hasCode := codeOf(a.loop.agent.Views(), events, delegates, location); err == nil && hasCode {
		err = put(ctx, ArchivePath(reader.Conversation, "code.py"), strings.NewReader(code))
	}
	return err
}

const archiveTime = "2006-01-02 15:04"

func retell(events []store.Event, location *time.Location) string {
	var text strings.Builder
	say := func(heading, words string, files []store.File) {
		fmt.Fprintf(&text, "## %s\n\n%s\n", heading, words)
		for _, file := range files {
			fmt.Fprintf(&text, "- File: %s\n", file.Name)
		}
		text.WriteString("\n")
	}
	for _, event := range events {
		switch {
		case event.Message != nil:
			say("The person, "+event.At.In(location).Format(archiveTime), event.Message.Text, event.Message.Uploads)
		case event.Result != nil && event.Result.Question != nil:
			say("Deckhand asked", event.Result.Question.Text, nil)
		case event.Notice != nil && event.Notice.Post != "":
			say("Deckhand", event.Notice.Post, nil)
		case event.End != nil:
			say("Deckhand, "+string(event.End.Outcome), event.End.Text, event.End.Files)
		}
	}
	return text.String()
}

// codeOf gives the cells and commands that succeeded, the delegates' among them, under the requests that they served.
func codeOf(views *Views, events []store.Event, delegates map[string][]store.Event, location *time.Location) (_ string, hasCode bool) {
	type piece struct {
		at   time.Time
		text string
	}
	var pieces, headings []piece
	for _, log := range append(slices.Collect(maps.Values(delegates)), events) {
		for _, call := range history.ToolCalls(log) {
			if call.Status() != store.StatusOK {
				continue
			}
			if source := views.Cell(call.Call, Step{Result: call.Result()}).Source; source.Language == "python" && source.Text != "" {
				pieces = append(pieces, piece{call.Made.At, "# %%\n" + source.Text})
			} else if source.Text != "" {
				pieces = append(pieces, piece{call.Made.At, "# %%\n# $ " + strings.ReplaceAll(source.Text, "\n", "\n#   ")})
			}
		}
	}
	hasCode = len(pieces) > 0
	for _, event := range events {
		if event.Message != nil {
			headings = append(headings, piece{event.At, fmt.Sprintf("# %s, the person: %.200q", event.At.In(location).Format(archiveTime), event.Message.Text)})
		}
	}
	pieces = append(headings, pieces...)
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.at.Compare(b.at) })
	var code strings.Builder
	for _, piece := range pieces {
		code.WriteString(piece.text + "\n\n")
	}
	return code.String(), hasCode
}
