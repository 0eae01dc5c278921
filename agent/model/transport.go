package model

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
)

const (
	maxErrorBody = 64 << 10
	maxStream    = 64 << 20
)

// exchange is what one streamed call hands to the transport, through its context.
type exchange struct {
	messages []object
	// heard is called for every line from the server, keep-alives included.
	heard func()
}

type exchangeKey struct{}

// transport sits under go-openai, to do what its types and stream reader cannot.
type transport struct{ client *http.Client }

func newTransport() transport {
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConnsPerHost = 64 // every call goes to one host
	return transport{&http.Client{Transport: base}}
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	call, streamed := request.Context().Value(exchangeKey{}).(exchange)
	if streamed {
		var err error
		if request, err = withMessages(request.Context(), request, call.messages); err != nil {
			return nil, err
		}
	}
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		// go-openai's errors lose the headers, and any body not in OpenAI's shape.
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
		return nil, newAPIError(response.StatusCode, response.Header, body)
	}
	if streamed {
		response.Body = &dataLines{Closer: response.Body, lines: bufio.NewReader(io.LimitReader(response.Body, maxStream)), heard: call.heard}
	}
	return response, nil
}

func withMessages(ctx context.Context, request *http.Request, messages []object) (*http.Request, error) {
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(request.Body).Decode(&fields); err != nil {
		return nil, err
	}
	var err error
	if fields["messages"], err = json.Marshal(messages); err != nil {
		return nil, err
	}
	body, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	patched, err := http.NewRequestWithContext(ctx, request.Method, request.URL.String(), bytes.NewReader(body))
	if err == nil {
		patched.Header = request.Header
	}
	return patched, err
}

// dataLines passes on a stream's data lines alone, since go-openai trips over
// comments. It turns an error sent as data into a read error, with its body whole.
type dataLines struct {
	io.Closer
	lines   *bufio.Reader
	heard   func()
	pending []byte
}

func (d *dataLines) Read(p []byte) (int, error) {
	for len(d.pending) == 0 {
		line, err := d.lines.ReadBytes('\n')
		if len(line) == 0 {
			return 0, err
		}
		d.heard()
		data, isData := bytes.CutPrefix(bytes.TrimSpace(line), []byte("data:"))
		var fields struct{ Error *json.RawMessage }
		if bytes.Contains(data, []byte(`"error"`)) && json.Unmarshal(data, &fields) == nil && fields.Error != nil {
			return 0, newAPIError(0, nil, data)
		}
		if isData && len(data) > 0 {
			d.pending = append(bytes.TrimSpace(line), '\n')
		}
	}
	n := copy(p, d.pending)
	d.pending = d.pending[n:]
	return n, nil
}
