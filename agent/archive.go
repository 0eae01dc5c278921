package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"deckhand/sandbox"
	"deckhand/store"
)

// Each conversation's folder keeps a transcript and the code, for a later one to find. A task
// that used no sandbox starts none for this: its conversation is written when one is next used.

// archiveDir is hidden, since an upload may well be called transcript.md.
const archiveDir = ".history"

// catchUp writes the conversations that are behind.
func (r *run) catchUp(ctx context.Context, box *sandbox.Box) {
	behind, err := store.Read(r.Store, func(tx *store.Tx) ([]*store.Conversation, error) { return tx.Unarchived(r.Conversation.Seat) })
	var written []*store.Conversation
	for _, c := range behind {
		if c.ID == r.Conversation.ID { // which is written when its task ends
			continue
		}
		events, unread := store.Read(r.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().Events(c) })
		if unread == nil && r.archive(ctx, box, c, events) {
			written = append(written, c)
		}
	}
	if len(written) > 0 {
		err = r.Store.Update(func(tx *store.Tx) (err error) {
			for _, c := range written {
				err = errors.Join(err, tx.SetArchived(c, true))
			}
			return err
		})
	}
	if err != nil {
		slog.WarnContext(ctx, "cannot keep track of transcripts", "error", err)
	}
}

// archiveOwn writes the running conversation, if its sandbox is at hand.
func (r *run) archiveOwn(ctx context.Context, end *store.End) {
	if box := r.desk.latest; r.isLead() && r.desk.lease != nil && box != nil && box.Err() == nil {
		end.Archived = r.archive(ctx, box, r.Conversation, append(slices.Clip(r.journal.Events()), store.Event{End: end}))
	}
}

// archive reports whether it succeeded. A failure, as on a full disk, must not cost a task.
func (r *run) archive(ctx context.Context, box *sandbox.Box, c *store.Conversation, events []store.Event) bool {
	roster := &Roster{Store: r.Store, Conversation: c}
	jobs, jobsErr := roster.Jobs(events, JobIDs(events)...)
	delegates, logsErr := roster.DelegateLogs(jobs)
	err := errors.Join(jobsErr, logsErr)
	location, _ := r.account().Location()
	for name, text := range map[string]string{"transcript.md": retell(events, location), "code.py": codeOf(events, delegates, location)} {
		if text != "" && err == nil {
			err = box.Write(ctx, path.Join(Folder(c), archiveDir, name), strings.NewReader(text))
		}
	}
	if err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "cannot write a transcript", "error", err)
	}
	return err == nil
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
func codeOf(events []store.Event, delegates map[string][]store.Event, location *time.Location) string {
	type piece struct {
		at   time.Time
		text string
	}
	var pieces, headings []piece
	for _, log := range append(slices.Collect(maps.Values(delegates)), events) {
		for i, event := range log {
			if event.Reply == nil {
				continue
			}
			for _, call := range event.Reply.Calls {
				outcome := outcomeOf(call.ID, log[i+1:])
				if code := codeIn(call); code != "" && outcome != nil && outcome.Result != nil && outcome.Result.Status == store.StatusOK {
					pieces = append(pieces, piece{event.At, "# %%\n" + code})
				}
			}
		}
	}
	if len(pieces) == 0 {
		return ""
	}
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
	return code.String()
}

func codeIn(call store.Call) string {
	var a struct{ Code, Command string }
	_ = json.Unmarshal([]byte(call.Arguments), &a) // a call that succeeded had arguments that fit
	switch call.Name {
	case "python":
		return a.Code
	case "shell":
		return "# $ " + strings.ReplaceAll(a.Command, "\n", "\n#   ")
	}
	return ""
}
