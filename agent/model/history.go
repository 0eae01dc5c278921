package model

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/store"
)

// disownedKey, in a reply's Opaque, says that the server had refused what the replies before it carry.
const disownedKey = "disowned"

// maxDepth is how far arguments may nest. Servers parse them again, some by recursion.
const maxDepth = 32

var (
	// An id that any server takes, one that its own source should, and one that Mistral does.
	portableID = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,40}$`)
	printedID  = regexp.MustCompile(`^[!-~]+$`)
	shortID    = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)

	notInNames = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
)

// mend returns a history that the server at source will take, whatever a model
// once wrote and whichever model it was: replayed as it is, one bad reply would
// have every later request refused. A turn's mending depends only on earlier
// turns, which keeps each request a prefix of the next.
func mend(turns []history.Turn, source string, h habits) []history.Turn {
	var mended []history.Turn
	used, trusted := map[string]bool{}, trustedFrom(turns)
	for i := 0; i < len(turns); i++ {
		turn := turns[i]
		if turn.Reply == nil { // the user's, or a result whose call is gone
			mended = append(mended, history.Turn{Text: orElse(turn.Text, "(empty)"), Images: turn.Images})
			continue
		}
		own := !h.disown && i >= trusted && isFrom(turn.Reply, source)
		reply := &store.Reply{Text: orElse(turn.Reply.Text, "")}
		if own {
			reply.Opaque = turn.Reply.Opaque
		}
		if reply.Text == "" && len(turn.Reply.Calls) == 0 {
			continue
		}
		mended = append(mended, history.Turn{Reply: reply})
		var results []history.Turn
		for ; i+1 < len(turns) && turns[i+1].Reply == nil && turns[i+1].CallID != ""; i++ {
			results = append(results, turns[i+1])
		}
		for _, call := range turn.Reply.Calls {
			var text string
			if at := slices.IndexFunc(results, func(result history.Turn) bool { return result.CallID == call.ID }); at >= 0 {
				text = results[at].Text
				results = slices.Delete(results, at, at+1)
			}
			form := portableID
			if own {
				form = printedID
			} else {
				call.Opaque = nil
			}
			if h.wantsShortIDs {
				form = shortID
			}
			call.ID, call.Name, call.Arguments = freeID(call.ID, form, used), validName(call.Name), validArguments(call.Arguments)
			reply.Calls = append(reply.Calls, call)
			mended = append(mended, history.Turn{CallID: call.ID, Text: orElse(text, "(no output)")})
		}
		for _, stray := range results {
			mended = append(mended, history.Turn{Text: orElse(stray.Text, "(empty)")})
		}
	}
	if len(mended) == 0 || mended[len(mended)-1].Reply != nil { // some would take it for a reply to finish, and others refuse
		mended = append(mended, history.Turn{Text: "Go on."})
	}
	return mended
}

// isFrom gives the benefit of the doubt to a reply that names no source.
func isFrom(reply *store.Reply, source string) bool {
	return reply.Source == source || reply.Source == ""
}

// trustedFrom returns the index of the first turn that no server has disowned.
func trustedFrom(turns []history.Turn) int {
	for i, turn := range slices.Backward(turns) {
		if turn.Reply != nil && turn.Reply.Opaque[disownedKey] != nil {
			return i
		}
	}
	return 0
}

// hasOwnMarks reports whether disowning a history would change it.
func hasOwnMarks(turns []history.Turn, source string) bool {
	return slices.ContainsFunc(turns[trustedFrom(turns):], func(turn history.Turn) bool {
		if turn.Reply == nil || !isFrom(turn.Reply, source) {
			return false
		}
		for name := range turn.Reply.Opaque {
			if name != disownedKey && name != seenKey {
				return true
			}
		}
		return slices.ContainsFunc(turn.Reply.Calls, func(call store.Call) bool {
			return len(call.Opaque) > 0 || !portableID.MatchString(call.ID)
		})
	})
}

func orElse(text, blank string) string {
	if strings.TrimSpace(text) == "" {
		return blank
	}
	return text
}

// freeID keeps an id that is new and of the right form, and derives one from any other.
func freeID(id string, form *regexp.Regexp, used map[string]bool) string {
	for used[id] || !form.MatchString(id) {
		id = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, len(used), id)))[:9]
	}
	used[id] = true
	return id
}

func validName(name string) string {
	name = orElse(notInNames.ReplaceAllString(name, "_"), "_")
	return name[:min(len(name), 64)]
}

func validArguments(arguments string) string {
	var fields map[string]any
	if json.Unmarshal([]byte(arguments), &fields) != nil || fields == nil || depth(fields) > maxDepth {
		return "{}"
	}
	// Half of a surrogate pair passes for JSON in Go, and not in every parser.
	if !utf8.ValidString(arguments) || strings.Contains(arguments, `\ud`) || strings.Contains(arguments, `\uD`) {
		whole, _ := json.Marshal(fields)
		return string(whole)
	}
	return arguments
}

func depth(value any) (deepest int) {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			deepest = max(deepest, depth(inner))
		}
	case []any:
		for _, inner := range value {
			deepest = max(deepest, depth(inner))
		}
	}
	return deepest + 1
}

// pictures returns a turn's text, and those of its images that can still be sent, as data URLs.
func pictures(turn history.Turn) (text string, urls []string) {
	for _, path := range turn.Images {
		data, _ := os.ReadFile(path)
		switch kind := http.DetectContentType(data); kind {
		case "image/png", "image/jpeg", "image/gif", "image/webp":
			urls = append(urls, "data:"+kind+";base64,"+base64.StdEncoding.EncodeToString(data))
		default:
			turn.Text += " One of them is no longer available."
		}
	}
	return turn.Text, urls
}

// object is a part of a request. go-openai's own types have no room for the fields that providers want back.
type object map[string]any

// echo adds those of the named fields that opaque has.
func (o object) echo(opaque store.Opaque, names ...string) object {
	for _, name := range names {
		if value := opaque[name]; json.Valid(value) {
			o[name] = json.RawMessage(strings.ToValidUTF8(string(value), "\uFFFD"))
		}
	}
	return o
}

func schemaOf(tool agent.Tool) json.RawMessage {
	if len(tool.Parameters) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return tool.Parameters
}
