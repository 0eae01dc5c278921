package agent

import (
	"fmt"
	"time"

	"deckhand/store"
)

const (
	scheduledNotice = "Schedule %d is due, and it is now %s. The next message is its task, which the person approved earlier. " +
		"Do it afresh, and do not schedule it again. They may be away, so ask only if you must."
	originNotice     = "It was set up in %s: look there for its files."
	unansweredNotice = "It was the program that stopped it, since the question had no answer and a scheduled task was due. If the person answers later, go on."
	visitNotice      = "Meanwhile a scheduled task of another conversation has posted its answer in this chat. If the person refers to that, read %s/" + archiveDir + "/transcript.md."
)

// Timetable is the person's.
func (d *Desk) Timetable() (store.Timetable, error) {
	return store.Read(d.run.Store, func(tx *store.Tx) (store.Timetable, error) { return tx.Timetable(d.run.Conversation.Person) })
}

// ScheduledTask is the events with which a schedule's run begins.
func ScheduledTask(s store.Schedule, in *store.Conversation, now time.Time) []store.Event {
	text := fmt.Sprintf(scheduledNotice, s.Number, now.Format(archiveTime))
	if s.Folder != in.Folder {
		text += " " + fmt.Sprintf(originNotice, Folder(&store.Conversation{Folder: s.Folder}))
	}
	return []store.Event{notice(store.NoticeScheduled, text), {Message: &store.Message{Text: s.Task}}}
}

// Unanswered is the notice for a task that was stopped to make way for a run.
func Unanswered() store.Event { return notice(store.NoticeStopped, unansweredNotice) }

// Visited is the notice for the conversation that the person was in while another had a run.
func Visited(by *store.Conversation) store.Event {
	return notice(store.NoticeVisited, fmt.Sprintf(visitNotice, Folder(by)))
}

// Runs counts the scheduled tasks in a log.
func Runs(events []store.Event) int { return notices(events, store.NoticeScheduled) }
