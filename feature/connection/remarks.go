package connection

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/internal/say"
	"deckhand/store"
)

// These are Markdown.
var (
	readAt     = say.New("Source: `%s`, read %s.", "数据来源：`%s`，读取于 %s。")
	readBefore = say.New("Earlier in this conversation: `%s`, read %s.", "本次对话早先的数据来源：`%s`，读取于 %s。")
	wasCut     = say.New("A limit cut `%s` short after %d rows, so any figure from it is incomplete.", "`%s` 达到上限，只保留了 %d 行，因此由它得出的数字并不完整。")
)

// sourceRemarks names each connection that a task read, with the time of its last reading, and each result that a limit cut.
// The program says it, since a model may forget to. A follow-up that only works on earlier results is told how old those are.
func sourceRemarks(env *agent.ToolEnv) []string {
	task := withDelegates(env, env.TaskEvents())
	sources, phrase := readIn(task), readAt
	if len(sources) == 0 && history.UsedSandbox(task) {
		sources, phrase = readIn(builtOn(withDelegates(env, env.LeadEvents()), task)), readBefore
	}
	var names, sentences, cuts []string
	latest := map[string]time.Time{}
	for _, source := range sources {
		if _, seen := latest[source.Name]; !seen {
			names = append(names, source.Name)
		}
		if latest[source.Name] = source.Read; source.Cut {
			cuts = append(cuts, wasCut.In(env.Language(), source.File, source.Rows))
		}
	}
	for _, name := range names {
		sentences = append(sentences, phrase.In(env.Language(), name, say.DateAndTime(latest[name], env.Account().Zone)))
	}
	if len(sentences) == 0 {
		return nil
	}
	return []string{strings.Join(append(sentences, cuts...), " ")}
}

func withDelegates(env *agent.ToolEnv, part []store.Event) []store.Event {
	whole, err := env.Jobs.WithDelegates(env.LeadEvents(), part)
	if err != nil {
		slog.Warn("cannot tell which connections the sub-agents read", "error", err)
		return part
	}
	return whole
}

// builtOn returns the earlier events whose data a task may have used: those of a container that
// it worked in too, where their variables may have lived on, and those whose file it names.
func builtOn(earlier, task []store.Event) []store.Event {
	var written strings.Builder
	boxes := map[string]bool{}
	for _, event := range task {
		if event.Result != nil && event.Result.Box != "" {
			boxes[event.Result.Box] = true
		} else if event.Reply != nil {
			for _, call := range event.Reply.Calls {
				written.WriteString(call.Arguments)
			}
		}
	}
	isNamed := func(source store.Source) bool {
		return source.File != "" && strings.Contains(written.String(), source.File)
	}
	return slices.DeleteFunc(slices.Clone(earlier), func(event store.Event) bool {
		return event.Result == nil || !boxes[event.Result.Box] && !slices.ContainsFunc(event.Result.Sources, isNamed)
	})
}

func readIn(events []store.Event) (sources []store.Source) {
	for _, event := range events {
		if event.Result != nil {
			sources = append(sources, event.Result.Sources...)
		}
	}
	return slices.DeleteFunc(sources, func(source store.Source) bool { return source.Read.IsZero() })
}
