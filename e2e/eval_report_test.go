//go:build eval

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"deckhand/e2e/internal/exam"
	"deckhand/store"
)

const (
	verdictPass     = "pass"
	verdictWrong    = "fail: wrong"
	verdictNoAnswer = "fail: no answer"
	verdictTimeUp   = "fail: time up"
	verdictNotRun   = "not run"
)

// evalMark is how one task went, or the sum of several. A step is a reply from the model, to any agent.
type evalMark struct {
	task    exam.Task
	verdict string
	// answer is the model's own, without the remarks that the program prints after it.
	answer string
	steps  int
	// grants counts the questions that asked for one.
	grants int
	used   store.Usage
	took   time.Duration
}

// readLogs counts steps and tokens in the logs of the lead and all sub-agents, which the store has no call to list.
func (m *evalMark) readLogs(database string) (transcript string, outcome store.Outcome) {
	db := must(bolt.Open(database, 0, &bolt.Options{ReadOnly: true}))
	defer func() { _ = db.Close() }()
	var text strings.Builder
	must(0, db.View(func(tx *bolt.Tx) error {
		logs := tx.Bucket([]byte("logs"))
		return logs.ForEachBucket(func(name []byte) error {
			_, subAgent, isSub := strings.Cut(string(name), "/")
			fmt.Fprintf(&text, "\n## %s\n", cmp.Or(subAgent, "The lead"))
			return logs.Bucket(name).ForEach(func(_, value []byte) error {
				var event store.Event
				err := json.Unmarshal(value, &event)
				if r := event.Result; !isSub && r != nil && r.Question != nil && r.Question.Approval != nil && len(r.Question.Approval.Grants) > 0 {
					m.grants++
				}
				if m.note(&text, event); event.End != nil && !isSub {
					outcome, m.answer = event.End.Outcome, event.End.Text
				}
				return err
			})
		})
	}))
	return text.String(), outcome
}

func (m *evalMark) note(transcript io.Writer, event store.Event) {
	write := func(who, text string) {
		fmt.Fprintf(transcript, "\n**%s** %s\n\n    %s\n", who, event.At.Format(time.TimeOnly), strings.ReplaceAll(text, "\n", "\n    "))
	}
	switch {
	case event.Message != nil:
		write("Message", event.Message.Text)
	case event.Profile != nil:
		write("Profile", event.Profile.Text)
	case event.Notice != nil:
		write("Notice", event.Notice.Text)
	case event.Reply != nil:
		m.steps++
		text := event.Reply.Text
		for _, call := range event.Reply.Calls {
			text += "\n" + call.Name + " " + call.Arguments
		}
		write("Model", strings.TrimSpace(text))
	case event.Result != nil:
		write("Result, "+string(event.Result.Status), event.Result.Text)
	case event.End != nil:
		m.used = m.used.Plus(event.End.Used) // the lead's end has the whole task's
		write("End", string(event.End.Outcome))
	}
}

const evalRow = "%-24s %-30s %5v %9v %9v %7v %8v\n"

func printEvalHeading(out io.Writer, first string) {
	fmt.Fprintf(out, evalRow, first, "result", "steps", "tokens in", "cached", "out", "time")
}

func (m *evalMark) print(out io.Writer, label string) {
	fmt.Fprintf(out, evalRow, label, m.verdict, m.steps, m.used.Input, m.used.Cached, m.used.Output, m.took.Round(time.Second))
}

func printEvalTotals(out io.Writer, marks []evalMark) {
	fmt.Fprintln(out)
	printEvalHeading(out, "category")
	for _, category := range slices.Concat(exam.Categories, []string{"all"}) {
		var sum evalMark
		var chosen, ran, passed int
		for _, mark := range marks {
			if category != "all" && category != mark.task.Category {
				continue
			}
			sum.steps, sum.used, sum.took = sum.steps+mark.steps, sum.used.Plus(mark.used), sum.took+mark.took
			if chosen++; mark.verdict != verdictNotRun {
				ran++
			}
			if mark.verdict == verdictPass {
				passed++
			}
		}
		if sum.verdict = fmt.Sprintf("%d of %d", passed, ran); ran > 0 {
			sum.verdict += fmt.Sprintf(" (%.0f%%)", 100*float64(passed)/float64(ran))
		}
		if ran < chosen {
			sum.verdict += fmt.Sprintf(", %d not run", chosen-ran)
		}
		if chosen > 0 {
			sum.print(out, category)
		}
	}
}
