package model

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"
)

const (
	maxErrorBody = 64 << 10
	maxLine      = 16 << 20
	maxStream    = 128 << 20
	// lingering is how long a stream's end is waited for after its last line, so that its connection can serve the next call.
	lingering = 50 * time.Millisecond
)

var errWebPage = errors.New("the endpoint answered with a web page, so its URL may be wrong")

// What a call hands to the transport, through its context.
type (
	// patchKey holds an [object] of fields to set in the request.
	patchKey struct{}
	// keepAliveKey holds a function to call for each line that is not an event.
	keepAliveKey struct{}
	// copyKey holds a writer that is given the body of a response that is not streamed.
	copyKey struct{}
)

// transport sits under the providers' libraries, to do what their types and stream readers cannot.
type transport struct {
	client *http.Client
	// headers are the operator's.
	headers http.Header
	// keepsEvents leaves a stream as it came, for a library that reads the events' names.
	keepsEvents bool
}

func newTransport(headerLines string) transport {
	headers := http.Header{}
	for line := range strings.Lines(headerLines) {
		name, value, _ := strings.Cut(line, ":")
		headers.Add(name, strings.TrimSpace(value))
	}
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConnsPerHost = base.MaxIdleConns // every call goes to one host
	return transport{headers: headers, client: &http.Client{Transport: base, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// net/http would pass the key on to another port or a subdomain.
		if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme && next.URL.Scheme != "https" {
			next.Header.Del("Authorization")
			next.Header.Del("X-Api-Key")
			for name := range headers {
				next.Header.Del(name)
			}
		}
		if len(via) > 5 {
			return errors.New("too many redirects")
		}
		return nil
	}}}
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	if fields, ok := request.Context().Value(patchKey{}).(object); ok {
		var err error
		if request, err = patched(request, fields); err != nil {
			return nil, err
		}
		clear(fields) // or the context would hold the history's maps for as long as the model thinks
	}
	const betas = "Anthropic-Beta" // a list, to which the operator's are added
	own := request.Header.Get(betas)
	if maps.Copy(request.Header, t.headers); own != "" && t.headers[betas] != nil {
		request.Header.Set(betas, own+","+strings.Join(t.headers[betas], ","))
	}
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	keepAlive, streamed := request.Context().Value(keepAliveKey{}).(func())
	switch {
	case response.StatusCode >= http.StatusBadRequest:
		// go-openai's errors lose the headers, and any body not in OpenAI's shape.
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
		return nil, newAPIError(response.StatusCode, response.Header, body)
	case streamed && t.keepsEvents:
		response.Body = watchedBody{http.MaxBytesReader(nil, response.Body, maxStream), keepAlive}
	case streamed:
		response.Body = newDataLines(response.Body, keepAlive)
	default:
		response.Body = http.MaxBytesReader(nil, response.Body, maxLine)
	}
	if to, ok := request.Context().Value(copyKey{}).(io.Writer); ok {
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(response.Body, to), response.Body}
	}
	return response, nil
}

func patched(request *http.Request, patch object) (*http.Request, error) {
	var fields object
	if err := json.NewDecoder(request.Body).Decode(&fields); err != nil {
		return nil, err
	}
	maps.Copy(fields, patch)
	body, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	result, err := http.NewRequestWithContext(request.Context(), request.Method, request.URL.String(), bytes.NewReader(body))
	if err == nil {
		result.Header = request.Header
	}
	return result, err
}

// watchedBody tells of each read, since Anthropic's library passes over the pings that show a server to be alive.
type watchedBody struct {
	io.ReadCloser
	keepAlive func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	defer b.keepAlive()
	return b.ReadCloser.Read(p)
}

// dataLines passes on a stream's data lines alone, since go-openai trips over
// comments. It turns an error sent as data into a read error, with its body whole.
type dataLines struct {
	body io.ReadCloser
	// done is set once the last line has been read.
	done      bool
	lines     *bufio.Scanner
	keepAlive func()
	size      int
	// plain gathers JSON that is not an event: an error, or a whole reply from a server that does not stream.
	plain, pending []byte
}

func newDataLines(body io.ReadCloser, keepAlive func()) *dataLines {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxLine)
	return &dataLines{body: body, lines: lines, keepAlive: keepAlive}
}

func (d *dataLines) Read(p []byte) (int, error) {
	for len(d.pending) == 0 {
		data, err := d.next()
		if err != nil {
			return 0, err
		}
		var fields struct{ Error any }
		if bytes.Contains(data, []byte(`"error"`)) && json.Unmarshal(bytes.Trim(data, "[] "), &fields) == nil && fields.Error != nil && fields.Error != "" {
			return 0, newAPIError(0, nil, data)
		}
		if d.done = string(data) == "[DONE]"; len(data) > 0 {
			d.pending = append(append([]byte("data: "), data...), '\n')
		}
	}
	n := copy(p, d.pending)
	d.pending = d.pending[n:]
	return n, nil
}

// Close reads on to the end, which go-openai does not. Over HTTP/1.1 each call would otherwise pay for a new connection.
func (d *dataLines) Close() error {
	if d.done {
		defer time.AfterFunc(lingering, func() { _ = d.body.Close() }).Stop()
		_, _ = io.Copy(io.Discard, d.body)
	}
	return d.body.Close()
}

// next returns the data of the next line, which may be none.
func (d *dataLines) next() (data []byte, err error) {
	if !d.lines.Scan() {
		switch err = d.lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return nil, errTooLong
		case err != nil:
			return nil, err
		case len(d.plain) == 0:
			return nil, io.EOF
		}
		data, d.plain = d.plain, nil
		return data, nil
	}
	line := bytes.TrimSpace(bytes.TrimPrefix(d.lines.Bytes(), []byte("\uFEFF")))
	isFirst := d.size == 0
	if d.size += len(d.lines.Bytes()) + 1; d.size > maxStream || len(d.plain) > maxLine {
		return nil, errTooLong
	}
	field, value, _ := bytes.Cut(line, []byte(":"))
	switch {
	case string(field) == "data":
		return bytes.TrimSpace(value), nil
	case string(field) == "error": // llama.cpp's
		return nil, newAPIError(0, nil, value)
	case isFirst && bytes.HasPrefix(line, []byte("<")):
		return nil, errWebPage
	case len(d.plain) > 0, bytes.HasPrefix(line, []byte("{")), bytes.HasPrefix(line, []byte("[")):
		d.plain = append(d.plain, line...)
	}
	d.keepAlive()
	return nil, nil
}
