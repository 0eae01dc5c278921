package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
	"deckhand/feature/schedule"
	"deckhand/store"
)

func schedules(task, when string) move { return calls("schedule", args{"task": task, "when": when}) }

// seeTimes waits until a text has been shown so often, whatever the lines that a terminal breaks it into.
func seeTimes(t *testing.T, at place, text string, times int) {
	t.Helper()
	eventually(t, text, func() bool { return strings.Count(strings.Join(strings.Fields(at.shown()), " "), text) >= times })
}

func TestAScheduleIsConfirmedListedRunOnceAndCancelled(t *testing.T) {
	everywhere(t, plays{
		"weekly": {schedules("send the report", "every Monday at 9"), func(r standin.Request) standin.Reply {
			if !strings.Contains(r.LastToolText(), "time zone is not known") {
				return reports(r)
			}
			return standin.Call("schedule", args{"task": "send the report", "when": "every Monday at 9", "zone": "Asia/Tokyo"})
		}, reports},
		"remind me": {schedules("remind", "in 3 seconds"), says("I will")},
		"remind":    {func(r standin.Request) standin.Reply { return standin.Say("Time for tea") }},
	}, func(t *testing.T, i *install, enter func() place) {
		ada := enter()
		ada.send("weekly")
		seeTimes(t, ada, "every Monday at 09:00", 1)
		if chat, ok := ada.(*thread); ok && chat.chat.Name() == "telegram" { // which gives no zone, so the tool must ask
			chat.see("I'll keep Asia/Tokyo as your time zone")
		}
		ada.choose("Approve")
		seeTimes(t, ada, "Schedule 1 is set. Next run: Monday", 1)
		seeTimes(t, ada, "Result: Scheduled", 1)

		ada.send("remind me")
		seeTimes(t, ada, "Task: remind", 1)
		ada.crash()
		ada.send("yes")
		seeTimes(t, ada, "Time for tea", 1)
		wantIn(t, ada.shown(), "Scheduled task 2")
		requests := i.model.Requests()
		wantIn(t, string(requests[len(requests)-1].Raw), "Schedule 2 is due", "The person's time zone is")

		ada.crash()
		ada.send("schedules")
		seeTimes(t, ada, "send the report · every Monday at 09:00", 1)
		ada.send("schedules cancel 1")
		seeTimes(t, ada, "Schedule 1 is cancelled", 1)
		ada.send("schedules")
		seeTimes(t, ada, "You have no schedules", 1)
		if n := len(i.model.Requests()); n != len(requests) {
			t.Errorf("%d more model calls after the run", n-len(requests))
		}
	})
}

func TestOnlyApprovalSetsASchedule(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), plays{
		"plan it": {schedules("report", "every 2 hours"), reports}, "often": {schedules("report", "every minute"), reports},
	}).start()
	ada := s.dm("ada")
	for n, answer := range []func(){func() { ada.choose("Decline") }, func() { ada.send("yes, but at ten") }, func() { ada.send("stop") }} {
		ada.send("plan it")
		seeTimes(t, ada, "Shall I set up", n+1)
		answer()
		seeTimes(t, ada, []string{"They answered: Decline", "They answered: yes, but at ten", "Stopped."}[n], 1)
	}
	ada.send("often")
	ada.see("at least 15m0s apart")
	ada.send("schedules")
	ada.see("You have no schedules")

	ada.send("plan it")
	seeTimes(t, ada, "Shall I set up", 4)
	s.chat.WaitAcked(ada.Send("Approve"))
	s.crash()
	ada.see("Schedule 1 is set")
	wantNotIn(t, ada.shown(), "Schedule 2")
	wantIn(t, s.run("plan it").stdout.String(), `no tool named "schedule"`)
}

func TestARunOutwaitsAQuestionInAnotherConversationAndPausesWhenItFails(t *testing.T) {
	t.Parallel()
	t.Run("slack", func(t *testing.T) { outwaitAndPause(t, standin.NewSlack(t), "channel_not_found") })
	t.Run("telegram", func(t *testing.T) { outwaitAndPause(t, standin.NewTelegram(t), "Bad Request: chat not found") })
}

func outwaitAndPause(t *testing.T, chat standin.Chat, chatIsGone string) {
	t.Parallel()
	var asking atomic.Bool
	s := newServer(t, chat, plays{
		"plan it": {schedules("report", "every 2 seconds"), says("planned")},
		"report": {func(r standin.Request) standin.Reply {
			if asking.Load() {
				return schedules("more", "in 1 hour")(r)
			}
			return standin.Say("the report")
		}},
		"tidy": {calls("ask", args{"question": "Which sheet?"}), reports},
		"where": {func(r standin.Request) standin.Reply {
			wantIn(t, string(r.Raw), "Which sheet?", "Meanwhile a scheduled task")
			wantNotIn(t, string(r.Raw), "plan it", "The person answered")
			return standin.Say("still here")
		}},
	})
	s.set("DECKHAND_SCHEDULE_INTERVAL=1s")
	ada := s.start().dm("ada")
	ada.send("plan it")
	ada.choose("Approve")
	ada.see("the report")
	ada.send("new")
	ada.send("tidy")
	ada.see("I have stopped waiting")
	seeTimes(t, ada, "the report", strings.Count(ada.shown(), "the report")+1)
	ada.send("where")
	ada.see("still here")

	asking.Store(true)
	ada.see("its last three runs failed")
	wantNotIn(t, ada.shown(), "Schedule 2 is set")

	ada.send("schedules resume 1")
	ada.see("runs again")
	chat.Fail(standin.Posting, 999, standin.APIError(chatIsGone))
	s.waitForLog("cause=unreachable")
}

func TestAPersonHasAtMostTwentySchedules(t *testing.T) {
	t.Parallel()
	var moves []move
	for n := range 21 {
		moves = append(moves, schedules(fmt.Sprint("report ", n), "every 2 hours"))
	}
	i := newInstall(t, plays{"plan them": append(moves, reports)}.script)
	shown := i.pipe(slices.Concat([]string{"plan them"}, slices.Repeat([]string{"yes"}, 20))...).stdout.String()
	wantIn(t, shown, "Schedule 20 is set", "has 20 schedules, which is the most")
	wantNotIn(t, shown, "report 20")
}

func TestADeniedPersonsScheduleIsPaused(t *testing.T) {
	onPlatforms(t, plays{"plan it": {schedules("report", "every 2 seconds"), says("planned")}, "report": {says("the report")}}, func(t *testing.T, s *server) {
		s.set("DECKHAND_SCHEDULE_INTERVAL=1s")
		root, ada := s.ruledBy("root"), s.dm("ada")
		ada.send("plan it")
		ada.choose("Approve")
		ada.see("the report")
		sendAndSee(root, "deny "+ada.user.Person, "may not use me")
		s.waitForLog("cause=" + string(store.ShutOut))
		sendAndSee(root, "allow "+ada.user.Person, "may now use me")
		sendAndSee(ada, "schedules", "you were not let in")
	})
}

func TestSchedulesRunOnceAfterDowntimeAndKeepTheirHourAcrossAClockChange(t *testing.T) {
	zone := must(time.LoadLocation("America/New_York"))
	now := time.Now().In(zone)
	at := func(day time.Time, hour int) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day(), hour, 0, 0, 0, zone)
	}
	next := at(now.AddDate(0, 0, 1), 9) // hours away, so that it cannot fall due during the test
	if now.Hour() < 12 {
		next = at(now, 21)
	}
	clockChange, _ := now.ZoneBounds()
	firstMissed := at(clockChange.AddDate(0, 0, -10), next.Hour())

	onPlatforms(t, plays{
		"plan it": {schedules("report", "in 4 seconds"), says("planned")}, "report": {says("the report")},
		"daily":  {calls("schedule", args{"task": "digest", "when": "every day at " + next.Format("15:04"), "zone": zone.String()}), says("planned")},
		"digest": {says("the digest")},
	}, func(t *testing.T, s *server) {
		private := s.dm("ada")
		if slack, ok := s.chat.(*standin.Slack); ok {
			slack.Locate(private.user, zone.String(), "en-US")
		}
		s.start()
		private.send("daily")
		private.choose("Approve")
		private.see("planned")
		public := private.inPublic()
		public.Mention("plan it")
		public.see("Shall I set up")
		due := time.Now().Add(5 * time.Second)
		public.send("yes")
		public.see("planned")
		s.process.signal(syscall.SIGTERM)
		s.backdateSchedule(private, 1, firstMissed)
		eventually(t, "its time to pass", func() bool { return time.Now().After(due) })
		s.start()
		public.see("the report")
		private.see("the digest")
		sendAndSee(private, "schedules", next.Format("next run: Monday 2006-01-02 at 15:04"))
		wantNotIn(t, private.shown(), "report")
		wantOnce(t, public.shown(), "the report")
		wantOnce(t, private.shown(), "Scheduled task 1")
	})
}

// backdateSchedule makes it seem that the stopped gateway has been down since before a run.
func (s *server) backdateSchedule(owner *thread, number int, run time.Time) {
	st := must(store.Open(filepath.Join(s.dir, "data")))
	defer st.Close()
	must(0, st.Update(func(tx *store.Tx) error {
		person := store.Person(owner.user.Person)
		timetable := must(schedule.Timetables.Get(tx, string(person)))
		timetable.Find(number).Next = run
		return schedule.Timetables.Put(tx, timetable, string(person))
	}))
}
