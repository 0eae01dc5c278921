package bot

import (
	"errors"
	"strings"
	"testing"
	"time"

	"deckhand/agent"
	"deckhand/store"
)

// hourly sets up a schedule in a new conversation.
func (c *counter) hourly() (conversation *store.Conversation) {
	first := time.Now().Add(time.Hour)
	set := store.Schedule{Number: 1, Seat: c.seat, Task: "report", Rule: store.Rule{Every: time.Hour, At: first}, Next: first}
	c.check(c.store.Update(func(tx *store.Tx) (err error) {
		conversation, _ = tx.Conversations().Start(c.seat, "setup")
		set.Conversation, set.Folder = conversation.ID, conversation.Folder
		return tx.PutTimetable(c.seat.Person, store.Timetable{Schedules: []store.Schedule{set}, Last: 1})
	}))
	return conversation
}

// runDue does as a worker would with a run that takes a time, and returns its conversation, or nil if none is due.
func (c *counter) runDue(takes time.Duration, outcome store.Outcome) *store.Conversation {
	due := c.dueAt(c.seat, "")
	if due == nil {
		return nil
	}
	c.check(c.openRun(*due))
	time.Sleep(takes)
	conversation, _, err := c.conversation(c.seat)
	c.check(errors.Join(err, c.store.Update(func(tx *store.Tx) error {
		task, _ := tx.Tasks().Get(conversation.ID)
		if task == nil {
			conversation = nil
			return nil
		}
		_, err := tx.Logs().Append(conversation, append(agent.ScheduledTask(*due, conversation, time.Now()), store.Event{End: &store.End{Outcome: outcome, Text: "done"}})...)
		return errors.Join(err, c.closeRun(tx, conversation, task.Run, outcome), tx.Tasks().Close(conversation.ID))
	})))
	return conversation
}

func (c *counter) wantSchedules(arguments, want string) {
	c.t.Helper()
	var answer string
	c.check(c.store.Update(func(tx *store.Tx) (err error) {
		answer, err = c.schedules(tx, request{Inbound: store.Inbound{Seat: c.seat, Arguments: arguments}})
		return err
	}))
	if !strings.Contains(answer, want) {
		c.t.Errorf("schedules %s: got %q, want %q", arguments, answer, want)
	}
}

func TestAScheduleOutlastsTheRetentionAndNeitherItsRunsNorItsLogPileUp(t *testing.T) {
	atCounter(t, func(t *testing.T, c *counter) {
		first := c.hourly()
		time.Sleep(30 * 24 * time.Hour)
		if kept, _, _ := c.conversation(c.seat); kept == nil || kept.ID != first.ID {
			t.Fatal("the conversation was pruned")
		}
		if c.runDue(5*time.Hour, store.Answered) == nil || c.runDue(0, store.Answered) != nil {
			t.Error("want one run for all that were missed, and none for those during it")
		}
		for range 2 * maxRuns {
			time.Sleep(time.Hour)
			if c.runDue(0, store.Answered) == nil {
				t.Fatal("a run was missed")
			}
		}
		if _, events, _ := c.conversation(c.seat); agent.Runs(events) != 1 || !strings.Contains(events[len(events)-3].Notice.Text, first.Folder) {
			t.Errorf("the log has %d runs, or does not say where the files are", agent.Runs(events))
		}
	})
}

func TestAScheduleIsPausedByFailuresInARowOrByItsOwnerBeingShutOut(t *testing.T) {
	atCounter(t, func(t *testing.T, c *counter) {
		c.hourly()
		for _, outcome := range []store.Outcome{store.ModelDown, store.ModelDown, store.Answered, store.Unanswered, store.Stopped, store.Crashed, store.Unreachable} {
			time.Sleep(time.Hour)
			if len(c.said()) > 0 || c.runDue(0, outcome) == nil {
				t.Fatalf("paused before %s", outcome)
			}
		}
		c.want(c.said(), "I have paused schedule 1 (report), because I cannot post where it was set up. Send **schedules resume 1** to start it again.")
		c.wantSchedules("resume 1", "runs again")
		c.check(c.store.Update(func(tx *store.Tx) error {
			return tx.Accounts().Put(store.Account{Person: c.seat.Person, Standing: store.Denied})
		}))
		if time.Sleep(time.Hour); c.runDue(0, store.Answered) != nil {
			t.Error("it ran for someone who is not let in")
		}
		c.wantSchedules("", "you were not let in")

		c.seat.Thread.Chat = "another group"
		c.wantSchedules("", "no schedules here")
		c.wantSchedules("cancel 1", "no schedule with that number")
		c.seat.Thread.Private = true
		c.wantSchedules("", "posts in another chat")
	})
}

func TestARunWaitsForMessagesAndLeavesThePersonWhereTheyAre(t *testing.T) {
	atCounter(t, func(t *testing.T, c *counter) {
		scheduled := c.hourly()
		var host *store.Conversation
		c.check(c.store.Update(func(tx *store.Tx) (err error) {
			elsewhere := c.seat
			elsewhere.Thread.ID = "2"
			host, err = tx.Conversations().Start(c.seat, "host")
			return errors.Join(err, tx.Conversations().Move(scheduled, elsewhere))
		}))
		for range 3 {
			time.Sleep(time.Hour)
			if ran := c.runDue(0, store.Answered); ran == nil || ran.ID != scheduled.ID || ran.Seat != c.seat {
				t.Fatalf("it ran in %v", ran)
			}
		}
		if current, events, _ := c.conversation(c.seat); current.ID != host.ID || len(events) != 1 {
			t.Errorf("the person is in %v, with %d notices", current, len(events))
		}
		c.take("hello", 0, false)
		if time.Sleep(time.Hour); c.dueAt(c.seat, "") != nil {
			t.Error("a run overtook a message")
		}
	})
}
