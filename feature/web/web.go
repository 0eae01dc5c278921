// Package web holds the tools that search the web and fetch its pages. Each is made once, and shared by all agents.
//
// search.go asks the engines in turn, each behind its own limiter. fetch.go has load.go follow
// an address to its content, reading.go save that, and parts.go show the model a part at a time.
package web

import (
	"errors"
	"net/url"
)

// userAgent says truly who is asking, in the form that sites expect of a program.
const userAgent = "Mozilla/5.0 (compatible; Deckhand/1.0)"

// withoutURL takes off the wrapping in which net/http repeats a request's address.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}
