package agent

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/internal/say"
	"deckhand/store"
)

// maxWorkerFile bounds each file that is copied back from a worker's sandbox.
const maxWorkerFile = 100 << 20

// SubAgent is a kind of agent to which the lead can hand work. With a Supervisor it is a worker: it has a
// sandbox of its own, cannot reach the person, and ends by handing in its findings.
// Without one it is a delegate, which works at the lead's side in the same folder.
type SubAgent struct {
	Kind
	// Name is what the lead calls it, and Talent tells the lead what it is for.
	Name, Talent string
	// Title and Noun name it for people, alone and within a sentence. Handover is a step's line, given a goal.
	Title, Noun, Handover say.Phrase
	Supervisor            Supervisor
	// Vet, if set, returns what the person must approve before the sub-agent is given a goal, or nil.
	Vet func(env *ToolEnv, goal string) (*store.Result, error)
}

// Supervisor stands between a job's workers and the lead.
type Supervisor interface {
	// Brief is a worker's first message. Lead is the conversation's log.
	Brief(lead []store.Event, job *jobs.Job, node *jobs.Node) store.Message
	// HandIn names the tool by which a worker ends, once a call of it succeeds. Its latest payload is kept in the worker's end.
	HandIn() string
	// Report tells the lead how a job came out. A Question in it is put to the person.
	Report(ctx context.Context, env *ToolEnv, job *jobs.Job) (store.Result, error)
	// HowToResume tells the lead how to go on with a job that was stopped.
	HowToResume() string
	// View and Findings describe a job, and what one worker handed in, to a person.
	View(job *jobs.Job) JobView
	Findings(handedIn *store.Payload) *Findings
}

// runSubAgent runs a node's sub-agent until it ends or has a question.
func runSubAgent(ctx context.Context, lead *lead, job *jobs.Job, node *jobs.Node) (err error) {
	a, log := lead.agent, &subLog{lead: lead, node: node, isDelegate: !job.Workers}
	kind, exists := a.subAgent(job.Agent)
	if !exists { // the settings have changed since the job began
		return log.Append(store.Event{End: &store.End{Outcome: store.Crashed}})
	}
	if log.events, err = lead.env.Jobs.Log(node.Log); err != nil {
		return err
	}
	task := Task{Conversation: lead.task.Conversation, MaxFile: lead.task.MaxFile}
	task.Resumed = lead.resumed && len(log.events) > 0 && history.OpenQuestion(log.events) == nil
	if len(log.events) == 0 {
		brief, err := briefFor(lead, kind, job, node)
		if err == nil {
			err = log.Append(history.NewNotice(store.NoticeDate, localTime(lead.env.Account())), store.Event{Message: &brief})
		}
		if err != nil {
			return err
		}
		slog.InfoContext(ctx, "sub-agent started")
	}

	ctx, log.clock = startClock(ctx, a.SubAgentTime)
	defer log.clock.stop()
	var l *loop
	r := role{
		logName: node.Log, mayAsk: true, isLate: log.clock.nearlyUp, reserve: min(a.DailyTokens, a.TotalTokens) / 20,
		leadLog: lead.runner.LeadEvents, taskStart: lead.log.first,
		betweenSteps: func(ctx context.Context) (ready bool, err error) {
			if err = log.Join(ctx); err == nil {
				err = l.tools.runDecided(ctx)
			}
			return history.OpenQuestion(log.events) == nil, err
		},
		conclude: func(ctx context.Context, end *store.End) (*store.End, error) {
			end.Text = withEarlierWords(log.events, end.Text)
			return l.acceptFiles(ctx, end, l.env.Attach.ForDelegate(ctx, end))
		},
	}
	if supervisor := kind.Supervisor; supervisor != nil {
		r.mayAsk, r.bulk, r.handIn, task.MaxFile = false, true, supervisor.HandIn(), maxWorkerFile
		r.conclude = func(ctx context.Context, end *store.End) (*store.End, error) {
			words := end.Text
			if findings := supervisor.Findings(handedIn(r.handIn, log.events)); findings != nil {
				words = findings.Text
			}
			l.env.Attach.ForWorker(ctx, end, words) // what is missing is in its end, for the lead to hear of
			return l.acceptFiles(ctx, end, nil)
		}
	}
	l = newLoop(a, kind.Kind, r, taskLog{log, 1}, task, lead.env.Jobs)
	if job.Workers {
		l.env.Sandbox.Throwaway = func(ctx context.Context) (func(), error) {
			turn := a.throwaways.Join(a.Throwaways, task.Conversation.Person, task.Conversation.ID)
			return turn.Leave, turn.Wait(ctx)
		}
	} else {
		l.env.Sandbox.OnFirstUse = lead.archiver.catchUp
	}

	end, err := l.run(ctx, func(end *store.End) {
		// What a worker handed in before it failed at mending it is kept. A parked one starts afresh.
		if r.handIn != "" && !jobs.Parks(end.Outcome) {
			end.HandedIn = handedIn(r.handIn, log.events)
		}
	})
	if end == nil {
		return err
	}
	slog.InfoContext(ctx, "sub-agent ended", "outcome", end.Outcome)
	return log.Append(store.Event{End: end})
}

func handedIn(tool string, events []store.Event) *store.Payload {
	for _, result := range slices.Backward(history.ResultsOf(tool, events)) {
		if result.Payload != nil {
			return result.Payload
		}
	}
	return nil
}

// briefFor tells a delegate of the uploads that its goal names, and of its own steps in the job that it resumes, if any.
func briefFor(lead *lead, kind SubAgent, job *jobs.Job, node *jobs.Node) (store.Message, error) {
	const earlierTokens = 4000
	events, reader := lead.runner.LeadEvents(), lead.env.Jobs
	if kind.Supervisor != nil {
		return kind.Supervisor.Brief(events, job, node), nil
	}
	goal := history.Describe(&store.Message{Text: node.Goal, Uploads: history.UploadsNamed(events, node.Goal)}, history.Profiles(events))
	earlier, jobsErr := reader.Jobs(events, node.Resumes)
	logs, logsErr := reader.DelegateLogs(earlier)
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(logs)) {
		steps := slices.DeleteFunc(history.Replaced(logs[name]), func(e store.Event) bool { return e.Notice != nil && e.Notice.Kind != "" })
		entries = append(entries, history.Transcript(history.TurnsOf(steps, lead.env.Files.Path))...)
	}
	if len(entries) > 0 {
		goal = history.Lines(history.NoticePrefix+resumedWork, history.Untrusted(history.Abridge(entries, earlierTokens)), goal)
	}
	return store.Message{Text: goal}, errors.Join(jobsErr, logsErr)
}

// subLog is a sub-agent's [Log].
type subLog struct {
	lead *lead
	node *jobs.Node
	// A delegate's steps show on the progress card, and it hears from the person.
	isDelegate bool
	events     []store.Event
	clock      *clock
}

func (j *subLog) Events() []store.Event { return j.events }

func (j *subLog) Append(events ...store.Event) error {
	if len(events) == 0 {
		return nil
	}
	appended, err := j.lead.task.Journal.AppendSub(j.node.Log, events...)
	if err != nil {
		return err
	}
	if j.events = append(j.events, appended...); j.isDelegate {
		j.lead.task.Journal.Stirred()
	}
	return nil
}

// Join passes on to a delegate what the person has said since it was ordered. Workers hear only from the lead.
func (j *subLog) Join(context.Context) error {
	if !j.isDelegate {
		return nil
	}
	heard := j.node.Since
	for _, event := range j.events {
		if event.Message != nil {
			heard = max(heard, event.Message.Relayed)
		}
	}
	lead, pending := j.lead.runner.LeadEvents(), history.OpenQuestion(j.events)
	var relayed []store.Event
	for _, event := range lead[heard:] {
		if event.Message == nil {
			continue
		}
		message := &store.Message{Text: history.Describe(event.Message, history.Profiles(lead)), Relayed: event.Seq}
		switch {
		case pending != nil && event.Message.Answers == jobs.RelayID(j.node.Log, pending.Seq):
			message.Answers, message.Decision = pending.Result.CallID, event.Message.Decision
		case event.Message.Answers == "":
			message.Text = history.NoticePrefix + steeringNotice + message.Text
		default:
			continue
		}
		relayed = append(relayed, store.Event{Message: message})
	}
	return j.Append(relayed...)
}

func (j *subLog) Queued(waiting bool) {
	if j.clock.hold(waiting); j.isDelegate {
		j.lead.task.Journal.Queued(waiting)
	}
}
