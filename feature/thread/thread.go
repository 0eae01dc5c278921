// Package thread makes a thread in a channel or group one piece of work. Each person keeps a conversation and a
// sandbox of their own; what one has done reaches the others as data, if package provenance lets it.
//
// join.go says which piece of work a message belongs to. news.go tells the model of colleagues' steps, by retell.go,
// while package versions brings their files. search.go finds the chat's other work.
package thread

import (
	"slices"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/bot"
	"deckhand/feature"
	"deckhand/feature/provenance"
	"deckhand/feature/versions"
	"deckhand/internal/say"
	"deckhand/store"
)

// Plugin is shared work.
type Plugin struct {
	Versions *versions.Plugin   `kong:"-"`
	Systems  provenance.Systems `kong:"-"`

	agent  *agent.Agent
	people bot.People
	judge  provenance.Judge
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	p.agent, p.judge = host.Agent, provenance.Judge{Systems: p.Systems}
	p.Versions.ShareBy(p)
	return feature.Feature{
		Tools: []agent.Tool{p.tool()},
		// A summary covers it like any other step.
		Notices: []agent.Notice{{Kind: newsNotice, News: p.news, InSummary: func([]store.Event) string { return "" }}},
		Remarks: p.remarks,
		Extension: bot.Extension{
			OnStart: func(host *bot.Host) { p.people = host.People },
			WorkFor: p.WorkFor, Brings: p.brings, OnMessage: p.judge.OnMessage, AtForget: atForget, AtDeny: atDeny,
		},
	}, nil
}

// others returns the other people's conversations in a piece of work.
func (p *Plugin) others(tx *store.Tx, of *store.Conversation) []store.Conversation {
	if of.Thread.Private || of.Work == "" {
		return nil
	}
	return slices.DeleteFunc(tx.Conversations().InWork(of.Work), func(c store.Conversation) bool {
		return c.Person == of.Person || !p.isOffered(tx, c, of.Thread)
	})
}

// isOffered reports whether anything of a conversation may be seen in a chat. Nothing is of someone who has been shut out.
func (p *Plugin) isOffered(tx *store.Tx, c store.Conversation, in store.Thread) bool {
	account, _ := tx.Accounts().Get(c.Person)
	return !c.Thread.Private && c.Thread.Chat == in.Chat && c.Work != "" && p.people.Admits(account)
}

// Colleagues implements [versions.Sharing].
func (p *Plugin) Colleagues(tx *store.Tx, of *store.Conversation) []store.Conversation {
	return slices.DeleteFunc(p.others(tx, of), func(c store.Conversation) bool { return !p.judge.MayRead(tx, of.Seat, c.Seat) })
}

// Pass implements [versions.Sharing].
func (p *Plugin) Pass(tx *store.Tx, from, to *store.Conversation) error {
	if !tx.Conversations().Has(from.ID) { // and so neither is the record of its sources
		return provenance.ErrClosed
	}
	return p.judge.Pass(tx, from.Seat, to.Seat)
}

// brings keeps the chat's older copies of the work's files out of the folder, where they would give a second set of numbers.
func (p *Plugin) brings(tx *store.Tx, to *store.Conversation) (files []store.File) {
	for _, c := range p.Colleagues(tx, to) {
		events, _ := tx.Logs().Recent(&c) // at worst they come twice
		files = append(files, postedIn(slices.Concat(history.Tasks(events)...))...)
	}
	return slices.DeleteFunc(files, func(file store.File) bool { return !p.Versions.Archive.Fits(file.Size) })
}

// These are Markdown.
var (
	atForget = say.New(
		"In channels and groups, colleagues who have joined or fetched a piece of work keep their own copy of its steps and files.",
		"在频道和群组里，加入过或取用过某项工作的同事，仍会保留他们自己那份步骤和文件的副本。")
	atDeny = say.New(
		"Their work in channels and groups is no longer passed on or found. Colleagues keep the copies that they have already.",
		"其在频道和群组里的工作不会再被传递或搜索到。同事已有的副本仍会保留。")
)
