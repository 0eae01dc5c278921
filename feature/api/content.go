package api

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"deckhand/internal/lazy"
	"deckhand/internal/say"
)

var (
	notText  = say.New("(%d bytes that are not text; SHA-256 %s)", "（%d 字节的非文本内容；SHA-256 %s）")
	tooLong  = say.New("(and %d more bytes, too many to show; SHA-256 of the whole %s)", "（另有 %d 字节，过长而无法显示；整体的 SHA-256 %s）")
	anEscape = lazy.Regexp(`(\\u[0-9A-Fa-f]{4})+|\\.`)
)

// detail is some lines of a write, as the person is shown them: the request's own text, or else the program's words about it.
type detail struct {
	text  string
	words *say.Text
}

func remark(words say.Text) detail { return detail{words: &words} }

// showContent is given the start of a body or a part. It also returns a text that is the same only for content that means the same.
func showContent(start []byte, size int64, sum []byte, mediaType string) (shown []detail, same string) {
	same = hex.EncodeToString(sum)
	isWhole := int64(len(start)) == size
	for cut := 1; !isWhole && cut < utf8.UTFMax && !utf8.Valid(start); cut++ {
		start = start[:len(start)-1]
	}
	var compact bytes.Buffer
	switch {
	case size == 0:
		return nil, same
	case !utf8.Valid(start) || bytes.IndexByte(start, 0) >= 0:
		return []detail{remark(notText.With(size, same))}, same
	case !isWhole:
		return []detail{{text: "\n" + string(start)}, remark(tooLong.With(size-int64(len(start)), same))}, same
	case strings.HasSuffix(mediaType, "json") && json.Compact(&compact, start) == nil:
		return []detail{{text: "\n" + showJSON(compact.Bytes())}}, "JSON " + withoutJSONEscapes(compact.String(), utf8.RuneSelf)
	case mediaType == "application/x-www-form-urlencoded" && !json.Valid(start): // curl -d calls anything a form
		return []detail{{text: "\n" + showForm(string(start))}}, same
	}
	return []detail{{text: "\n" + string(start)}}, same
}

// showJSON keeps the keys' order and any repeats, and the numbers' digits.
func showJSON(compact []byte) string {
	const mostBrackets = 500 // indenting takes room by the square of the depth
	var indented bytes.Buffer
	if bytes.Count(compact, []byte("["))+bytes.Count(compact, []byte("{")) <= mostBrackets && json.Indent(&indented, compact, "", "  ") == nil && indented.Len() <= 2*maxKept {
		compact = indented.Bytes()
	}
	return withoutJSONEscapes(string(compact), utf8.RuneSelf)
}

// withoutJSONEscapes writes out the escaped characters from least up. Python escapes all of Chinese, which nobody could then read.
func withoutJSONEscapes(text string, least rune) string {
	return anEscape().ReplaceAllStringFunc(text, func(escapes string) string {
		var plain string
		if escapes[1] != 'u' || json.Unmarshal([]byte(`"`+escapes+`"`), &plain) != nil || strings.ContainsFunc(plain, func(r rune) bool { return r < least || r == utf8.RuneError }) {
			return escapes
		}
		return plain
	})
}

func showForm(form string) string {
	var lines []string
	for pair := range strings.SplitSeq(form, "&") {
		name, value, hasValue := strings.Cut(pair, "=")
		plain, err := url.QueryUnescape(value)
		if err != nil || !hasValue || strings.ContainsAny(pair, ";\n") {
			return form
		}
		lines = append(lines, fmt.Sprintf("%s = %q", name, plain))
	}
	return strings.Join(lines, "\n")
}
