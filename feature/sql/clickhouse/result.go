package clickhouse

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"

	driver "github.com/ClickHouse/clickhouse-go/v2"

	"deckhand/feature/sql/database"
	"deckhand/internal/lazy"
)

// format has a line of names, a line of types and a line for each row. In a value, tabs, line ends and backslashes are escaped.
const format = "TabSeparatedWithNamesAndTypes"

var (
	errOwnFormat  = &database.Error{Words: "leave out the FORMAT clause; the result is saved as a table"}
	bareException = lazy.Regexp(`^[^\t]*?Code: (\d+)\. (DB::\w*Exception): ([^\t]*)$`)
)

// formatCheck refuses a reply that is not in the format that the driver asked for.
type formatCheck struct{ *http.Transport }

func (t formatCheck) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.Transport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	if got := response.Header.Get("X-ClickHouse-Format"); got != "" && got != request.URL.Query().Get("default_format") {
		response.Body.Close()
		return nil, errOwnFormat
	}
	return response, nil
}

// lines reads a result, up to its end or to an exception.
type lines struct {
	*bufio.Scanner
	endsBare bool
	fields   [][]byte
}

// wholeLines is a [bufio.SplitFunc] that never gives a line which was cut off, and leaves a carriage return in.
func wholeLines(data []byte, atEnd bool) (int, []byte, error) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1, data[:end], nil
	} else if atEnd && len(data) > 0 {
		return 0, nil, io.ErrUnexpectedEOF
	}
	return 0, nil, nil
}

// next fills in the fields, or returns [io.EOF].
func (l *lines) next(ctx context.Context) error {
	if !l.Scan() {
		if errors.Is(l.Err(), bufio.ErrTooLong) {
			return database.ErrRowTooLarge
		} else if l.Err() != nil {
			return sorted(ctx, l.Err())
		}
		return io.EOF
	}
	line := l.Bytes()
	if bytes.HasSuffix(line, []byte("\r")) { // no value has one bare, and the frame of an exception begins with one
		return l.next(ctx)
	}
	if l.endsBare && bytes.Contains(line, []byte("Exception: ")) {
		if parts := bareException().FindStringSubmatch(string(line)); parts != nil {
			code, _ := strconv.ParseInt(parts[1], 10, 32)
			return sorted(ctx, &driver.Exception{Code: int32(code), Name: parts[2], Message: parts[3]})
		}
	}
	l.fields = l.fields[:0]
	for field := range bytes.SplitSeq(line, []byte("\t")) {
		l.fields = append(l.fields, field)
	}
	return nil
}

func (s *session) deliver(ctx context.Context, stream io.Reader, into database.Receiver) error {
	result := &lines{Scanner: bufio.NewScanner(stream), endsBare: s.endsBare}
	result.Buffer(make([]byte, 32<<10), database.MaxRowBytes)
	result.Split(wholeLines)
	columns, writers, err := readHeader(ctx, result, s.zone)
	if err != nil {
		return err
	}
	if err := into.Columns(columns); err != nil {
		return err
	}
	values, buffer := make([][]byte, len(columns)), []byte{}
	for {
		if err := result.next(ctx); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(result.fields) != len(columns) || len(result.Bytes()) == 0 && columns[0].Type != database.Text {
			return errors.New("totals and extremes cannot be saved with the rows; leave them out, or use WITH ROLLUP")
		}
		buffer = buffer[:0]
		for i, field := range result.fields {
			if values[i] = nil; string(field) != `\N` {
				start := len(buffer)
				buffer = writers[i](buffer, field)
				values[i] = buffer[start:]
			}
		}
		if err := into.Row(values); err != nil {
			return err
		}
	}
}

func readHeader(ctx context.Context, result *lines, serverZone string) (columns []database.Column, writers []writer, err error) {
	var header [2][]string
	for i := range header {
		if err := result.next(ctx); errors.Is(err, io.EOF) {
			return nil, nil, &database.Error{Fault: database.Down, Words: "the reply is not a result from ClickHouse"}
		} else if err != nil {
			return nil, nil, err
		}
		for _, field := range result.fields {
			header[i] = append(header[i], string(appendUnescaped(nil, field)))
		}
	}
	if len(header[0]) != len(header[1]) {
		return nil, nil, &database.Error{Fault: database.Down, Words: "the reply is not a result from ClickHouse"}
	}
	for i, name := range header[0] {
		column, write := columnOf(header[1][i], serverZone)
		column.Name = name
		columns, writers = append(columns, column), append(writers, write)
	}
	return columns, writers, nil
}
