package claude

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"deckhand/store"
)

// The API takes a block of thinking back only in its place, and only if all before it is as it was when the
// block was written. So a reply keeps the order of its blocks, and a digest of the conversation up to its own end.
// Where that no longer matches, as after a summary or an upgrade's new prompt, the reply goes without its thinking.

// thinkingKey, in a reply's Opaque, holds a [layout].
const thinkingKey = "thinking_blocks"

type layout struct {
	Parts  []part `json:"parts"`
	Digest digest `json:"digest"`
}

// The types of [part], as the API names them.
const thinkingPart, redactedPart, textPart, callPart = "thinking", "redacted_thinking", "text", "tool_use"

// betweenTexts joins a reply's blocks of text.
const betweenTexts = "\n\n"

// part is one block of a reply. Text and calls are stored in the reply itself.
type part struct {
	Type      string `json:"type"`
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`
	// Length is that of its share of the reply's text, in bytes. Thinking has one if it is words for the person.
	Length int `json:"length,omitempty"`

	text string
	call store.Call
}

// digest stands for a conversation up to some point.
type digest string

func (d digest) with(fields ...string) digest {
	hash := sha256.New()
	_, _ = io.WriteString(hash, string(d))
	for _, field := range fields {
		_, _ = fmt.Fprintf(hash, " %d %s", len(field), field)
	}
	return digest(fmt.Sprintf("%.12x", hash.Sum(nil)))
}

func (d digest) withParts(parts []part) digest {
	for _, p := range parts {
		d = d.with(p.Type, p.Thinking, p.Signature, p.Data, p.text, p.call.ID, p.call.Name, p.call.Arguments)
	}
	return d
}

// keepThinking returns the Opaque of a reply that followed sent.
func keepThinking(parts []part, sent digest) store.Opaque {
	for _, p := range parts {
		if p.Type == thinkingPart || p.Type == redactedPart {
			kept, _ := json.Marshal(layout{parts, sent.withParts(parts)})
			return store.Opaque{thinkingKey: kept}
		}
	}
	return store.Opaque{}
}

// partsToSend returns a reply's blocks, with its thinking if the API will take that after sent.
func partsToSend(reply *store.Reply, sent digest) (parts []part) {
	var kept layout
	if json.Unmarshal(reply.Opaque[thinkingKey], &kept) == nil && kept.fill(reply) && sent.withParts(kept.Parts) == kept.Digest {
		return kept.Parts
	}
	if reply.Text != "" {
		parts = append(parts, part{Type: textPart, text: reply.Text})
	}
	for _, call := range reply.Calls {
		parts = append(parts, part{Type: callPart, call: call})
	}
	return parts
}

// fill puts a reply's text and calls in their places, and reports whether they fit exactly.
func (l layout) fill(reply *store.Reply) bool {
	text, calls := reply.Text, reply.Calls
	for i := range l.Parts {
		switch p := &l.Parts[i]; {
		case p.Length > len(text), p.Type == callPart && len(calls) == 0:
			return false
		case p.Type == textPart:
			p.text, text = text[:p.Length], strings.TrimPrefix(text[p.Length:], betweenTexts)
		case p.Length > 0:
			text = strings.TrimPrefix(text[p.Length:], betweenTexts)
		case p.Type == callPart:
			p.call, calls = calls[0], calls[1:]
		}
	}
	return text == "" && len(calls) == 0
}
