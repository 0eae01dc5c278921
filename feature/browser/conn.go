package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

const (
	// callTimeout is how long a call may take, unless its context has a deadline of its own.
	callTimeout = 15 * time.Second
	maxMessage  = 32 << 20
)

var (
	errHung = errors.New("the page stopped responding")
	errGone = errors.New("the browser crashed or was closed")
)

// conn routes the DevTools protocol between calls and Chromium. chromedp's own
// router is not used: it drops the sessions that Chromium opens for pop-ups, and
// it trusts events to be well formed, which those from a sandbox need not be.
type conn struct {
	pipe     *chromedp.PipeConn
	outbox   chan *cdproto.Message
	lifetime context.Context
	end      context.CancelFunc

	lastID atomic.Int64
	// waiting holds, by a call's ID, the channel for its reply.
	waiting sync.Map
}

func newConn(stream io.ReadWriteCloser) *conn {
	c := &conn{
		pipe:   chromedp.NewPipeConn(&boundedMessages{ReadCloser: stream}, stream),
		outbox: make(chan *cdproto.Message, 1024),
	}
	c.lifetime, c.end = context.WithCancel(context.Background())
	return c
}

// serve reads messages until the connection ends. onEvent may use sendAsync, but must not wait for a reply, which only serve can read.
func (c *conn) serve(onEvent func(*cdproto.Message)) {
	defer c.close()
	go c.write()
	for {
		message := new(cdproto.Message)
		if c.pipe.Read(c.lifetime, message) != nil {
			return
		}
		if message.ID == 0 {
			onEvent(message)
		} else if reply, awaited := c.waiting.LoadAndDelete(message.ID); awaited {
			reply.(chan *cdproto.Message) <- message
		}
	}
}

func (c *conn) write() {
	for {
		select {
		case <-c.lifetime.Done():
			return
		case message := <-c.outbox:
			if c.pipe.Write(c.lifetime, message) != nil {
				c.close()
			}
		}
	}
}

// close returns once Chromium is dead.
func (c *conn) close() {
	c.end()
	_ = c.pipe.Close()
}

func (c *conn) alive() bool { return c.lifetime.Err() == nil }

// compose gives a command its ID.
func (c *conn) compose(session target.SessionID, method string, params any) (*cdproto.Message, error) {
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	return &cdproto.Message{ID: c.lastID.Add(1), SessionID: session, Method: cdproto.MethodType(method), Params: encoded}, err
}

func (c *conn) roundTrip(ctx context.Context, session target.SessionID, method string, params, result any) error {
	if _, limited := ctx.Value(ownDeadline{}).(bool); !limited {
		var cancel context.CancelFunc
		ctx, cancel = withTimeLimit(ctx, callTimeout, errHung)
		defer cancel()
	}
	message, err := c.compose(session, method, params)
	if err != nil {
		return err
	}
	reply := make(chan *cdproto.Message, 1)
	c.waiting.Store(message.ID, reply)
	defer c.waiting.Delete(message.ID)
	for outbox := c.outbox; ctx.Err() == nil; {
		select {
		case outbox <- message:
			outbox = nil
		case answer := <-reply:
			if answer.Error != nil {
				return answer.Error
			}
			return jsonv2.Unmarshal(answer.Result, result, chromedp.DefaultUnmarshalOptions)
		case <-c.lifetime.Done():
			return errGone
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

type ownDeadline struct{}

// withTimeLimit gives the calls made under it one shared deadline, in place of callTimeout for each.
func withTimeLimit(ctx context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(context.WithValue(ctx, ownDeadline{}, true), limit, cause)
}

// session is Chromium itself, or one of its tabs.
type session interface {
	send(ctx context.Context, method string, params, result any) error
}

func (c *conn) send(ctx context.Context, method string, params, result any) error {
	return c.roundTrip(ctx, "", method, params, result)
}

func call[P, R any](ctx context.Context, s session, command cdp.Command[P, R], params P) (result R, err error) {
	err = s.send(ctx, command.Method, params, &result)
	return result, err
}

func do[P, R any](ctx context.Context, s session, command cdp.Command[P, R], params P) error {
	return s.send(ctx, command.Method, params, new(cdp.Empty))
}

// sendAsync sends a command without waiting for its reply. If Chromium has stopped reading, it closes the connection.
func sendAsync[P, R any](c *conn, session target.SessionID, command cdp.Command[P, R], params P) {
	if message, err := c.compose(session, command.Method, params); err == nil {
		select {
		case c.outbox <- message:
		default:
			go c.close()
		}
	}
}

// handle runs work if the event is of that kind.
func handle[E any](message *cdproto.Message, kind cdp.Event[E], work func(E)) {
	var event E
	if string(message.Method) == kind.Method && jsonv2.Unmarshal(message.Params, &event, chromedp.DefaultUnmarshalOptions) == nil {
		work(event)
	}
}

// isProtocolError reports whether Chromium itself refused a call, as it does when the page has been replaced.
func isProtocolError(err error) bool {
	_, refused := errors.AsType[*cdproto.Error](err)
	return refused
}

func encode(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

// boundedMessages fails on a message that is too long. Each ends in a zero byte.
type boundedMessages struct {
	io.ReadCloser
	length int
}

func (b *boundedMessages) Read(data []byte) (int, error) {
	n, err := b.ReadCloser.Read(data)
	if end := bytes.LastIndexByte(data[:n], 0); end >= 0 {
		b.length = n - end
	} else if b.length += n; b.length > maxMessage {
		return 0, errors.New("the browser sent too long a message")
	}
	return n, err
}
