package thread

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/feature/provenance"
	"deckhand/feature/versions"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

const (
	// maxSearched is how many of a chat's latest conversations are read, and maxFound how many pieces of work are shown.
	maxSearched, maxFound = 500, 8
	// maxFetched bounds the files that come with one.
	maxFetched = 100
	// idLength is how much of its id names a piece of work.
	idLength = 6
)

type arguments struct {
	Search string `json:"search,omitempty"`
	Fetch  string `json:"fetch,omitempty" jsonschema:"a found id"`
}

func (p *Plugin) tool() agent.Tool {
	return agent.NewTool(agent.Spec[arguments]{
		Name: "channel_work", Description: "Find anyone's earlier work in this chat.", Run: p.run, SharedOnly: true,
		Line: agent.FixedLine[arguments](stepSearch),
	})
}

var stepSearch = say.New("Looking through earlier work in this chat", "查找这个聊天里之前的工作")

func (p *Plugin) run(ctx context.Context, env *agent.ToolEnv, a arguments) (store.Result, error) {
	var parts []contribution
	if err := env.Store.View(func(tx *store.Tx) error {
		for _, c := range slices.Backward(tx.Conversations().InChat(env.Seat().Thread)) {
			if c.Work != env.Conversation.Work && strings.HasPrefix(c.Work, a.Fetch) && len(parts) < maxSearched && p.isOffered(tx, c, env.Seat().Thread) {
				part := contributionOf(tx, c, 0)
				part.isOpen = p.judge.MayRead(tx, env.Seat(), c.Seat)
				parts = append(parts, part)
			}
		}
		return nil
	}); err != nil {
		return store.Result{}, err
	}
	if a.Fetch == "" {
		location, _ := env.Account().Location()
		return search(parts, strings.Fields(strings.ToLower(a.Search)), location), nil
	} else if len(a.Fetch) != idLength || len(parts) == 0 {
		return store.Result{}, errors.New("no work here has that id; search first")
	}
	return p.fetch(ctx, env, parts, path.Join("earlier", a.Fetch))
}

// hit is the task of a piece of work that best matches a search.
type hit struct {
	contribution
	entry
	score int
}

func (h hit) compare(other hit) int {
	return cmp.Or(cmp.Compare(h.score, other.score), h.at.Compare(other.at))
}

// search reads only what was visible in the chat, so not even the order of its results tells anyone more than that.
func search(parts []contribution, words []string, location *time.Location) store.Result {
	best := map[string]hit{}
	for _, part := range parts {
		for _, task := range history.Tasks(part.events) {
			h, whole := hit{contribution: part}, ""
			for _, e := range visibleIn(task, part.author) {
				h.at, h.text, whole = e.at, history.Lines(h.text, trim.Abridged(trim.OneLine(e.text), 300)), whole+"\n"+strings.ToLower(e.text)
			}
			for _, word := range words {
				if strings.Contains(whole, word) {
					h.score++
				}
			}
			if h.text != "" && h.compare(best[part.Work]) > 0 {
				best[part.Work] = h
			}
		}
	}
	hits := slices.SortedFunc(maps.Values(best), func(a, b hit) int { return b.compare(a) })
	if len(hits) == 0 {
		return store.Result{Text: "This chat has no other work."}
	}
	opening := "Nothing has those words, so these are the latest."
	if len(words) == 0 || hits[0].score > 0 {
		opening, hits = "", slices.DeleteFunc(hits, func(h hit) bool { return len(words) > 0 && h.score == 0 })
	}
	var found []string
	var shown []contribution
	for _, h := range hits[:min(len(hits), maxFound)] {
		heading := fmt.Sprintf("id %.*s, %s", idLength, h.Work, h.at.In(location).Format("2 Jan 2006 15:04"))
		if !h.isOpen {
			heading += " (only what was posted can be fetched: its sources are not open to this person)"
		}
		found, shown = append(found, history.Lines(heading, trim.Abridged(h.text, 1000))), append(shown, contribution{events: h.events})
	}
	return store.Result{
		Text: history.Lines(opening, history.Untrusted(strings.Join(found, "\n\n"))), Payload: readings.New(reading{Unchecked: uncheckedIn(shown)}),
		Advice: "Give an id as fetch to get its steps and latest files. Do so before you build on it, since it may have changed later.",
	}
}

// fetch copies a piece of work's latest files into a folder of their own. The copy is not kept in step with the thread that it came from.
func (p *Plugin) fetch(ctx context.Context, env *agent.ToolEnv, parts []contribution, into string) (result store.Result, err error) {
	var now reading
	if _, err := p.admit(ctx, env, parts, &now); err != nil {
		return result, err
	}
	files, err := p.filesOf(env, parts)
	if err != nil {
		return result, err
	}
	if result.Text, result.Saved, err = p.retell(ctx, env, parts, env.Sandbox.Path(into)); err != nil {
		return result, err
	}
	var got, left []string
	for _, file := range files {
		name := fmt.Sprintf("%.200q", history.WithoutImpostors(file.Name))
		if len(got) == maxFetched {
			left = append(left, name)
		} else if kept, err := keep(env, file, path.Join(into, file.Name)); err != nil {
			left = append(left, name)
		} else {
			got, result.Saved = append(got, name), append(result.Saved, kept)
		}
	}
	lines := []string{"It has no files."}
	if len(got) > 0 {
		lines[0] = fmt.Sprintf("Its latest files are now under %s/: %s", into, trim.Clip(strings.Join(got, ", "), 1000))
	}
	if len(left) > 0 {
		lines = append(lines, "Not fetched, being too large or too many: "+trim.Clip(strings.Join(left, ", "), 500))
	}
	result.Advice = history.Lines(slices.Concat(lines, each(closedAdvice, now.Closed), each(missedAdvice, now.Missed))...)
	result.Payload = readings.New(reading{Closed: now.Closed, Unchecked: uncheckedIn(parts)})
	return result, nil
}

// filesOf returns the files of the contributions that are open, and under posted/ the last of each name that the chat has seen of the rest.
func (p *Plugin) filesOf(env *agent.ToolEnv, parts []contribution) (files []versions.Latest, err error) {
	posted, fromOthers := map[string]versions.Latest{}, false
	for _, part := range slices.Backward(parts) {
		for _, file := range postedIn(part.events) {
			if name := path.Join("posted", path.Base(file.Name)); !part.isOpen {
				posted[name] = versions.Latest{Name: name, Size: file.Size, Path: env.Store.Path(part.ID, file)}
				fromOthers = fromOthers || part.Person != env.Seat().Person
			}
		}
	}
	err = env.Store.Update(func(tx *store.Tx) (err error) {
		if fromOthers {
			err = provenance.NoteOthersFiles(tx, env.Seat())
		}
		// Again, in the transaction that reads them, since the author may have used more while their latest version was awaited.
		files = p.Versions.Archive.LatestOf(tx, slices.DeleteFunc(openAmong(parts), func(c store.Conversation) bool { return p.Pass(tx, &c, env.Conversation) != nil }))
		return err
	})
	for _, name := range slices.Sorted(maps.Keys(posted)) {
		files = append(files, posted[name])
	}
	return files, err
}

func keep(env *agent.ToolEnv, file versions.Latest, name string) (store.File, error) {
	content, err := os.Open(file.Path)
	if err != nil {
		return store.File{}, err
	}
	defer func() { _ = content.Close() }()
	return env.Files.Keep(name, content, file.Size)
}
