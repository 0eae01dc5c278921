package slack

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"deckhand/bot/internal/remote"
)

// view writes out a message as a person sees it in Slack. The zero value leaves people as their ids.
type view struct {
	// addressee is the user whose mentions are left out.
	addressee string
	// nameOf returns nothing for a user whose name is not known.
	nameOf func(user string) string
}

// maxLookUps keeps one table of people within Slack's 100 look-ups a minute, which senders need too.
const maxLookUps = 50

// namingView looks up each person once. An id will do, so after a failure it asks no more.
func (d *directory) namingView(ctx context.Context, botID string) view {
	names, failed := map[string]string{"": "", botID: "Deckhand"}, false
	return view{nameOf: func(user string) string {
		if _, asked := names[user]; !asked && !failed && len(names) < maxLookUps {
			found, err := d.profile(ctx, user)
			names[user], failed = found.Name, err != nil
		}
		return names[user]
	}}
}

func (v view) name(user string) string {
	if v.nameOf == nil {
		return ""
	}
	return v.nameOf(user)
}

func (v view) mention(user string) string {
	if user == v.addressee {
		return ""
	}
	return "@" + cmp.Or(v.name(user), user)
}

// words is what a person wrote, then any tables that they pasted. What an app or a link added is in [view.additions].
func (v view) words(m message) string {
	var texts []string
	if m.BotID == "" && m.Text != "" { // Slack's own editor repeats the text as rich text
		texts = []string{v.decode(m.Text), v.blocks(without(m.Blocks, "rich_text"))}
	} else {
		text := v.body(m.Text, without(m.Blocks, "context"))
		texts = []string{strings.TrimPrefix(strings.TrimPrefix(text, ": "), ", ")} // what followed the addressee's name
	}
	for _, a := range m.Attachments {
		if a.isPaste() {
			texts = append(texts, v.blocks(a.Blocks))
		}
	}
	return paragraphs(texts...)
}

// additions is what the app through which a person wrote has put on their message.
func (v view) additions(m message) string {
	var texts []string
	if m.BotID != "" {
		texts = append(texts, v.blocks(slices.DeleteFunc(slices.Clone(m.Blocks), func(block element) bool { return !block.is("context") })))
	}
	for _, a := range m.Attachments {
		if !a.isPaste() && !a.isMessage() && !a.isPreview() {
			texts = append(texts, v.attachment(a))
		}
	}
	return paragraphs(texts...)
}

// appWords is what an app's message shows, apart from the messages and links that it refers to.
func (v view) appWords(m message) string {
	texts := []string{v.body(m.Text, m.Blocks)}
	for _, a := range m.Attachments {
		if !a.isMessage() && !a.isPreview() {
			texts = append(texts, v.attachment(a))
		}
	}
	return paragraphs(texts...)
}

// body is a message's blocks. Beside them its text is only a summary for notifications,
// unless they are mere tables, or one of them cannot be read.
func (v view) body(text string, blocks []element) string {
	if len(without(blocks, "table")) == 0 || slices.ContainsFunc(blocks, v.isIllegible) {
		return paragraphs(v.decode(text), v.blocks(blocks))
	}
	return cmp.Or(v.blocks(blocks), v.decode(text))
}

func without(blocks []element, kinds ...string) []element {
	return slices.DeleteFunc(slices.Clone(blocks), func(block element) bool { return block.is(kinds...) })
}

// attachment writes out an attachment from top to bottom. For a forwarded message, who wrote it and where is left to [view.author].
func (v view) attachment(a attachment) string {
	lines := []string{v.decode(a.Pretext)}
	if !a.isMessage() {
		lines = append(lines, unescape(a.Service), spellLink(a.AuthorLink, remote.Join(" ", unescape(a.Author), unescape(a.AuthorSubname))))
	}
	lines = append(lines, spellLink(a.TitleLink, v.decode(a.Title)))
	blocks, nested := a.Blocks, a.Attachments
	for _, shared := range a.Shared {
		others := slices.DeleteFunc(slices.Clone(blocks), func(block element) bool {
			return slices.ContainsFunc(shared.Message.Blocks, func(same element) bool { return reflect.DeepEqual(block, same) })
		})
		blocks = slices.Concat(shared.Message.Blocks, others)
		nested = slices.Concat(nested, shared.Message.Attachments)
	}
	if a.isMessage() {
		lines = append(lines, v.body(a.Text, blocks))
	} else {
		lines = append(lines, v.decode(a.Text), v.blocks(blocks))
	}
	for _, field := range a.Fields {
		lines = append(lines, remote.Join(": ", v.decode(field.Title), v.decode(field.Value)))
	}
	if a.Image != "" {
		lines = append(lines, "[picture: "+a.Image+"]")
	}
	for _, action := range a.Actions {
		delete(action, "name") // here it is an id
		lines = append(lines, v.element(action))
	}
	if !a.isMessage() {
		lines = append(lines, v.decode(a.Footer))
		if seconds, _ := strconv.ParseFloat(fmt.Sprint(a.TS), 64); seconds > 0 {
			lines = append(lines, remote.Moment(int64(seconds)))
		}
	}
	texts := []string{remote.Join("\n", lines...)}
	for _, inner := range nested {
		texts = append(texts, v.attachment(inner))
	}
	return cmp.Or(paragraphs(texts...), v.decode(a.Fallback))
}

// author is who wrote a forwarded message, and where.
func (v view) author(a attachment) string {
	name := cmp.Or(unescape(a.Author), unescape(a.AuthorSubname))
	if name == "" {
		name = v.name(a.AuthorID)
	}
	if a.Footer == "" {
		return name
	}
	return remote.Join(" ", name, "("+v.decode(a.Footer)+")")
}

// annotations is what shows around a message in a thread: its files' titles, and others' reactions.
func annotations(m message, botID string) string {
	var lines, reactions []string
	for _, f := range m.Files {
		title := unescape(f.Title)
		if f.isDocument() || title == f.Name || title+path.Ext(f.Name) == f.Name {
			title = ""
		}
		if about := remote.Join("; ", title, f.Description); about != "" {
			lines = append(lines, "[about "+f.Name+": "+about+"]")
		}
	}
	for _, reaction := range m.Reactions {
		if slices.Contains(reaction.Users, botID) {
			reaction.Count--
		}
		if reaction.Count > 0 {
			reactions = append(reactions, fmt.Sprintf(":%s: %d", reaction.Name, reaction.Count))
		}
	}
	if len(reactions) > 0 {
		lines = append(lines, "[reactions: "+strings.Join(reactions, ", ")+"]")
	}
	return strings.Join(lines, "\n")
}
