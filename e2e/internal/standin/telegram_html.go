package standin

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
)

const (
	telegramMaxEntities   = 100
	telegramMaxEntityData = 9500
)

var (
	telegramTags = strings.Fields("b strong i em u ins s strike del a code pre blockquote span tg-spoiler tg-emoji tg-time")
	// Any other named character reference stays as it was written.
	characterReference = regexp.MustCompile(`&(lt|gt|amp|quot|#[0-9]+|#x[0-9a-fA-F]+);`)
	startTagName       = regexp.MustCompile(`^<([^\s>]*)`)
	startTagRest       = regexp.MustCompile(`^(\s*[^\s=>]+(\s*=\s*("[^"]*"|'[^']*'|[\w.-]+))?)*\s*>`)
	endTag             = regexp.MustCompile(`^</([^\s>]*)\s*(>?)`)
	spoilerClass       = regexp.MustCompile(`class\s*=\s*["']?tg-spoiler\b`)
)

// htmlParser follows Telegram's HTML mode, which forgives nothing.
type htmlParser struct {
	open       []string
	entities   int
	entityData int
}

// parseTelegramHTML returns the text that a reader would see.
func parseTelegramHTML(source string) (string, error) {
	var parser htmlParser
	var visible strings.Builder
	for at := 0; at < len(source); {
		text, _, hasTag := strings.Cut(source[at:], "<")
		visible.WriteString(characterReference.ReplaceAllStringFunc(text, html.UnescapeString))
		at += len(text)
		if !hasTag {
			break
		}
		readTag := parser.startTag
		if strings.HasPrefix(source[at:], "</") {
			readTag = parser.endTag
		}
		length, err := readTag(source[at:], at)
		if err != nil {
			return "", err
		}
		at += length
	}
	if len(parser.open) > 0 {
		return "", unparsable(`Can't find end tag corresponding to start tag "%s"`, parser.open[len(parser.open)-1])
	}
	// Telegram would drop the entities past its limit without a word, which a test could miss.
	if parser.entities > telegramMaxEntities || parser.entityData > telegramMaxEntityData {
		return "", badRequest("ENTITIES_TOO_LONG")
	}
	return visible.String(), nil
}

func unparsable(format string, args ...any) error {
	return badRequest("can't parse entities: %s", fmt.Sprintf(format, args...))
}

func (p *htmlParser) startTag(rest string, at int) (length int, err error) {
	head := startTagName.FindString(rest)
	name, attributes := strings.ToLower(head[1:]), startTagRest.FindString(rest[len(head):])
	switch {
	case len(head) < len(rest) && !slices.Contains(telegramTags, name):
		return 0, unparsable(`Unsupported start tag "%s" at byte offset %d`, name, at)
	case attributes == "":
		return 0, unparsable("Unclosed start tag at byte offset %d", at)
	case name == "span" && !spoilerClass.MatchString(attributes):
		return 0, unparsable(`Tag "span" must have class "tg-spoiler" at byte offset %d`, at)
	}
	// A pre and the code inside it make one entity.
	if name != "code" || !slices.Contains(p.open, "pre") {
		p.entities++
	}
	p.entityData += len(attributes) - len(">")
	p.open = append(p.open, name)
	return len(head) + len(attributes), nil
}

func (p *htmlParser) endTag(rest string, at int) (length int, err error) {
	if len(p.open) == 0 {
		return 0, unparsable("Unexpected end tag at byte offset %d", at)
	}
	match, expected := endTag.FindStringSubmatch(rest), p.open[len(p.open)-1]
	if match[2] == "" {
		return 0, unparsable("Unclosed end tag at byte offset %d", at)
	}
	if name := strings.ToLower(match[1]); name != "" && name != expected {
		return 0, unparsable(`Unmatched end tag at byte offset %d, expected "</%s>", found "</%s>"`, at, expected, name)
	}
	p.open = p.open[:len(p.open)-1]
	return len(match[0]), nil
}
