package postgres

import (
	"context"

	"deckhand/feature/sql/database"
)

var (
	errNoRows = &database.Error{Words: "this connection is read-only, and runs only a statement that returns rows"}
	errWrote  = &database.Error{Words: "this connection is read-only; the statement tried to write, and was rolled back"}
)

// Query has the server parse the statement first, which refuses several at once and tells whether it returns rows.
// One that does not is never run, so that is the end of COMMIT, SET, DO, COPY, LOCK, and the upkeep that a read-only transaction allows.
func (s *session) Query(ctx context.Context, statement string, into database.Receiver) error {
	return s.readOnly(ctx, s.timeout, func() error {
		described, err := s.conn.Prepare(ctx, "", statement, nil)
		if err != nil {
			return sorted(ctx, err, statement)
		} else if len(described.Fields) == 0 {
			return errNoRows
		}
		columns, rewrites, err := s.columnsOf(ctx, described.Fields)
		if err != nil {
			return err
		}
		if err := into.Columns(columns); err != nil {
			return err
		}
		if err := s.stream(ctx, statement, rewrites, into); err != nil {
			return err
		}
		return s.checkNothingWritten(ctx)
	})
}

func (s *session) stream(ctx context.Context, statement string, rewrites []rewrite, into database.Receiver) error {
	reading, abandon := context.WithCancel(ctx)
	defer abandon()
	rows := s.conn.ExecParams(reading, statement, nil, nil, nil, nil)
	row, buffer := make([][]byte, len(rewrites)), make([]byte, 0, 256)
	for rows.NextRow() {
		copy(row, rows.Values())
		buffer = buffer[:0]
		for i, rewrite := range rewrites {
			if start := len(buffer); rewrite != nil && row[i] != nil {
				buffer = rewrite(buffer, row[i])
				row[i] = buffer[start:]
			}
		}
		if err := into.Row(row); err != nil {
			abandon()
			_, _ = rows.Close()
			return err
		}
	}
	_, err := rows.Close()
	return sorted(ctx, err, statement)
}

// checkNothingWritten keeps a write that only the rollback stops, such as lo_create before PostgreSQL 16, from seeming to have worked.
// A transaction is given an id when it first writes.
func (s *session) checkNothingWritten(ctx context.Context) error {
	var wrote bool
	err := s.each(ctx, "SELECT pg_catalog.txid_current_if_assigned()", func(row []string) { wrote = row[0] != "" })
	if wrote {
		return errWrote
	}
	return err
}
