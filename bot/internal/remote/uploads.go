package remote

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// slowestRelay is the pace, in bytes a second, at which a proxy or a socket's buffer is trusted to pass on what it has taken.
const slowestRelay = 64 << 10

var errStalled = errors.New("the upload has stalled")

// Uploads is a transport that gives a request as long as it takes, provided that it keeps moving. It may
// stand still for [CallTimeout], and longer by the time that what it has sent could need to be passed on.
type Uploads struct{ Next http.RoundTripper }

// RoundTrip implements [http.RoundTripper].
func (u Uploads) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	stall := time.AfterFunc(CallTimeout, func() { cancel(errStalled) })
	release := func() {
		stall.Stop()
		cancel(nil)
	}
	if request = request.WithContext(ctx); request.Body != nil {
		request.Body = &watchedBody{ReadCloser: request.Body, stall: stall}
	}
	response, err := u.Next.RoundTrip(request)
	if err != nil {
		release()
		return nil, err
	}
	response.Body = releasingBody{response.Body, release}
	return response, nil
}

// watchedBody puts off a timer whenever some of it is taken.
type watchedBody struct {
	io.ReadCloser
	stall *time.Timer
	sent  int64
}

func (b *watchedBody) Read(data []byte) (int, error) {
	n, err := b.ReadCloser.Read(data)
	b.sent += int64(n)
	b.stall.Reset(min(CallTimeout+time.Duration(b.sent/slowestRelay)*time.Second, TransferTimeout))
	return n, err
}

type releasingBody struct {
	io.ReadCloser
	release func()
}

func (b releasingBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
