package api

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"

	"deckhand/internal/lazy"
)

var oneByteRange = lazy.Regexp(`^bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))$`)

// byteRange is the part of a body that a program asked for: from first to last, or else the final suffix bytes.
// The API is asked for more on each side, since a secret could otherwise be read a piece at a time.
type byteRange struct{ first, last, suffix int64 }

// widenRange changes a request's Range, and returns what that was. One that it cannot widen is dropped, and the whole body comes.
func widenRange(header http.Header, margin int64) *byteRange {
	given := header.Get("Range")
	parts := oneByteRange().FindStringSubmatch(given)
	if header.Del("Range"); parts == nil {
		if given != "" && !strings.Contains(strings.ToLower(given), "bytes") { // some APIs page by ranges of items
			header.Set("Range", given)
		}
		return nil
	}
	number := func(text string) int64 {
		n, _ := strconv.ParseInt(text, 10, 64)
		return n
	}
	r := &byteRange{number(parts[1]), number(parts[2]), number(parts[3])}
	switch {
	case r.suffix > 0:
		header.Set("Range", fmt.Sprintf("bytes=-%d", r.suffix+margin))
	case parts[1] != "" && parts[2] == "":
		r.last = math.MaxInt64
		header.Set("Range", fmt.Sprintf("bytes=%d-", max(0, r.first-margin)))
	case parts[1] != "" && r.first <= r.last:
		header.Set("Range", fmt.Sprintf("bytes=%d-%d", max(0, r.first-margin), r.last+margin))
	default:
		return nil
	}
	return r
}

// isByteRange reports whether a reply is only part of a body.
func isByteRange(response *http.Response) bool {
	described := strings.ToLower(response.Header.Get("Content-Range") + response.Header.Get("Content-Type"))
	return response.StatusCode == http.StatusPartialContent && strings.Contains(described, "byte")
}

// narrow makes a partial reply's status and headers those of the range that was asked for, and returns the part of its body to send.
func (r *byteRange) narrow(response *http.Response) (*window, error) {
	var from, to int64
	var total string
	if _, err := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%s", &from, &to, &total); err != nil || r == nil {
		return nil, failed("it sent a part of a body in which its secret could not be hidden. Ask for the whole, or for one range by the header Range")
	}
	first, last := max(r.first, from), min(r.last, to)
	if r.suffix > 0 {
		first, last = max(from, to+1-r.suffix), to
	}
	response.Header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%s", first, last, total))
	if first > last {
		response.StatusCode, last = http.StatusRequestedRangeNotSatisfiable, first-1
		response.Header.Set("Content-Range", "bytes */"+total)
	}
	response.Header.Set("Content-Length", strconv.FormatInt(last+1-first, 10))
	return &window{skip: first - from, left: last + 1 - first}, nil
}

// window passes on a stretch of what is written to it.
type window struct {
	to         io.Writer
	skip, left int64
}

func (w *window) Write(p []byte) (int, error) {
	skipped := min(w.skip, int64(len(p)))
	kept := min(w.left, int64(len(p))-skipped)
	w.skip, w.left = w.skip-skipped, w.left-kept
	_, err := w.to.Write(p[skipped : skipped+kept])
	return len(p), err
}
