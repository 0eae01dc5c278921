package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"deckhand/store"
)

// apiError is a refusal from the endpoint, in whichever shape it came.
type apiError struct {
	status  int
	wait    time.Duration
	message string
	// labels holds its type, code and param.
	labels string
}

func (e *apiError) Error() string { return fmt.Sprintf("status %d: %.500s", e.status, e.message) }

// newAPIError takes a status of zero for an error that came within a stream.
func newAPIError(status int, header http.Header, body []byte) *apiError {
	type fields struct {
		Message           string
		Type, Code, Param any
	}
	var outer struct {
		fields
		Error json.RawMessage
	}
	_ = json.Unmarshal(bytes.Trim(body, "[] \r\n"), &outer) // Gemini wraps it in an array
	found := outer.fields
	if json.Unmarshal(outer.Error, &found) != nil {
		_ = json.Unmarshal(outer.Error, &found.Message)
	}
	if code, ok := found.Code.(float64); ok && status == 0 {
		status = int(code)
	}
	return &apiError{
		status: status, wait: retryAfter(header),
		message: cmp.Or(found.Message, strings.Join(strings.Fields(string(body)), " ")),
		labels:  fmt.Sprintln(found.Type, found.Code, found.Param),
	}
}

func retryAfter(header http.Header) time.Duration {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return time.Duration(ms * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		return time.Duration(seconds * float64(time.Second))
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	return 0
}

// fault says what to do about an error. Only [store.ModelDown] is retried.
type fault struct {
	cause   error
	outcome store.Outcome
	wait    time.Duration
	// images is set if the request may pass without them, and blind if the model takes none at all.
	images, blind bool
	// limited is set for a rate limit, which all calls share.
	limited bool
}

// For these, many servers give nothing but words.
var (
	overflowWords = regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|context (window|size|length)|prompt is too long|input token count`)
	quotaWords    = regexp.MustCompile(`insufficient_quota|credit_balance_exhausted|spend_limit_reached`)
	blindWords    = regexp.MustCompile(`(?i)(image[ _](input|url)s?|vision|multimodal).*support|(support|required for|unknown variant).*(image[ _](input|url)|images|vision|multimodal)`)
)

func classify(err error, hasImages bool) fault {
	f := fault{cause: err, outcome: store.ModelDown}
	api, ok := errors.AsType[*apiError](err)
	if !ok {
		if toolsNeedReasoningOff(err) || errors.Is(err, openai.ErrReasoningEffortUnsupported) || errors.Is(err, openai.ErrChatCompletionInvalidModel) {
			f.outcome = store.ModelRefused
		}
		return f
	}
	f.cause, f.wait = api, api.wait
	words := api.labels + api.message
	switch status := api.status; {
	case quotaWords.MatchString(words), status == http.StatusPaymentRequired && api.wait == 0:
		f.outcome = store.ModelNoQuota
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		f.outcome = store.ModelBadKey
	case status == http.StatusTooManyRequests:
		f.limited = true
	case status == http.StatusRequestTimeout, status == http.StatusPaymentRequired:
	case overflowWords.MatchString(words):
		f.outcome = store.ContextFull
	case hasImages && blindWords.MatchString(words):
		f.outcome, f.images, f.blind = store.ModelRefused, true, true
	case status == http.StatusNotFound:
		f.outcome = store.ModelUnknown
	case status >= http.StatusBadRequest && status < http.StatusInternalServerError:
		f.outcome, f.images = store.ModelRefused, hasImages
	}
	return f
}

func toolsNeedReasoningOff(err error) bool {
	api, ok := errors.AsType[*apiError](err)
	return errors.Is(err, openai.ErrReasoningToolsRequireResponses) || ok && strings.Contains(api.labels, "reasoning_effort")
}
