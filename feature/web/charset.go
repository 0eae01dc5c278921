package web

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/net/html/charset"

	"deckhand/internal/lazy"
)

const byteOrderMark = "\uFEFF"

var (
	charsetInHeader = lazy.Regexp(`(?i)charset\s*=\s*["']?([\w.:-]+)`)
	charsetInPage   = lazy.Regexp(`(?i)(?:<meta\s[^>]*charset|<\?xml\s[^>]*encoding)\s*=\s*["']?([\w.:-]+)`)
)

// toUTF8 decodes a page in whatever charset it came.
func toUTF8(content []byte, contentType string) []byte {
	if encoding, name := charset.Lookup(charsetOf(content, contentType)); encoding != nil && name != "utf-8" {
		if decoded, err := encoding.NewDecoder().Bytes(content); err == nil {
			content = decoded
		}
	}
	return bytes.ToValidUTF8(bytes.TrimPrefix(content, []byte(byteOrderMark)), []byte("\uFFFD"))
}

// charsetOf trusts the bytes over the labels, which are often a server's default.
func charsetOf(content []byte, contentType string) string {
	if _, name, marked := charset.DetermineEncoding(content, ""); marked {
		return name
	}
	if looksLikeUTF8(content) {
		return "utf-8"
	}
	header, inPage := labelIn(charsetInHeader(), []byte(contentType)), labelIn(charsetInPage(), content[:min(len(content), 64<<10)])
	if strings.HasPrefix(inPage, "utf-16") {
		inPage = "" // a label that could be read as ASCII is not in UTF-16
	}
	for _, label := range []string{header, inPage} {
		if label != "" && label != "utf-8" && label != "windows-1252" {
			return label
		}
	}
	if header == "windows-1252" || inPage == "windows-1252" || utf8.Valid(content) {
		return "windows-1252"
	}
	// The guess is made from where the text starts, which may be after much script.
	start := bytes.IndexFunc(content, func(r rune) bool { return r >= utf8.RuneSelf })
	guess, err := chardet.NewHtmlDetector().DetectBest(content[max(0, start-200):min(len(content), start+32<<10)])
	if err != nil || guess.Confidence < 30 || strings.HasPrefix(guess.Charset, "UTF") {
		return "windows-1252"
	}
	return strings.Replace(guess.Charset, "GB-", "GB", 1)
}

func labelIn(form *regexp.Regexp, text []byte) (name string) {
	if match := form.FindSubmatch(text); match != nil {
		_, name = charset.Lookup(string(match[1]))
	}
	return name
}

// looksLikeUTF8 allows for a few broken characters. Other charsets hardly ever form mostly whole ones.
func looksLikeUTF8(content []byte) bool {
	whole, broken := 0, 0
	for len(content) > 0 {
		r, size := utf8.DecodeRune(content)
		if content = content[size:]; size > 1 {
			whole++
		} else if r == utf8.RuneError {
			broken++
		}
	}
	return whole > 4*broken
}
