package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"deckhand/agent"
	"deckhand/bot/markup"
	"deckhand/feature/schedule/internal/when"
	"deckhand/internal/say"
	"deckhand/store"
)

// A task is shown whole for approval, so it has to fit a message.
const maxSchedules, maxTaskRunes = 20, 2000

type scheduleArguments struct {
	Task  string   `json:"task"`
	When  string   `json:"when" jsonschema:"in 20 minutes, every Monday at 9, ISO time or cron"`
	Zone  string   `json:"zone,omitempty" jsonschema:"IANA, if they said"`
	Moved bool     `json:"moved,omitempty" jsonschema:"zone is their new home"`
	Hosts []string `json:"hosts,omitempty" jsonschema:"any that its code, or addresses not in task, will need"`
}

// Proposal is what the person is asked to approve.
type Proposal struct {
	Schedule
	// Home is the person's time zone, if that is known. It is kept if KeepHome is set.
	Home     string `json:"home,omitempty"`
	KeepHome bool   `json:"keep_home,omitempty"`
}

const proposals store.PayloadKind[Proposal] = "schedule"

// Question is written by the program, from what will be stored.
func (p Proposal) Question(language say.Language) string {
	text := scheduleProposal.In(language, markup.Escape(p.Task), ruleLine(p.Schedule, language), nextRun(p.Schedule, p.Home, language))
	if p.KeepHome {
		text += "\n\n" + scheduleKeepZone.In(language, markup.Escape(p.Home))
	}
	return scheduleAsk.In(language) + "\n\n" + text
}

// add gives the schedule its number.
func (p Proposal) add(tx *store.Tx, c *store.Conversation) (number int, err error) {
	timetable, err := Timetables.Get(tx, string(c.Person))
	if err != nil {
		return 0, err
	}
	timetable.Last++
	p.Number, p.Seat, p.Conversation, p.Folder = timetable.Last, c.Seat, c.ID, c.Folder
	timetable.Schedules = append(timetable.Schedules, p.Schedule)
	if account, unread := tx.Accounts().Get(c.Person); p.KeepHome && unread == nil {
		account.Zone = p.Home
		err = tx.Accounts().Put(account)
	}
	return p.Number, errors.Join(err, Timetables.Put(tx, timetable, string(c.Person)))
}

// tool sets up a task for later.
func (p *Plugin) tool() agent.Tool {
	return agent.NewTool(agent.Spec[scheduleArguments]{
		Name: "schedule", Description: `Do a task later or regularly. The person confirms by button, and cancels by sending "schedules".`,
		ForPerson: true, Line: agent.FixedLine[scheduleArguments](stepSchedule),
		Run: func(_ context.Context, env *agent.ToolEnv, a scheduleArguments) (store.Result, error) {
			if env.Approved != nil {
				return p.setSchedule(env, *proposals.Of(env.Approved))
			}
			proposal, err := propose(env, a, p.Interval)
			if err == nil {
				err = checkRoom(env, proposal.Schedule)
			}
			var granted string
			if proposal.Settled = p.Guard.IsOn(); err == nil {
				proposal.Grants, granted, err = p.Guard.Standing(env, proposal.Task, a.Hosts)
			}
			if err != nil {
				return store.Result{}, err
			}
			question := strings.TrimSpace(proposal.Question(env.Language()) + "\n\n" + granted)
			result := env.RequestApproval(agent.ApprovalRequest{Action: "schedule", Prompt: question, Repeatable: true})
			result.Payload = proposals.New(proposal)
			return result, nil
		},
	})
}

func propose(env *agent.ToolEnv, a scheduleArguments, least time.Duration) (p Proposal, err error) {
	p.Task, a.Zone = strings.TrimSpace(strings.Map(visible, a.Task)), strings.TrimSpace(a.Zone)
	switch {
	case p.Task == "" || utf8.RuneCountInString(p.Task) > maxTaskRunes:
		return p, fmt.Errorf("task is what you will be asked to do, in at most %d characters; keep anything longer in a file, and name that", maxTaskRunes)
	case env.Secrets.Redact(p.Task) != p.Task || agent.Placeholder.MatchString(p.Task):
		return p, errors.New("a schedule never keeps a password or a token; leave it out")
	case a.Zone != "" && !when.IsZone(a.Zone):
		return p, fmt.Errorf("%.50q is not an IANA time zone; give one such as Europe/Berlin or America/New_York", a.Zone)
	}
	if home, known := env.Account().Location(); known {
		p.Home = home.String()
	}
	if a.Zone != "" && a.Zone != p.Home && (p.Home == "" || a.Moved) {
		p.Home, p.KeepHome = a.Zone, true
	}
	now := time.Now()
	switch p.Rule, err = when.Parse(a.When, cmp.Or(a.Zone, p.Home), now); {
	case errors.Is(err, when.ErrNoZone):
		return p, errors.New("the person's time zone is not known; unless they have said, use ask to learn their city or zone, then call again with zone")
	case err != nil:
		return p, err
	case when.RunsWithin(p.Rule, least):
		return p, fmt.Errorf("runs must be at least %s apart; offer the person that instead", least)
	}
	p.Next = when.Next(p.Rule, now)
	return p, nil
}

// visible drops the characters that a model would read in a task, and the person who approves it would not see.
func visible(r rune) rune {
	if unicode.In(r, unicode.Cc, unicode.Cf) && !unicode.IsSpace(r) && !unicode.Is(unicode.Join_Control, r) {
		return -1
	}
	return r
}

func checkRoom(env *agent.ToolEnv, s Schedule) error {
	timetable, err := store.Read(env.Store, func(tx *store.Tx) (Timetable, error) { return Timetables.Get(tx, string(env.Seat().Person)) })
	for _, old := range timetable.Schedules {
		if old.Task == s.Task && old.Thread.Chat == env.Seat().Thread.Chat && old.Paused == "" &&
			when.Words(old.Rule).String() == when.Words(s.Rule).String() && (s.Rule.Recurs() || old.Rule.At.Equal(s.Rule.At)) {
			return fmt.Errorf("that is schedule %d already; tell the person so", old.Number)
		}
	}
	if len(timetable.Schedules) >= maxSchedules {
		return fmt.Errorf(`the person has %d schedules, which is the most; they can send "schedules" and cancel one`, maxSchedules)
	}
	return err
}

// setSchedule goes by what the person was shown. A one-off whose time passed while they thought runs at once.
func (p *Plugin) setSchedule(env *agent.ToolEnv, approved Proposal) (store.Result, error) {
	if err := checkRoom(env, approved.Schedule); err != nil {
		return store.Result{}, err
	}
	approved.Next = when.NextOrNow(approved.Rule)
	language := env.Language()
	commit := func(tx *store.Tx, result *store.Result) error {
		tx.AfterCommit(p.resetTimer)
		number, err := approved.add(tx, env.Conversation)
		result.Post = scheduleSet.In(language, number, nextRun(approved.Schedule, approved.Home, language))
		return err
	}
	return store.Result{Commit: commit, Text: fmt.Sprintf("Scheduled %s, next on %s. The person has been told so. Do not do the task now unless they asked for that too.",
		when.Words(approved.Rule), say.DateAndTime(approved.Next, approved.Home))}, nil
}
