package remote

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"deckhand/bot/chat"
)

// Busy is the error for an HTTP answer that did not come from a service's API,
// but from its file server or a proxy.
func Busy(response *http.Response) error {
	if response.StatusCode != http.StatusTooManyRequests {
		return errors.New("HTTP " + strconv.Itoa(response.StatusCode))
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return Throttle(time.Duration(seconds) * time.Second)
}

// Throttle is the error for a rate limit. A zero wait means that none was named.
func Throttle(wait time.Duration) error {
	if wait <= 0 {
		wait = 5 * time.Second
	}
	return &chat.Throttled{Wait: wait}
}
