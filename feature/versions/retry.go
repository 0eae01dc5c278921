package versions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"deckhand/agent/history"
	"deckhand/bot/command"
	"deckhand/feature/provenance"
	"deckhand/internal/say"
	"deckhand/store"
)

// retried is the kind of notice for an attempt that used tools, but no files.
const retried store.NoticeKind = "retried"

const retriedNotice = "The person is asking again, so the last attempt at their request has been taken out of the conversation, and its results no longer hold. "

const doneOutsideNotice = " That attempt did things outside the folder, or may have, such as a write to another system. Those stand, so check before you do any again."

// retry takes back the latest task, in the files and in the model's history, and queues its messages again.
func (cmd commands) retry(life context.Context, r command.Request) (command.Change, error) {
	ctx, cancel := context.WithTimeout(life, commandTimeout)
	defer cancel()
	c, events, err := cmd.store.CurrentLog(r.Seat)
	task := lastTaskIn(events)
	again, isRevised := askedAgain(task, r.Inbound)
	switch {
	case err != nil:
		return nil, err
	case r.Revision != nil && !isRevised:
		return command.Answer(notLatest.In(r.Language)), nil
	case len(again) == 0:
		return command.Answer(nothingToRetry.In(r.Language)), nil
	}
	// What was approved is asked for again, but the operator may let writes go with no question.
	wrote, err := store.Read(cmd.store, func(tx *store.Tx) (bool, error) { return provenance.WroteSince(tx, c, task[0].At), nil })
	switch id := fmt.Sprint(task[0].Seq); {
	case err != nil:
		return nil, err
	case r.Arguments == leaveIt:
		return command.Answer(notRetried.In(r.Language)), nil
	case r.Confirmed && r.Arguments != id:
		return command.Answer(say.PressStale.In(r.Language)), nil
	case wrote && !r.Confirmed && r.Revision == nil: // a revision has had its own press
		return askToRetry(id), nil
	}
	added, answer, closing := []store.Event{history.Rewind(task)}, "", ""
	if wrote || slices.ContainsFunc(task, isApproval) {
		closing = doneOutsideNotice
	}
	if hasCalls := len(history.ToolCalls(task)) > 0; hasCalls && !history.MayHaveChangedFiles(task) {
		added = append(added, history.NewNotice(retried, retriedNotice+outsideStays+closing))
	} else if hasCalls {
		done, isUnknown, err := cmd.takeBackOwn(ctx, c, task, r)
		if err != nil {
			return nil, err
		}
		told := done.forModel()
		if isUnknown {
			told, answer = "The files are as that attempt left them. "+told, noVersion.In(r.Language)
		} else if len(done.Left) > 0 {
			answer = strings.Join(step{Left: done.Left}.forPerson(r.Language), "\n")
		}
		added = append(added, store.Event{Notice: &store.Notice{Kind: TakenBack, Text: retriedNotice + told + closing, ClearsPython: true}})
	}
	hadSecret := func(e store.Event) bool { return e.Message != nil && len(e.Message.Secrets) > 0 }
	if slices.ContainsFunc(task, hadSecret) && (r.Revision == nil || len(r.Revision.Secrets) == 0) {
		answer = history.Lines(answer, secretGone.In(r.Language))
	}
	return func(tx *store.Tx, _ command.Request) (string, error) {
		_, err := tx.Logs().Append(c, added...)
		for _, in := range again {
			_, failure := tx.Inbox().Add(in)
			err = errors.Join(err, failure)
		}
		return answer, err
	}, nil
}

func isApproval(e store.Event) bool { return e.Message != nil && e.Message.Decision.Approves() }

func askToRetry(task string) command.Change {
	return func(tx *store.Tx, r command.Request) (string, error) {
		return "", r.Offer(tx, mayRepeat.In(r.Language), time.Hour,
			command.Choice{Label: retryButton.In(r.Language), Command: command.Retry, Arguments: task},
			command.Choice{Label: leaveButton.In(r.Language), Command: command.Retry, Arguments: leaveIt})
	}
}

// lastTaskIn returns the events of the latest task that the person has heard of and that has not been rewound, if any.
func lastTaskIn(events []store.Event) []store.Event {
	tasks := slices.DeleteFunc(history.Tasks(events), func(task []store.Event) bool { return task[len(task)-1].End.Silent })
	if len(tasks) == 0 {
		return nil
	}
	task := tasks[len(tasks)-1]
	if !slices.ContainsFunc(task, history.IsOwnWords) && slices.ContainsFunc(task, func(e store.Event) bool { return e.Notice != nil && e.Notice.Afresh }) {
		return nil // a scheduled run, which has no request to repeat
	}
	return history.WithoutRewound(events)[firstOf(task)-1 : task[len(task)-1].Seq]
}

// askedAgain returns a task's requests as new messages, and whether the command's revision is of one of them.
// Answers to its questions are left out, since those may not be asked again, and no yes carries over.
func askedAgain(task []store.Event, retry store.Inbound) (again []store.Inbound, isRevised bool) {
	for _, event := range task {
		if event.Message == nil {
			continue
		}
		old := event.Message
		switch i := indexOf(again, old.ID); {
		case old.Amends == store.Edited && i >= 0:
			again[i].Text, again[i].Again.Uploads = old.Text, slices.Concat(again[i].Again.Uploads, old.Uploads)
		case old.Amends == store.Deleted:
			again = slices.DeleteFunc(again, func(in store.Inbound) bool { return in.ID == old.ID })
		case old.Answers == "":
			again = append(again, store.Inbound{Seat: retry.Seat, ID: old.ID, Text: old.Text, Again: &store.Fetched{Uploads: slices.Clone(old.Uploads), Quoted: old.Quoted}})
		}
	}
	if revision := retry.Revision; revision != nil && indexOf(again, revision.ID) >= 0 {
		in := &again[indexOf(again, revision.ID)]
		in.Text, in.Files, in.Secrets, isRevised = revision.Text, revision.Files, revision.Secrets, true
		in.Again.Uploads = slices.DeleteFunc(in.Again.Uploads, func(upload store.File) bool { return slices.Contains(revision.Dropped, upload.Name) })
	}
	return again, isRevised
}

func indexOf(messages []store.Inbound, id string) int {
	return slices.IndexFunc(messages, func(in store.Inbound) bool { return in.ID == id })
}

// takeBackOwn starts no sandbox for a task that changed nothing. IsUnknown is set if no version was kept of what it did.
func (cmd commands) takeBackOwn(ctx context.Context, c *store.Conversation, events []store.Event, r command.Request) (done step, isUnknown bool, _ error) {
	t, views, err := cmd.keeper.settledTimeline(ctx, c)
	if done, isDone := t.madeBy(r); isDone || err != nil {
		return done, false, err
	}
	task := t.ofTask(c.ID, events[0].Seq)
	if len(task) == 0 || task.isUnknown() {
		return done, task.isUnknown(), nil
	}
	done, err = cmd.takeBack(ctx, c, t, views, task, r)
	return done, false, err
}

// The first two are plain text, and the rest Markdown.
var (
	doesRetry   = say.New("takes back my last answer's work, and asks again", "撤回上一次回答所做的改动，重新来一遍")
	retryButton = say.New("Try again", "重试")
	notRetried  = say.New("I have left it as it is.", "已保持原样。")
	mayRepeat   = say.New(
		"That task wrote to another system. I can't take that back, and trying again may write there a second time. Go ahead?",
		"那次任务向其他系统写入过数据。这无法撤回，重试可能会再写一次。要继续吗？")
	nothingToRetry = say.New("There is no request here to try again.", "这里没有可以重试的请求。")
	secretGone     = say.New(
		"I forgot the password or token that you gave when that task ended. If it is still needed, you will have to give it again.",
		"你提供的密码或密钥在那次任务结束时就已被我忘掉。如果还需要，得请你再提供一次。")
	notLatest = say.New("I can only redo your latest request. Send the changed one as a new message.", "我只能重做你最近的一次请求。请把修改后的内容作为新消息发给我。")
)
