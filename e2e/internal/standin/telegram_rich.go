package standin

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// Telegram's limits on a rich message.
const telegramMaxRichText, telegramMaxBlocks, telegramMaxColumns = 32768, 500, 20

// richTags has, for each tag of a rich message that the stand-in knows, those that may hold it.
var richTags = map[string]string{
	"table": "", "tr": "table", "th": "tr", "td": "tr",
	"b": inlineHolders, "i": inlineHolders, "s": inlineHolders, "a": inlineHolders, "code": inlineHolders,
}

const inlineHolders = "th td b i s a"

// WithoutRichMessages makes it a server from before Bot API 10.1.
func (t *Telegram) WithoutRichMessages() { t.locked(func() { t.isOld = true }) }

func (t *Telegram) sendRichLocked(args form) (any, error) {
	if t.isOld {
		return nil, errNoSuchPath
	}
	post, err := readRich(args)
	if err != nil {
		return nil, err
	}
	return t.publishLocked(args, post)
}

// readRich takes only a table, in HTML, which is all that Deckhand sends.
func readRich(args form) (post Post, err error) {
	var rich struct{ HTML string }
	if json.Unmarshal([]byte(args.Get("rich_message")), &rich) != nil || rich.HTML == "" {
		return post, badRequest("can't parse rich message JSON object")
	}
	post.Raw = rich.HTML
	open, length := []string{""}, 0
	decoder := xml.NewDecoder(strings.NewReader(strings.Replace(rich.HTML, "<table bordered striped>", "<table>", 1)))
	for token, err := decoder.Token(); !errors.Is(err, io.EOF); token, err = decoder.Token() {
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if holders, known := richTags[name]; !known || !slices.Contains(strings.Split(holders, " "), open[len(open)-1]) {
				return post, unparsable(`Unsupported start tag "%s" in %v`, name, open)
			}
			if open = append(open, name); name == "tr" {
				post.Table = append(post.Table, nil)
			} else if name == "th" || name == "td" {
				post.Table[len(post.Table)-1] = append(post.Table[len(post.Table)-1], "")
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if length += utf8.RuneCount(token); len(open) > 3 {
				row := post.Table[len(post.Table)-1]
				row[len(row)-1] += string(token)
			}
		default:
			return post, unparsable("%v", err)
		}
	}
	var lines []string
	for _, row := range post.Table {
		if lines = append(lines, strings.Join(row, "\t")); len(row) > telegramMaxColumns {
			return post, badRequest("too many table columns")
		}
	}
	if post.Text = strings.Join(lines, "\n"); length > telegramMaxRichText || 1+len(post.Table) > telegramMaxBlocks {
		return post, badRequest("rich message is too long")
	}
	post.Buttons, err = readKeyboard(args)
	return post, err
}

func describeRich(post Post) object {
	var rows [][]object
	for _, row := range post.Table {
		var cells []object
		for _, text := range row {
			cells = append(cells, object{"text": text, "align": "left", "valign": "top"})
		}
		rows = append(rows, cells)
	}
	return object{"blocks": []object{{"type": "table", "cells": rows}}}
}
