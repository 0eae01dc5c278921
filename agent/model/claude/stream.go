package claude

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/anthropics/anthropic-sdk-go/packages/ssestream"

	"deckhand/store"
)

// StreamError is the JSON of an error that came within a stream.
type StreamError string

func (e StreamError) Error() string { return string(e) }

// Stream is a reply on its way.
type Stream struct {
	events  *ssestream.Stream[anthropic.MessageStreamEventUnion]
	message anthropic.Message
	sent    digest
	writing bool
	// hasUpdates is as [Request.Updates].
	hasUpdates bool
}

// Open sends a request. Its errors are the [Doer]'s.
func (c *Client) Open(ctx context.Context, request Request) (*Stream, error) {
	params, sent := request.params()
	var options []option.RequestOption
	if request.Updates {
		options = append(options, option.WithHeader("anthropic-beta", anthropic.AnthropicBetaThinkingDisplayUpdates2026_08_18))
	}
	events := c.messages.NewStreaming(ctx, params, options...)
	if err := events.Err(); err != nil {
		return nil, err
	}
	return &Stream{events: events, sent: sent, hasUpdates: request.Updates}, nil
}

// Next takes in one event. At the stream's end it returns [io.EOF].
func (s *Stream) Next() error {
	if !s.events.Next() {
		if refusal, ok := errors.AsType[*anthropic.Error](s.events.Err()); ok {
			return StreamError(refusal.RawJSON())
		}
		return cmp.Or(s.events.Err(), io.EOF)
	}
	event := s.events.Current()
	s.writing = event.Delta.Type == "text_delta"
	return s.message.Accumulate(event)
}

// Close ends the request.
func (s *Stream) Close() error { return s.events.Close() }

// Writing reports whether more should follow at once. Thinking and a call's arguments may be held back for minutes.
func (s *Stream) Writing() bool { return s.writing }

// StopReason is the API's word for why the reply ended, and empty until it has.
func (s *Stream) StopReason() string { return string(s.message.StopReason) }

// Size returns the number of blocks so far, and the bytes in them.
func (s *Stream) Size() (blocks, bytes int) {
	for i := range s.message.Content {
		b := &s.message.Content[i]
		bytes += len(b.Text) + len(b.Input) + len(b.Thinking) + len(b.Signature) + len(b.Data)
	}
	return len(s.message.Content), bytes
}

// Reply returns what there is so far. Only one that has ended keeps its thinking.
func (s *Stream) Reply() *store.Reply {
	used := s.message.Usage
	reply := &store.Reply{Opaque: store.Opaque{}, Usage: store.Usage{
		// The API's own count of input leaves out all that touched the cache.
		Input:  int(used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens),
		Cached: int(used.CacheReadInputTokens), CacheWrites: int(used.CacheCreationInputTokens), Output: int(used.OutputTokens),
	}}
	var parts []part
	var texts []string
	for _, b := range s.message.Content {
		switch {
		case b.Type == thinkingPart && b.Signature != "", b.Type == redactedPart: // thinking that was cut off has no signature
			parts = append(parts, part{Type: b.Type, Thinking: b.Thinking, Signature: b.Signature, Data: b.Data})
			if s.hasUpdates && s.StopReason() == callPart && strings.TrimSpace(b.Thinking) != "" {
				parts[len(parts)-1].Length, texts = len(b.Thinking), append(texts, b.Thinking)
			}
		case b.Type == textPart && strings.TrimSpace(b.Text) != "": // the API writes blank text, but will not take it back
			parts, texts = append(parts, part{Type: textPart, Length: len(b.Text), text: b.Text}), append(texts, b.Text)
		case b.Type == callPart:
			call := store.Call{ID: b.ID, Name: b.Name, Arguments: string(b.Input)}
			parts, reply.Calls = append(parts, part{Type: callPart, call: call}), append(reply.Calls, call)
		}
	}
	if reply.Text = strings.Join(texts, betweenTexts); s.StopReason() != "" {
		reply.Opaque = keepThinking(parts, s.sent)
	}
	return reply
}
