package figures

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-units"

	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/feature/figures/internal/numeral"
	"deckhand/feature/thread"
	"deckhand/internal/say"
	"deckhand/store"
)

// source is a text in which a figure may be found.
type source struct {
	text string
	// step is set for a tool's output, and from otherwise.
	step *store.StepID
	from say.Text
	// code is the call's arguments. Typed is all that the model wrote which the text could merely repeat.
	code  string
	typed []string
	// echoes is set if it could repeat any earlier answer, as a remembered fact could.
	echoes bool
}

// sources is what a conversation's figures may come from, oldest first.
type sources struct {
	all []source
	// hasData is set once there is a file, a tool's finding or a table in a message.
	hasData bool
	// scales are those that the person and the profiles name, which may be the scale of all the rest. Pasted counts the person's numbers.
	scales []float64
	pasted int
	// answers are the model's words, and typed is what it has put in variables and files.
	answers []string
	typed   typing
	// profiles are the files', and readOutside is set if data has come from elsewhere too.
	profiles    []string
	readOutside bool
	// looksBack is set if any of them could repeat what the model wrote in the outlined part of a log.
	looksBack bool
}

var fromColleague = say.New("a colleague's work in this thread", "同事在这个话题里的工作")

// pastedNumbers is how many numbers make data of a message.
const pastedNumbers = 10

// logReader is the part of a [jobs.Reader] that gives the logs of a conversation's delegates.
type logReader interface {
	Delegated(log []store.Event, from int) ([]*jobs.Job, map[string][]store.Event, error)
}

// notSources are the notices that hold the model's own words, or only the program's numbers.
var notSources = []store.NoticeKind{noticeKind, store.NoticeDate, store.NoticeSituation, store.NoticeMissing, "plan"}

// archives are the files from which earlier answers can be printed.
var archives = []string{"transcript.md", "history"}

func sourcesOf(events []store.Event, reader logReader) (s sources, _ error) {
	var given strings.Builder
	for _, event := range events { // first, since a message can quote a colleague's answer before that is retold
		unchecked, _ := thread.Retold(event)
		s.answers = append(s.answers, unchecked...)
	}
	for _, event := range events {
		switch _, isRetold := thread.Retold(event); {
		case isRetold && event.Notice != nil:
			s.all, s.hasData = append(s.all, source{text: event.Notice.Text, from: fromColleague.With(), typed: s.answers, echoes: true}), s.hasData || event.Notice.ClearsPython
		case event.Reply != nil:
			s.answers = append(s.answers, event.Reply.Text)
		case event.Message != nil:
			// What is quoted may be an earlier answer.
			s.all = append(s.all, source{text: event.Message.Quoted, from: fromPerson.With(), typed: s.answers, echoes: true}, source{text: event.Message.Text, from: fromPerson.With()})
			given.WriteString(event.Message.Text + "\n")
			for _, file := range event.Message.Uploads { // of which the model is told the size
				s.all = append(s.all, source{text: units.HumanSizeWithPrecision(float64(file.Size), 3), from: fromProfile.With(file.Name)})
			}
		case event.Profile != nil:
			s.all, s.hasData = append(s.all, source{text: event.Profile.Text, from: fromProfile.With(event.Profile.Name)}), true
			given.WriteString(event.Profile.Text + "\n")
			s.profiles = append(s.profiles, event.Profile.Text)
		case event.Notice != nil && !slices.Contains(notSources, event.Notice.Kind):
			s.all = append(s.all, source{text: event.Notice.Text, from: fromNotice.With(), typed: s.answers, echoes: true})
		}
	}
	s.scales = numeral.Scales(given.String())
	all, delegates, err := reader.Delegated(events, 0)
	if err != nil {
		return s, err
	}
	kept := map[string][]string{}
	for _, archive := range archives {
		kept[archive] = s.answers
	}
	logs := map[string][]store.Event{"": events}
	maps.Copy(logs, delegates)
	s.typed = typing{kept}
	if s.addOutputs(logs, all); !s.hasData {
		s.pasted = numeral.In(given.String(), "").Count()
	}
	return s, nil
}

// addOutputs takes the calls of the lead and its delegates together, since they share a folder.
func (s *sources) addOutputs(logs map[string][]store.Event, all []*jobs.Job) {
	type logged struct {
		*history.Call
		log string
	}
	var calls []logged
	for _, name := range slices.Sorted(maps.Keys(logs)) {
		for _, call := range history.Calls(logs[name]) {
			calls = append(calls, logged{call, name})
		}
	}
	slices.SortStableFunc(calls, func(a, b logged) int { return a.Made.At.Compare(b.Made.At) })
	for _, call := range calls {
		code, reachable, written := s.typed.follow(call.Arguments)
		result := call.Result()
		if result == nil {
			continue
		}
		job := slices.IndexFunc(all, func(job *jobs.Job) bool { return result.Order != nil && job.ID == result.Order.Job })
		if job >= 0 && !all[job].Workers {
			continue // a delegate's report is a model's words, and what it computed is in its own log
		}
		if unchecked, isRetold := thread.Retold(store.Event{Result: result}); isRetold {
			reachable = slices.Concat(reachable, unchecked)
		}
		step := &store.StepID{Log: call.log, Seq: call.Made.Seq, Index: call.Index}
		if job >= 0 { // the program counts its rows, so that is no repeat even if the order has the number
			s.all = append(s.all, source{text: strconv.Itoa(len(all[job].Nodes)), step: step})
		}
		s.all = append(s.all, source{text: result.Text, step: step, code: code, typed: reachable})
		s.looksBack = s.looksBack || result.Box != "" && mayReadOld(code, written, result.Kernel, logs[""])
		fromOutside := len(result.Pages)+len(result.Hits)+len(result.Sources) > 0 || history.Unquoted(result.Text) != result.Text
		s.readOutside = s.readOutside || fromOutside
		s.hasData = s.hasData || fromOutside || result.Box != "" || result.Order != nil
	}
}

// mayReadOld reports whether code ran among the variables that the outlined part of a log left, or names a file that may be from then.
// An upload from then counts, since code may have changed it, and so does a file that has been written since, as that may have been an edit.
func mayReadOld(code string, written []string, kernel string, log []store.Event) bool {
	old := log[:store.Outlined(log)]
	if len(old) == 0 {
		return false
	}
	isUnknown := func(name string) bool {
		return !slices.Contains(written, name) && !slices.ContainsFunc(log[len(old):], func(e store.Event) bool {
			isIt := func(file store.File) bool { return path.Base(file.Name) == name }
			return e.Message != nil && slices.ContainsFunc(e.Message.Uploads, isIt) || e.Result != nil && slices.ContainsFunc(e.Result.Saved, isIt)
		})
	}
	return kernel != "" && slices.ContainsFunc(old, func(e store.Event) bool { return e.Result != nil && e.Result.Kernel == kernel }) ||
		len(patternsIn(code)) > 0 || slices.ContainsFunc(fileName().FindAllString(code, -1), isUnknown) ||
		slices.ContainsFunc(archives, func(name string) bool { return strings.Contains(code, name) })
}

// trace looks for each figure, in the latest source first. It returns nothing for a conversation with no data.
func (s *sources) trace(ctx context.Context, claims []claim, language say.Language) (traces []store.Trace) {
	if !s.hasData && s.pasted < pastedNumbers {
		return nil
	}
	scales, traces := numeral.Given{Scales: slices.Clip(s.scales)}, make([]store.Trace, len(claims))
	scales.Throughout = len(s.profiles) == 1 && len(numeral.Scales(s.profiles[0])) > 0 && !s.readOutside
	open := map[int]bool{}
	for i, c := range claims {
		traces[i], open[i] = store.Trace{Figure: c.Text, File: c.file}, true
	}
	for _, from := range slices.Backward(s.all) {
		if len(open) == 0 || ctx.Err() != nil {
			break
		}
		numbers := numeral.In(from.text, from.code)
		if numbers.Count() > 0 && len(from.typed) > 0 {
			numbers = numbers.Without(numeral.In(strings.ReplaceAll(strings.Join(from.typed, "\n"), "_", ""), ""))
		}
		scales := scales
		scales.Throughout = scales.Throughout && from.step != nil // the person may speak in any scale
		for i := range open {
			// A rounding may be chance, so an older source that has the very number is better.
			if match := numbers.Find(claims[i].Figure, scales); match != nil && (match.Exact || !traces[i].Found()) {
				traces[i].Step, traces[i].From, traces[i].Line = from.step, from.from.In(language), match.Line
				s.looksBack = s.looksBack || from.echoes
				if match.Exact {
					delete(open, i)
				}
			}
		}
	}
	return s.settle(claims, traces)
}

// settle deals with the figures that nothing printed. One in a document that the model never typed was put there by code, and
// a round one that the code works with is a choice of the model's, which needs no source.
func (s *sources) settle(claims []claim, traces []store.Trace) (settled []store.Trace) {
	if !slices.ContainsFunc(traces, func(t store.Trace) bool { return !t.Found() }) {
		return traces
	}
	var code strings.Builder
	for _, from := range s.all {
		code.WriteString(from.code + "\n")
	}
	parameters, typed := numeral.Parameters(code.String()), numeral.In(strings.ReplaceAll(code.String(), "_", ""), "")
	for i, trace := range traces {
		if c := claims[i]; !trace.Found() && c.IsAmong(parameters) {
			continue
		} else if !trace.Found() && c.file != "" && !typed.Has(c.Figure) {
			trace.Step = s.maker(c.file)
		}
		settled = append(settled, trace)
	}
	return settled
}

// maker is the latest step that writes a file, or failing that the latest of all.
func (s *sources) maker(file string) *store.StepID {
	for _, from := range slices.Backward(s.all) {
		if slices.Contains(filesWritten(from.code), file) {
			return from.step
		}
	}
	s.looksBack = true // an old step may have written it, and typed its figures
	return s.all[len(s.all)-1].step
}
