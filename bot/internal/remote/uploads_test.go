package remote

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// trickle takes a byte of a request every ten seconds, and hangs once it has had its fill.
type trickle struct{ fill int }

func (s trickle) RoundTrip(request *http.Request) (*http.Response, error) {
	for range s.fill {
		if _, err := request.Body.Read(make([]byte, 1)); errors.Is(err, io.EOF) {
			return &http.Response{Body: http.NoBody}, context.Cause(request.Context())
		}
		time.Sleep(10 * time.Second)
	}
	<-request.Context().Done()
	return nil, context.Cause(request.Context())
}

func TestAnUploadMayTakeHoursButNotStandStill(t *testing.T) {
	for fill, want := range map[int]struct {
		took time.Duration
		err  error
	}{0: {CallTimeout, errStalled}, 7: {time.Minute + CallTimeout, errStalled}, 9999: {2 * time.Hour, nil}} {
		synctest.Test(t, func(t *testing.T) {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(strings.Repeat("x", 720)))
			began := time.Now()
			response, err := Uploads{trickle{fill}}.RoundTrip(request)
			if err == nil {
				err = response.Body.Close()
			}
			if took := time.Since(began); took != want.took || !errors.Is(err, want.err) {
				t.Errorf("with %d bytes taken: got %v after %v, want %v", fill, err, took, want)
			}
		})
	}
}
