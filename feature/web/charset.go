package web

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

const byteOrderMark = "\uFEFF"

// toUTF8 decodes a page by its byte order mark, its header or its <meta>.
func toUTF8(content []byte, contentType string) []byte {
	// Windows-1252 is also the library's answer for UTF-8 that has no label, and no accent in its first kilobyte.
	if encoding, name, _ := charset.DetermineEncoding(content, contentType); name != "windows-1252" || !isUTF8(content) {
		content, _ = encoding.NewDecoder().Bytes(content) // which replaces bad bytes, and so does not fail
	}
	return asUTF8(content)
}

// decodeText decodes a download that is not HTML. If only a guess could tell
// its charset, known is false: guessing is left to the sandbox's reader.
func (d *download) decodeText(content []byte) (text string, known bool) {
	if d.extension() == ".json" {
		return string(asUTF8(content)), true
	}
	contentType := d.Header.Get("Content-Type")
	if _, name, declared := charset.DetermineEncoding(content, contentType); declared && name != "utf-8" {
		return string(toUTF8(content, contentType)), true
	}
	return string(asUTF8(content)), isUTF8(content)
}

func asUTF8(content []byte) []byte {
	return bytes.ToValidUTF8(bytes.TrimPrefix(content, []byte(byteOrderMark)), []byte("\uFFFD"))
}

// isUTF8 allows for the character that maxPageBytes cuts in two.
func isUTF8(content []byte) bool {
	if len(content) == maxPageBytes {
		content = bytes.TrimRight(content, "\uFFFD")
	}
	return utf8.Valid(content)
}
