package model

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"deckhand/store"
)

// habits are the ways in which a server wants its requests worded. A model's
// name gives a first guess, and refusals put it right. [habits.after] never goes
// back to a wording, so a call's rewordings come to an end.
type habits struct {
	// usesMessages is set for Anthropic's API.
	usesMessages bool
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
	// reasoning is the effort to ask for, if any. An older Claude wants a budget of tokens in its place.
	reasoning                  string
	wantsBudget, refusesEffort bool
	// wantsUpdates is set for a Claude that writes its words between calls as thinking, which is blank unless asked for.
	wantsUpdates bool
	// OpenAI wants the limit on a reply as max_completion_tokens, which some others refuse or ignore.
	wantsCompletionTokens, triedOtherField, refusesLimit bool
	// ceiling is the highest limit that the model takes, if it has said.
	ceiling int
	// limit, which lasts for one call, is the one to send, or zero.
	limit int
	// disown, which lasts for one call, treats the server's own earlier replies as another's.
	disown bool
}

// noReasoning is the effort that turns reasoning off.
const noReasoning = "none"

var (
	// These can reason, and do so only if asked. Others are left to their own default.
	unaskedModels = regexp.MustCompile(`(^|/)gpt-5\.[1-4](-(mini|nano))?(-[\d-]+)?$|claude-((opus|sonnet|haiku)-4|3[.-]7)`)
	budgetModels  = regexp.MustCompile(`claude-(3-7|(opus|sonnet|haiku)-4(-[0-5])?(-\d{8})?$)`)
	updatesModels = regexp.MustCompile(`claude-[a-z]+-([5-9]|\d\d)\b`)
	updatesWords  = regexp.MustCompile(`(?i)\bdisplay\b|anthropic-beta|beta flag`)
	openAIModels  = regexp.MustCompile(`^(gpt-\d|o\d)`)
	effortWords   = regexp.MustCompile(`(?i)reasoning[_. ]effort|effort parameter|output_config|thinking\.type|budget_tokens|Expected .thinking|` +
		`support (thinking|reasoning)|(thinking|reasoning)\W* is (not supported|mandatory)|(parameter|supplied|field)\W+(reasoning|thinking)\b`)

	responsesModels = regexp.MustCompile(`^(gpt-([6-9]|5\.([4-9]|\d\d))|(gpt-5|o\d).*-(pro|codex|deep-research)|codex-)`)
	responsesWords  = regexp.MustCompile(`(?i)v1/responses|responses api|not supported in the v1/chat|chatCompletion operation does not work|OperationNotSupported`)
	signatureWords  = regexp.MustCompile(`(?i)thought[ _]?signature`)
)

func habitsOf(name string) habits {
	return habits{
		needsResponses:  responsesModels.MatchString(name),
		wantsBudget:     budgetModels.MatchString(name),
		wantsUpdates:    updatesModels.MatchString(name),
		wantsReasoning:  strings.HasPrefix(name, "deepseek-") && !strings.Contains(name, ":"), // a tag is Ollama's
		wantsSignatures: strings.HasPrefix(strings.TrimPrefix(name, "models/"), "gemini-"),
	}
}

// firstHabits adds to [habitsOf] what the address and the settings say.
func firstHabits(config Config) habits {
	h := habitsOf(config.Name)
	h.usesMessages, h.reasoning = config.SpeaksAnthropic(), config.Reasoning
	h.wantsCompletionTokens = config.BaseURL == "" || openAIModels.MatchString(config.Name) || strings.HasSuffix(config.Endpoint(), "/openai/v1")
	switch {
	case config.Reasoning == "off":
		h.reasoning = noReasoning
	case config.Reasoning != "" || h.usesMessages:
	case unaskedModels.MatchString(config.Name), strings.HasSuffix(config.host(), ".azure.com"): // a deployment's name need not tell its model
		h.reasoning = "medium"
	}
	return h
}

func (h habits) usesResponses() bool { return h.needsResponses && !h.lacksResponses && !h.usesMessages }

// after returns the habits to try after a fault, unchanged if there are none.
// hasMarks says whether the history holds anything that only its source would take.
func (h habits) after(f *fault, hasMarks bool) habits {
	// OpenRouter wants credit for the whole limit before it begins.
	if afforded := figureAfter(affordWords, f.words) * 9 / 10; afforded >= leastLimit && (h.limit == 0 || afforded < h.limit) {
		h.limit = afforded
		return h
	}
	if f.outcome != store.ModelRefused && f.outcome != store.ModelUnknown || f.blind {
		return h
	}
	says := func(words string) bool { return strings.Contains(f.words, words) }
	noSuchPath := f.outcome == store.ModelUnknown && !unknownWords.MatchString(f.words) ||
		f.status == http.StatusMethodNotAllowed || f.status == http.StatusNotImplemented
	switch {
	case h.usesResponses() && noSuchPath:
		h.lacksResponses = true
	case !h.needsResponses && !h.usesMessages && (responsesWords.MatchString(f.words) || h.reasoning == "" && says("reasoning_effort")):
		h.needsResponses = true
	case h.lacksResponses && !h.reasoningOff && says("reasoning_effort"):
		h.reasoningOff, h.reasoning = true, noReasoning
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
	case h.usesMessages && h.wantsUpdates && updatesWords.MatchString(f.words):
		h.wantsUpdates = false
	case (h.reasoning != "" || h.usesMessages) && !h.refusesEffort && effortWords.MatchString(f.words):
		return h.afterEffort()
	case h.limit > 0 && limitWords.MatchString(f.words):
		return h.afterLimit(f)
	case hasMarks && f.outcome == store.ModelRefused:
		h.disown = true // a signature can expire, or belong to a key that has since been changed
	}
	return h
}

// afterEffort is [habits.after] for a refusal of the way in which reasoning was asked for.
func (h habits) afterEffort() habits {
	switch {
	case h.reasoning == noReasoning: // some models cannot stop, so the least is the nearest
		h.reasoning = "low"
	case h.usesMessages && !h.wantsBudget:
		h.wantsBudget = true
	default:
		h.reasoning, h.refusesEffort = "", true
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
	} else if h.usesMessages {
		source += "/messages"
	}
	return source
}
