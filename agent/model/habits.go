package model

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"deckhand/store"
)

// habits are the ways in which a server wants its requests worded. A model's
// name gives a first guess, and refusals put it right. [habits.after] only ever
// sets fields, so a call's rewordings come to an end.
type habits struct {
	// A model that needs the Responses API may sit behind a proxy that lacks it.
	// Some can then still call tools, with their reasoning off.
	needsResponses, lacksResponses, reasoningOff bool
	// DeepSeek wants reasoning_content on every reply, and others on none.
	wantsReasoning, refusesReasoning bool
	// Gemini wants a signature on each step's first call.
	wantsSignatures bool
	// Mistral wants ids of nine characters, and a reply between a result and the user.
	wantsShortIDs, wantsBridges bool
	refusesStreamOptions        bool
	// disown, which lasts for one call, treats the server's own earlier replies as another's.
	disown bool
}

var (
	responsesModels = regexp.MustCompile(`^(gpt-([6-9]|5\.([4-9]|\d\d))|(gpt-5|o\d).*-(pro|codex|deep-research)|codex-)`)
	responsesWords  = regexp.MustCompile(`(?i)v1/responses|responses api|reasoning_effort|not supported in the v1/chat|chatCompletion operation does not work|OperationNotSupported`)
	signatureWords  = regexp.MustCompile(`(?i)thought[ _]?signature`)
)

func habitsOf(name string) habits {
	return habits{
		needsResponses:  responsesModels.MatchString(name),
		wantsReasoning:  strings.HasPrefix(name, "deepseek-") && !strings.Contains(name, ":"), // a tag is Ollama's
		wantsSignatures: strings.HasPrefix(strings.TrimPrefix(name, "models/"), "gemini-"),
	}
}

func (h habits) usesResponses() bool { return h.needsResponses && !h.lacksResponses }

// after returns the habits to try after a fault, unchanged if there are none.
// hasMarks says whether the history holds anything that only its source would take.
func (h habits) after(f *fault, hasMarks bool) habits {
	if f.outcome != store.ModelRefused && f.outcome != store.ModelUnknown || f.blind {
		return h
	}
	says := func(words string) bool { return strings.Contains(f.words, words) }
	noSuchPath := f.outcome == store.ModelUnknown && !unknownWords.MatchString(f.words) ||
		f.status == http.StatusMethodNotAllowed || f.status == http.StatusNotImplemented
	switch {
	case h.usesResponses() && noSuchPath:
		h.lacksResponses = true
	case !h.needsResponses && responsesWords.MatchString(f.words):
		h.needsResponses = true
	case h.lacksResponses && !h.reasoningOff && says("reasoning_effort"):
		h.reasoningOff = true
	case !h.wantsReasoning && says("reasoning_content"):
		h.wantsReasoning = true
	case !h.refusesReasoning && says("reasoning_content"):
		h.refusesReasoning = true
	case !h.wantsSignatures && signatureWords.MatchString(f.words):
		h.wantsSignatures = true
	case !h.wantsShortIDs && says("length of 9"):
		h.wantsShortIDs = true
	case !h.wantsBridges && says("after role 'tool'"):
		h.wantsBridges = true
	case !h.refusesStreamOptions && says("stream_options"):
		h.refusesStreamOptions = true
	case hasMarks && f.outcome == store.ModelRefused:
		h.disown = true // a signature can expire, or belong to a key that has since been changed
	}
	return h
}

// source is a [store.Reply.Source]. It leaves out any password in the URL.
func (c *Client) source(h habits) string {
	source := c.config.Name
	if address, err := url.Parse(c.baseURL); err == nil {
		source += " at " + address.Host + address.Path
	}
	if h.usesResponses() {
		source += "/responses"
	}
	return source
}
