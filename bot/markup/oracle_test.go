package markup_test

import (
	"context"
	"encoding/xml"
	"errors"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"

	"deckhand/bot/markup"
	"deckhand/internal/markdown"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, values ...any)
}

// platform judges parts as the service would, sharing no code with the package.
type platform struct {
	name   string
	render func(string) []markup.Part
	// check fails on a part that is invalid or too large, and returns the text it shows.
	check func(failer, markup.Part) string
}

var onSlack, onTelegram = toTheEnd(markup.Slack), toTheEnd(markup.Telegram)

func toTheEnd(render func(context.Context, string) ([]markup.Part, error)) func(string) []markup.Part {
	return func(markdown string) []markup.Part {
		parts, err := render(context.Background(), markdown)
		if err != nil {
			panic(err)
		}
		return parts
	}
}

var platforms = []platform{{"Telegram", onTelegram, checkTelegram}, {"Slack", onSlack, checkSlack}}

var (
	numberedWord = regexp.MustCompile(`w\d+x`)
	anyTag       = regexp.MustCompile(`<([^>"]|"[^"]*")*>`)
	ping         = regexp.MustCompile(`<(!channel|!here|!everyone|!subteam|@U)`)
	ownBlock     = regexp.MustCompile(`<(h\d|hr|table)>`)
)

// checkDocument checks every part, and that the numbered words all show, in order.
func (p platform) checkDocument(t failer, markdown string) {
	t.Helper()
	var rich, plain string
	for _, part := range p.render(markdown) {
		rich += strings.TrimSpace(p.check(t, part))
		plain += part.Plain
	}
	for _, shown := range []string{rich, plain} {
		rest := shown
		for _, word := range numberedWord.FindAllString(markdown, -1) {
			var found bool
			if _, rest, found = strings.Cut(rest, word); !found {
				t.Fatalf("%s lost %s from %q", p.name, word, shown)
			}
		}
	}
}

// checkAgainst checks every part, and that all which a reference's HTML shows is there.
// It must be in order too, unless a table may have been rearranged.
func (p platform) checkAgainst(t failer, markdown, reference string) {
	t.Helper()
	var rich, plain string
	for _, part := range p.render(markdown) {
		rich += p.check(t, part)
		plain += part.Plain
	}
	if p.name == "Slack" {
		plain = html.UnescapeString(plain)
	}
	for _, shown := range []string{rich, plain} {
		want, got := visible(textOf(reference)), visible(shown)
		if strings.Contains(reference, "<table>") {
			slices.Sort(want)
			slices.Sort(got)
		}
		for _, r := range want {
			at := slices.Index(got, r)
			if at < 0 {
				t.Fatalf("%s lost %q of %q, and shows %q", p.name, r, markdown, shown)
			}
			got = got[at+1:]
		}
	}
}

func visible(text string) []rune {
	return slices.DeleteFunc([]rune(text), func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) || r == '\u2800' })
}

func pageOf(markdown string) string {
	// CommonMark asks for this, and goldmark leaves it to its caller.
	markdown = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD").Replace(strings.ToValidUTF8(markdown, "\uFFFD"))
	var page strings.Builder
	_ = goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(markdown), &page) // a strings.Builder cannot fail
	return page.String()
}

// ourPageOf has the same reading as the chats, and shares no writer with them.
func ourPageOf(text string) string {
	var page strings.Builder
	document := markdown.Parse(text)
	_ = markdown.NewHTMLRenderer(goldmarkhtml.NewRenderer()).Render(&page, document.Source, document.Root)
	return page.String()
}

func textOf(page string) string { return html.UnescapeString(anyTag.ReplaceAllString(page, "")) }

// forXML replaces the characters that Telegram takes and XML does not.
func forXML(r rune) rune {
	if r < ' ' || r == 0xFFFE || r == 0xFFFF {
		return ' '
	}
	return r
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

func checkTelegram(t failer, part markup.Part) string {
	t.Helper()
	var (
		shown              strings.Builder
		open               []string
		entities, urlBytes int
	)
	for decoder := xml.NewDecoder(strings.NewReader(strings.Map(forXML, part.Rich))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if !slices.Contains([]string{"b", "i", "s", "a", "code", "pre", "blockquote"}, name) || slices.Contains(open, name) {
				t.Fatalf("<%s> within %v in %q", name, open, part.Rich)
			}
			open = append(open, name)
			entities++
			for _, attribute := range token.Attr {
				urlBytes += len(attribute.Value)
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			shown.Write(token)
		default:
			t.Fatalf("invalid HTML (%v): %q", err, part.Rich)
		}
	}
	text := shown.String()
	if strings.TrimSpace(text) == "" || units(text) > 4096 || units(part.Plain) > 4096 ||
		len(part.Rich) > 32768 || entities > 100 || urlBytes > 9000 {
		t.Fatalf("outside the limits, with %d characters and %d entities: %q", units(text), entities, part.Rich)
	}
	return text
}

func checkSlack(t failer, part markup.Part) string {
	t.Helper()
	page := pageOf(part.Rich)
	for problem, found := range map[string]bool{
		"blank":            strings.TrimSpace(part.Rich) == "" || strings.TrimSpace(part.Plain) == "",
		"too long":         units(part.Rich) > 12000 || units(part.Plain) > 4000,
		"too many blocks":  len(ownBlock.FindAllString(page, -1)) > 49,
		"several tables":   strings.Count(page, "<table>") > 1,
		"too many rows":    strings.Count(page, "<tr>") > 100,
		"too many columns": strings.Count(page, "</th>") > 20,
		"a ping":           ping.MatchString(part.Rich) || strings.ContainsAny(part.Plain, "<>"),
		"an image":         strings.Contains(page, "<img"),
		"live HTML":        strings.Contains(page, "raw HTML omitted"),
	} {
		if found {
			t.Fatalf("%s: %q", problem, part.Rich)
		}
	}
	return textOf(withNumbers(page))
}
