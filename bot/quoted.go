package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"deckhand/internal/say"
	"deckhand/store"
)

// Of what a message follows or refers to, the model gets the latest text and files up to these bounds.
const maxQuotedBytes, maxRemarkRunes, maxQuotedFiles = 16_000, 4_000, 10

// earlier returns what was said in a shared thread before a message, and is not in the conversation yet.
func (j *journal) earlier(ctx context.Context, in store.Inbound) (remarks []store.Remark, err error) {
	historian, ok := j.platform.(Historian)
	if !ok || in.Thread.Private || in.ID == "" {
		return nil, nil
	}
	var after string
	for _, event := range j.events {
		if event.Message != nil {
			after = cmp.Or(event.Message.ID, after)
		}
	}
	if after != "" && j.bot.holds(func(tx *store.Tx) bool {
		speaker, _ := tx.Speaker(in.Thread)
		return speaker == in.Person
	}) {
		return nil, nil
	}
	for try := 1; ; try++ {
		e := errand{bot: j.bot, to: in.Thread, rank: rankCard, life: ctx}
		err = e.do(CallRead, func() (err error) {
			remarks, err = historian.Earlier(ctx, in.Thread, after, in.ID)
			return err
		})
		if wait, retry := retryIn(err, try); !retry || try == downloadTries || !sleep(ctx, wait, nil) {
			break
		}
	}
	return slices.DeleteFunc(remarks, j.knows), err
}

// knows reports whether a remark is a file that this conversation sent.
func (j *journal) knows(remark store.Remark) bool {
	return remark.Own && len(remark.Files) > 0 && slices.ContainsFunc(j.events, func(e store.Event) bool {
		var sent []store.File
		if e.End != nil {
			sent = e.End.Files
		} else if e.Result != nil {
			sent = e.Result.Sent
		}
		return slices.ContainsFunc(sent, func(file store.File) bool {
			return file.Name == remark.Files[0].Name && file.Size == remark.Files[0].Size
		})
	})
}

// quote gathers what a message follows or refers to, and returns the files that come with that.
func (j *journal) quote(ctx context.Context, in store.Inbound, into *contents) (files []store.Attachment) {
	remarks, err := j.earlier(ctx, in)
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot read a thread", "platform", in.Thread.Platform, "chat", in.Thread.Chat, "error", err)
		var why string
		if _, refused := errors.AsType[*Refusal](err); refused {
			why = reasonIn(j.task.Language, err)
		}
		into.replies = append(into.replies, say.ThreadUnread.With(why))
	}
	var lines []string
	room := maxQuotedBytes
	for _, remark := range slices.Backward(slices.Concat(remarks, in.Quoted)) {
		if remark.Person != "" && remark.Person != in.Person {
			into.crowded = true
		}
		if remark.Own {
			remark.Author = "Deckhand"
		}
		line := fmt.Sprintf("%s: %.*s", cmp.Or(oneLine(remark.Author), string(remark.Person), "Someone"), maxRemarkRunes, remark.Text)
		for _, file := range slices.Backward(remark.Files) {
			if j.knows(remark) || len(files) == maxQuotedFiles {
				line += fmt.Sprintf(" [file %q, not fetched now]", file.Name)
			} else {
				line, files = line+fmt.Sprintf(" [file %q]", file.Name), append(files, file)
			}
		}
		if room -= len(line); room < 0 {
			lines = append(lines, "(Earlier messages are left out.)")
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	slices.Reverse(files)
	into.quoted = strings.Join(lines, "\n")
	return files
}
