package agent

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"deckhand/store"
)

// work runs a node's sub-agent until it ends or has a question.
func (c *crew) work(ctx context.Context, job *Job, node *Node) error {
	lead := c.lead
	j := &subJournal{crew: c, node: node, isWorker: job.IsWorker()}
	member, exists := lead.Team.Members[job.Agent]
	if !exists { // the settings have changed since the job began
		return j.Append(store.Event{End: &store.End{Outcome: store.Crashed}})
	}
	var err error
	if j.events, err = lead.roster.Log(node.Log); err != nil {
		return err
	}
	resumed := lead.Resumed && len(j.events) > 0 && Pending(j.events) == nil
	if len(j.events) == 0 {
		brief := briefFor(c.leadEvents(), node)
		if member.Foreman != nil {
			brief = member.Foreman.Brief(c.leadEvents(), job, node)
		} else if earlier, err := c.earlierWork(node.Resumes); err != nil {
			return err
		} else if earlier != "" {
			brief.Text = Lines(noticePrefix+resumedWork, Untrusted(earlier), brief.Text)
		}
		if err := j.Append(notice(store.NoticeDate, localTime(lead.account())), store.Event{Message: &brief}); err != nil {
			return err
		}
		slog.InfoContext(ctx, "sub-agent started")
	}

	ctx, j.clock = startClock(ctx, lead.Team.Timeout)
	defer j.clock.stop()
	r := &run{
		Agent: lead.Agent, Profile: member.Profile, roster: lead.roster, clock: j.clock, isWorker: j.isWorker, log: node.Log,
		Task: Task{Conversation: lead.Conversation, First: 1, Resumed: resumed, MaxFile: lead.MaxFile}, journal: j,
	}
	end, err := r.work(ctx)
	if end == nil {
		return err
	}
	// What a worker handed in before it failed at mending it is kept. A parked one starts afresh.
	if end.Findings == nil && !parks(end.Outcome) {
		end.Findings = Findings(j.events)
	}
	slog.InfoContext(ctx, "sub-agent ended", "outcome", end.Outcome)
	return j.Append(store.Event{End: end})
}

// earlierWork retells the steps of a delegate's job. There are none for job zero.
func (c *crew) earlierWork(job int) (string, error) {
	const tokens = 4000
	jobs, err := c.lead.roster.Jobs(c.leadEvents(), job)
	if err != nil {
		return "", err
	}
	logs, err := c.lead.roster.DelegateLogs(jobs)
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(logs)) {
		events := slices.DeleteFunc(replaced(logs[name]), func(e store.Event) bool { return e.Notice != nil && e.Notice.Kind != "" })
		entries = append(entries, transcript(turnsOf(events, c.lead.path))...)
	}
	return abridge(entries, tokens), err
}

// briefFor tells a delegate of the uploads that its goal names.
func briefFor(lead []store.Event, node *Node) store.Message {
	return store.Message{Text: describe(&store.Message{Text: node.Goal, Uploads: UploadsNamed(lead, node.Goal)}, profiles(lead))}
}

// UploadsNamed returns the person's files whose names occur in text.
func UploadsNamed(events []store.Event, text string) (uploads []store.File) {
	for _, event := range events {
		if event.Message != nil {
			uploads = append(uploads, event.Message.Uploads...)
		}
	}
	return slices.DeleteFunc(uploads, func(upload store.File) bool { return !strings.Contains(text, upload.Name) })
}

// subJournal is a sub-agent's hold on its log.
type subJournal struct {
	crew     *crew
	node     *Node
	isWorker bool
	events   []store.Event
	clock    *clock
}

func (j *subJournal) Events() []store.Event { return j.events }

func (j *subJournal) Append(events ...store.Event) error {
	if len(events) == 0 {
		return nil
	}
	appended, err := j.crew.lead.Journal.AppendSub(j.node.Log, events...)
	if err != nil {
		return err
	}
	if j.events = append(j.events, appended...); !j.isWorker {
		j.crew.lead.Journal.Stirred()
	}
	return nil
}

// Join passes on to a delegate what the person has said since it was ordered. Workers hear only from the lead.
func (j *subJournal) Join(context.Context) error {
	if j.isWorker {
		return nil
	}
	heard := j.node.since
	for _, event := range j.events {
		if event.Message != nil {
			heard = max(heard, event.Message.Relayed)
		}
	}
	lead, pending := j.crew.leadEvents(), Pending(j.events)
	var relayed []store.Event
	for _, event := range lead[heard:] {
		if event.Message == nil {
			continue
		}
		message := &store.Message{Text: describe(event.Message, profiles(lead)), Relayed: event.Seq}
		switch {
		case pending != nil && event.Message.Answers == relayID(j.node.Log, pending.Seq):
			message.Answers = pending.Result.CallID
		case event.Message.Answers == "":
			message.Text = noticePrefix + steeringNotice + message.Text
		default:
			continue
		}
		relayed = append(relayed, store.Event{Message: message})
	}
	return j.Append(relayed...)
}

func (j *subJournal) Queued(waiting bool) {
	if j.clock.hold(waiting); !j.isWorker {
		j.crew.lead.Journal.Queued(waiting)
	}
}

// relayID names the aside that puts a sub-agent's question to the person.
func relayID(log string, question uint64) string {
	return fmt.Sprintf("%s%s#%d", relayPrefix, log, question)
}
