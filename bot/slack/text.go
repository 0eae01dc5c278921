package slack

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"deckhand/bot/internal/remote"
)

var (
	token        = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	dateToken    = regexp.MustCompile(`^!date\^(\d+)\^([^^]*)\^?(.*)`)
	dateFields   = regexp.MustCompile(`\{\w+\}(?:(?:,| at)? \{\w+\})*`)
	mentionToken = regexp.MustCompile(`<(@\w+|!here|!channel|!everyone|!subteam\^\w+)(?:\|[^<>]*)?>[:,]? ?`)

	// These three are all that Slack escapes.
	escape   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	unescape = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace
)

// mentioned lists whom a text names, such as "@U1" or "!here".
func mentioned(text string) []string {
	var names []string
	for _, match := range mentionToken.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

func withoutMention(text, user string) string {
	return mentionToken.ReplaceAllStringFunc(text, func(mention string) string {
		if mentioned(mention)[0] == "@"+user {
			return ""
		}
		return mention
	})
}

func paragraphs(texts ...string) string { return strings.TrimSpace(remote.Join("\n\n", texts...)) }

// decode turns Slack's text into what the person typed. Tokens go first, so
// that typed angle brackets are never taken for one.
func (v view) decode(text string) string {
	return unescape(token.ReplaceAllStringFunc(withoutMention(text, v.addressee), func(whole string) string {
		match := token.FindStringSubmatch(whole)
		target, label := match[1], match[2]
		if date := dateToken.FindStringSubmatch(target); date != nil {
			seconds, _ := strconv.ParseInt(date[1], 10, 64)
			return spellDate(seconds, date[2], date[3])
		}
		switch sigil, name := target[:1], target[1:]; {
		case sigil == "@" && label == "":
			return escape(v.mention(name))
		case sigil == "@", sigil == "#":
			return sigil + cmp.Or(strings.TrimPrefix(label, sigil), name)
		case sigil == "!":
			return cmp.Or(label, "@"+strings.TrimPrefix(name, "subteam^"))
		default:
			return spellLink(target, label)
		}
	}))
}

func spellLink(url, label string) string {
	// Slack links whatever looks like an address, "main.py" included.
	for _, scheme := range []string{"", "http://", "https://", "mailto:", "tel:"} {
		if url == scheme+label {
			return label
		}
	}
	if label == "" || url == "" {
		return label + url
	}
	return label + " (" + url + ")"
}

// spellDate fills in a date's format, such as "Due {date} at {time}".
func spellDate(seconds int64, format, url string) string {
	return spellLink(url, cmp.Or(dateFields.ReplaceAllLiteralString(format, remote.Moment(seconds)), remote.Moment(seconds)))
}
