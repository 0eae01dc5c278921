// Package figures checks, before an answer is posted, that each of its figures came from somewhere: a tool's output,
// a file's profile or the person's own words. That shows where a figure came from, and not that the method was right.
package figures

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/feature"
	"deckhand/feature/figures/internal/numeral"
	"deckhand/internal/markdown"
	"deckhand/internal/say"
	"deckhand/store"
)

const noticeKind store.NoticeKind = "figures"

const objection = "Your answer was not sent. These figures are in no output of a tool, no profile and none of the person's words: %s. " +
	"Compute and print each one with code (printing a number that you typed does not count), or correct it, or leave it out. " +
	"Make again any document that has a wrong one. Then give your whole answer again, without mention of this note."

var (
	oneTraced   = say.New("%d of 1 figure traced", "已溯源 %d/1 个数字")
	manyTraced  = say.New("%d of %d figures traced", "已溯源 %d/%d 个数字")
	notTraced   = say.New("I couldn't trace these to anything that I computed or read, so check them before you use them: %s.", "以下数字在我计算或读到的内容里找不到出处，使用前请先核对：%s。")
	inFile      = say.New("%s (in %s)", "%s（见 %s）")
	fromPerson  = say.New("what you wrote", "你写的内容")
	fromProfile = say.New("the profile of %s", "%s 的概况")
	fromNotice  = say.New("what I was told before the task", "任务开始前我得到的信息")
)

// Plugin is the check.
type Plugin struct{}

// Start implements [feature.Plugin].
func (*Plugin) Start(feature.Host) (feature.Feature, error) {
	return feature.Feature{Review: review}, nil
}

// claim is a figure in the answer or, if file is set, in a document that goes with it.
type claim struct {
	numeral.Figure
	file string
}

func review(ctx context.Context, env *agent.ToolEnv, answer agent.Proposal) (r agent.Review) {
	claims, err := claimsIn(ctx, env, answer)
	if len(claims) == 0 || ctx.Err() != nil {
		return r
	}
	language := env.Language()
	var sourcesErr error
	r.Traces, sourcesErr = traceInLog(ctx, env, claims, language)
	if err = cmp.Or(err, sourcesErr); err != nil {
		slog.WarnContext(ctx, "cannot read all that an answer's figures are checked against", "error", err)
	}
	if len(r.Traces) == 0 {
		return r
	}
	missing := slices.DeleteFunc(slices.Clone(r.Traces), store.Trace.Found)
	r.Receipt = receiptOf(len(r.Traces), len(r.Traces)-len(missing)).In(language)
	if len(missing) == 0 {
		return r
	}
	r.Remark = notTraced.In(language, markdown.Escape(list(missing, 12, language)))
	if history.Notices(env.TaskEvents(), noticeKind) == 0 {
		r.Objection = &store.Notice{Kind: noticeKind, Text: fmt.Sprintf(objection, list(missing, 40, say.English))}
	}
	return r
}

// traceInLog reads the old part of a long log only if the rest lacks a figure, or could have one from an old answer.
func traceInLog(ctx context.Context, env *agent.ToolEnv, claims []claim, language say.Language) ([]store.Trace, error) {
	recent, err := sourcesOf(env.Events(), env.Jobs)
	traces := recent.trace(ctx, claims, language)
	isSettled := len(traces) > 0 && !recent.looksBack && !slices.ContainsFunc(traces, func(t store.Trace) bool { return !t.Found() })
	if isSettled || store.Outlined(env.Events()) == 0 {
		return traces, err
	}
	log, logErr := env.WholeLog()
	all, err := sourcesOf(log, env.Jobs)
	return all.trace(ctx, claims, language), cmp.Or(logErr, err)
}

func receiptOf(all, traced int) say.Text {
	if all == 1 {
		return oneTraced.With(traced)
	}
	return manyTraced.With(traced, all)
}

func list(traces []store.Trace, most int, language say.Language) string {
	var names []string
	for _, trace := range traces[:min(len(traces), most)] {
		if trace.File == "" {
			names = append(names, trace.Figure)
		} else {
			names = append(names, inFile.In(language, trace.Figure, trace.File))
		}
	}
	if len(traces) > most {
		names = append(names, say.Others.Count(len(traces)-most).In(language))
	}
	return strings.Join(names, "; ") // a figure may have a comma
}
