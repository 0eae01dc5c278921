package schedule

import (
	"fmt"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/feature/schedule/internal/when"
	"deckhand/internal/trim"
	"deckhand/store"
)

// What the model is told: of the person's schedules, and at the start of a run.

const (
	noticeScheduled, noticeVisited, noticeListed store.NoticeKind = "scheduled", "visited", "schedules"

	noSchedules  = "The person has no schedules here."
	listedNotice = "To change one, call schedule with replaces set to its number and only what is to differ; a run hears nothing of this chat, so that goes for any lasting wish too. " +
		`Chat "here" brings one back, and an empty watch ends its watching. To remove one, set cancel to its number. With no arguments it lists them in full.`

	scheduledNotice = "Schedule %d is due, and it is now %s. The next message is its task, which the person approved earlier. " +
		"Do it afresh, and do not schedule it again. They may be away, so ask only if you must. If it is no longer needed, call schedule with cancel set to %[1]d."
	folderNotice     = "Your folder has what its set-up and earlier runs left there, with their transcript and code in .history/ if they used any."
	filesNotice      = "The person's files there: %s."
	originNotice     = "It was set up or changed in %s: look there too for its files."
	lastRunNotice    = "Its last run, at %s, ended as: %s."
	postedNotice     = "What it last posted, at %s:\n%s"
	noteNotice       = "The last run posted nothing, and left this note:\n%s"
	changeNotice     = "The program watches the result of %s %q, and that has changed."
	undoneNotice     = "The run for that change failed, and the result has since gone back to what it was before."
	wholeNotice      = "Both results are whole in %s and %s."
	unansweredNotice = "It was the program that stopped it, since the question had no answer and a scheduled task was due. If the person answers later, go on."
	visitNotice      = "Meanwhile a scheduled task of another conversation has posted its answer in this chat. If the person refers to that, read %s."

	noticeTime = "2006-01-02 15:04"
	// Two results of up to shortResult bytes together are shown whole. Of longer ones the model gets maxDiffTokens of what differs.
	shortResult, maxDiffTokens = 3000, 2500
)

// listNotice gives the model the numbers by which to change schedules, so that it needs no step to look them up. A run is not told of the others.
var listNotice = agent.Notice{Kind: noticeListed, AtStart: func(env *agent.ToolEnv, last string) string {
	const taskRunes = 200
	schedules, err := visibleTo(env)
	switch {
	case err != nil || countRuns(env.TaskEvents()) > 0:
		return last
	case len(schedules) > 0:
		return history.Lines(describe(schedules, env.Seat(), taskRunes), listedNotice)
	case last != "":
		return noSchedules
	}
	return ""
}}

// zoneNotice follows the person's answer when the tool has asked for their time zone, since the model never saw that question.
var zoneNotice = agent.Notice{Kind: "zone", InSummary: func([]store.Event) string { return "" }, BeforeStep: func(env *agent.ToolEnv) string {
	for _, call := range history.LatestCalls(env.TaskEvents()) {
		if asked := call.Result(); call.Name == toolName && asked != nil && asked.Question != nil && asked.Question.Approval == nil {
			return "Nothing is set yet: the program asked for their time zone, and that was their answer. Call again with zone."
		}
	}
	return ""
}}

// describe leaves out the times of runs, with which the notice would change at each.
func describe(schedules []Schedule, reader store.Seat, runes int) string {
	if len(schedules) == 0 {
		return ""
	}
	lines := []string{"The person's schedules:"}
	for _, s := range schedules {
		line := fmt.Sprintf("%d. %q, %s", s.Number, trim.Abridged(s.Task, runes), when.Words(s.Rule))
		if s.Watch != nil {
			line += fmt.Sprintf("; watches %s %q", strings.TrimSpace(s.Watch.call().Name+" "+s.Watch.Connection), trim.Abridged(s.Watch.source(), runes*maxWatchRunes/maxTaskRunes))
		}
		if s.Quiet {
			line += "; quiet"
		}
		if s.Thread.Chat != reader.Thread.Chat {
			line += strings.TrimSuffix(fmt.Sprintf("; posts in another chat, %q", s.ChatName), `, ""`)
		}
		if s.Paused != "" {
			line += fmt.Sprintf("; paused, because %s; replaces starts it again", whyPaused(s))
		}
		lines = append(lines, history.WithoutImpostors(line))
	}
	return history.Lines(lines...)
}

// FirstEvents are all that a run knows. The exception is a schedule from store format 1, which has no
// record of its last post: its runs are shown the whole conversation until one has posted.
func (tm timer) FirstEvents(task store.Task, in *store.Conversation) []store.Event {
	s := runOf(task).Schedule
	var seen sight
	account, _ := store.Read(tm.store, func(tx *store.Tx) (store.Account, error) {
		seen, _ = sights.Get(tx, s.key()...) // without it, the run looks for itself
		return tx.Accounts().Get(task.Person)
	})
	location, _ := account.Location()
	lines := []string{fmt.Sprintf(scheduledNotice, s.Number, time.Now().In(location).Format(noticeTime)), folderNotice}
	if len(s.Files) > 0 {
		lines = append(lines, fmt.Sprintf(filesNotice, history.WithoutImpostors(fmt.Sprintf("%q", s.Files))))
	}
	for _, folder := range []string{s.Folder, s.ChangedIn} {
		if folder != "" && folder != in.Folder {
			lines = append(lines, fmt.Sprintf(originNotice, workspace.Folder(&store.Conversation{Folder: folder})))
		}
	}
	lines = append(lines, s.retold(location))
	message := &store.Message{Text: s.Task}
	if s.Watch != nil && seen.Shown != nil {
		var difference string
		difference, message.Inputs = tm.difference(in, seen.Told, *seen.Shown)
		lines = append(lines, fmt.Sprintf(changeNotice, s.Watch.call().Name, history.WithoutImpostors(strings.TrimSpace(s.Watch.Connection+" "+s.Watch.source()))), difference)
		if seen.Undone {
			lines = append(lines, undoneNotice)
		}
	}
	if s.Quiet {
		lines = append(lines, agent.QuietAdvice())
	}
	notice := &store.Notice{Kind: noticeScheduled, Text: history.Lines(lines...), Grants: s.Grants, Afresh: s.Revision > 0 || !s.Posted.IsZero() || s.Quiet}
	return []store.Event{{Notice: notice}, {Message: message}}
}

func (p Past) retold(location *time.Location) (text string) {
	if p.Outcome != "" && p.Outcome != store.Answered {
		text = fmt.Sprintf(lastRunNotice, p.Ran.In(location).Format(noticeTime), p.Outcome)
	}
	if p.Post != "" {
		text = history.Lines(text, fmt.Sprintf(postedNotice, p.Posted.In(location).Format(noticeTime), history.Untrusted(p.Post)))
	}
	if p.Note != "" {
		text = history.Lines(text, fmt.Sprintf(noteNotice, history.Untrusted(p.Note)))
	}
	return text
}

// difference shows a change to the model. Long results also go to the folder, in place of those of the change before.
func (tm timer) difference(in *store.Conversation, before, after string) (text string, files []store.File) {
	if len(before)+len(after) <= shortResult {
		return history.Untrusted("Before:\n" + before + "\n\nAfter:\n" + after), nil
	}
	text = history.Untrusted(history.Clip(udiff.Unified("before", "after", inShortLines(before), inShortLines(after)), maxDiffTokens))
	kept := workspace.Files{Store: tm.store, Conversation: in.ID}
	old, oldErr := kept.KeepWhole("watch-before.txt", before)
	current, err := kept.KeepWhole("watch-after.txt", after)
	if oldErr != nil || err != nil {
		return text, nil
	}
	return history.Lines(text, fmt.Sprintf(wholeNotice, old.Name, current.Name)), []store.File{old, current}
}

// inShortLines breaks long lines, such as a whole JSON document, at places that a change elsewhere in them does not move.
func inShortLines(text string) string {
	const long = 400
	breaks := strings.NewReplacer(",", ",\n", ". ", ".\n", "。", "。\n")
	var short strings.Builder
	for line := range strings.Lines(text + "\n") {
		if len(line) > long {
			line = breaks.Replace(line)
		}
		short.WriteString(line)
	}
	return short.String()
}
