package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"deckhand/bot/chat"
	"deckhand/bot/slack"
	"deckhand/bot/telegram"
	"deckhand/bot/terminal"
)

// platforms has the chat apps. A new one is a package and a line here.
var platforms = chat.Kinds{
	slack.Kind(),
	telegram.Kind(),
	terminal.Kind(),
}

// servedPlatforms are those that `deckhand serve` can run.
func servedPlatforms() chat.Kinds {
	return slices.DeleteFunc(slices.Clone(platforms), func(kind chat.Kind) bool { return kind.Flags == nil })
}

func platformFlags() (all kong.Plugins) {
	for _, kind := range servedPlatforms() {
		all = append(all, kind.Flags)
	}
	return all
}

// openAdapters returns those that have their tokens.
func openAdapters() (adapters []chat.Listener, err error) {
	for _, kind := range servedPlatforms() {
		adapter, incomplete := kind.Flags.Open()
		if err = errors.Join(err, incomplete); adapter != nil {
			adapters = append(adapters, adapter)
		}
	}
	return adapters, err
}

// tokenNames lists the platforms' tokens: one platform's joined by and, and the platforms by or.
func tokenNames(and, or string) string {
	var each []string
	for _, kind := range servedPlatforms() {
		each = append(each, strings.Join(kind.Tokens, and))
	}
	return strings.Join(each, or)
}

// namesPeople reports whether text is a person's id, or one such as "telegram:*" for everyone on one of some platforms.
func namesPeople(text string, wholly chat.Kinds) bool {
	return platforms.IsPerson(text) || slices.ContainsFunc(wholly, func(kind chat.Kind) bool { return text == kind.Name+":*" })
}
