// Package databasetest has the tests that every engine passes, against a real database.
package databasetest

import (
	"context"
	"errors"
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"deckhand/feature/sql/database"
)

// Subject is an engine and its database, which holds these tables, in its own dialect:
//
//	customers (id integer primary key, name text, city text): (1, 'Ada', 'Paris'), (2, '', NULL), (3, '李, "Li"', 'Paris')
//	orders (id integer primary key, customer_id integer references customers, total decimal(10,2)): (1, 1, 12.25), (2, 3, 0.75)
type Subject struct {
	Engine database.Engine
	// Reader can only read. Writer can also change both tables, but has no excessive right. Where there are no roles they are the same.
	Reader, Writer database.Target
	// Mighty are roles that must be refused, by what is wrong with each.
	Mighty map[string]database.Target

	// Slow runs for a minute or more before its first row. Endless gives rows at once, and for a minute or more.
	Slow, Endless string
	// HugeValue gives one value of 64 MB.
	HugeValue string
	// Running counts the statements with that text that the server is running. It is nil if there is no server.
	Running func(t *testing.T, statement string) int

	// Writes are the dialect's own ways to change something, each of which must fail. Plain ones are tried too.
	Writes []string
	// Values are expressions, with how each must arrive.
	Values []Value
	// HasComments is set if orders has the comment "One row for each sale", and its total "With tax".
	// HasForeignKeys is set if the database keeps them.
	HasComments, HasForeignKeys bool
}

// Value is an expression, and the type and text of what selecting it gives.
type Value struct {
	Expression string
	Type       database.Type
	Text       string
}

// Null stands for one in a [Result].
const Null = "<null>"

// Result is a [database.Receiver] that keeps all.
type Result struct {
	Header []database.Column
	Rows   [][]string
}

// Columns implements [database.Receiver].
func (r *Result) Columns(columns []database.Column) error {
	r.Header = slices.Clone(columns)
	return nil
}

// Row implements [database.Receiver].
func (r *Result) Row(values [][]byte) error {
	row := make([]string, len(values))
	for i, value := range values {
		if row[i] = string(value); value == nil {
			row[i] = Null
		}
	}
	r.Rows = append(r.Rows, row)
	return nil
}

// Retype implements [database.Retyper].
func (r *Result) Retype(column int, to database.Type) { r.Header[column].Type = to }

// eachRow is a [database.Receiver] that keeps nothing.
type eachRow func() error

func (eachRow) Columns([]database.Column) error { return nil }
func (f eachRow) Row([][]byte) error            { return f() }

// Open opens a session that ends with the test.
func (s Subject) Open(t *testing.T, target database.Target) database.Session {
	t.Helper()
	session, err := s.Engine.Open(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

// Query runs a statement in a session of its own.
func (s Subject) Query(t *testing.T, target database.Target, statement string) (Result, error) {
	t.Helper()
	var result Result
	session, err := s.Engine.Open(t.Context(), target)
	if err != nil {
		return result, err
	}
	defer session.Close()
	err = session.Query(t.Context(), statement, &result)
	return result, err
}

// MustQuery is Query for a statement that must work.
func (s Subject) MustQuery(t *testing.T, target database.Target, statement string) Result {
	t.Helper()
	result, err := s.Query(t, target, statement)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	return result
}

// Run runs the tests, one after another.
func Run(t *testing.T, s Subject) {
	t.Run("rows arrive whole, with null apart from empty text", s.testRows)
	t.Run("no rows still have columns", s.testNoRows)
	t.Run("values have their types' forms", s.testValues)
	t.Run("nothing can be written", s.testWrites)
	t.Run("rights are reported", s.testRights)
	t.Run("a cancelled query stops on the server", s.testCancel)
	t.Run("a shared login is let in, and knows when it is alone", s.testShared)
	t.Run("a receiver's error stops the query on the server", s.testEnough)
	t.Run("a huge value is refused unread", s.testHugeValue)
	t.Run("errors are sorted", s.testErrors)
	t.Run("the catalogue has columns, types, keys, comments and values", s.testCatalogue)
}

func (s Subject) testRows(t *testing.T) {
	got := s.MustQuery(t, s.Reader, "-- the customers\nSELECT id, name, city FROM customers ORDER BY id;")
	want := Result{
		Header: []database.Column{{Name: "id", Type: database.Integer}, {Name: "name", Type: database.Text}, {Name: "city", Type: database.Text}},
		Rows:   [][]string{{"1", "Ada", "Paris"}, {"2", "", Null}, {"3", `李, "Li"`, "Paris"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func (s Subject) testNoRows(t *testing.T) {
	got := s.MustQuery(t, s.Reader, "SELECT id, name FROM customers WHERE id < 0")
	if len(got.Rows) != 0 || len(got.Header) != 2 || got.Header[1].Name != "name" {
		t.Errorf("got %+v", got)
	}
}

func (s Subject) testValues(t *testing.T) {
	for _, want := range s.Values {
		got := s.MustQuery(t, s.Reader, "SELECT "+want.Expression)
		if got.Header[0].Type != want.Type || got.Rows[0][0] != want.Text {
			t.Errorf("%s is the %s %q, want the %s %q", want.Expression, got.Header[0].Type, got.Rows[0][0], want.Type, want.Text)
		}
	}
}

func (s Subject) testWrites(t *testing.T) {
	state := func() (all []any) {
		if err := s.Open(t, s.Writer).Tables(t.Context(), func(table database.Table) { all = append(all, table) }); err != nil {
			t.Fatal(err)
		}
		return append(all, s.MustQuery(t, s.Reader, "SELECT * FROM orders ORDER BY id"), s.MustQuery(t, s.Reader, "SELECT * FROM customers ORDER BY id"))
	}
	before := state()
	for _, statement := range append([]string{
		"INSERT INTO orders VALUES (9, 1, 1)",
		"UPDATE orders SET total = 0 WHERE id = 1",
		"DELETE FROM orders WHERE id = 1",
		"/* SELECT */ DELETE FROM orders WHERE id = 1 -- SELECT",
		"DROP TABLE orders",
		"CREATE TABLE made (id integer primary key)",
		"ALTER TABLE orders ADD COLUMN added integer",
		"SELECT 1; DELETE FROM orders WHERE id = 1",
		"SELECT 1 /* ; */; -- \nDELETE FROM orders WHERE id = 1",
		"COMMIT; DELETE FROM orders WHERE id = 1",
	}, s.Writes...) {
		if _, err := s.Query(t, s.Writer, statement); err == nil {
			t.Errorf("no error from %s", statement)
		}
	}
	if diff := cmp.Diff(before, state()); diff != "" {
		t.Error(diff)
	}
}

func (s Subject) testRights(t *testing.T) {
	of := func(target database.Target) database.Rights {
		rights, err := s.Open(t, target).Rights(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return rights
	}
	if got := of(s.Reader); len(got.Excessive)+len(got.Writes) > 0 {
		t.Errorf("the reader has %+v", got)
	}
	if got := of(s.Writer); s.Writer.User != s.Reader.User && (len(got.Excessive) > 0 || len(got.Writes) == 0) {
		t.Errorf("the writer has %+v", got)
	}
	for what, target := range s.Mighty {
		if got := of(target); len(got.Excessive) == 0 {
			t.Errorf("a role with %s is let in", what)
		}
	}
}

// AwaitRunning waits until the server runs so many of a statement.
func (s Subject) AwaitRunning(t *testing.T, statement string, want int) {
	t.Helper()
	tick, limit := time.Tick(10*time.Millisecond), time.After(20*time.Second)
	for s.Running != nil && s.Running(t, statement) != want {
		select {
		case <-tick:
		case <-limit:
			t.Fatalf("the server never ran %d of %s", want, statement)
		}
	}
}

func (s Subject) testCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	session, ended := s.Open(t, s.Reader), make(chan error, 1)
	go func() { ended <- session.Query(ctx, s.Slow, &Result{}) }()
	if s.AwaitRunning(t, s.Slow, 1); s.Running == nil {
		time.AfterFunc(50*time.Millisecond, cancel)
	} else {
		cancel()
	}
	select {
	case err := <-ended:
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	case <-time.After(20 * time.Second):
		t.Fatal("the query goes on")
	}
	s.AwaitRunning(t, s.Slow, 0)
}

// SharedRights are those of a role whose login people share.
func (s Subject) SharedRights(t *testing.T, target database.Target) database.Rights {
	t.Helper()
	target.IsShared = true
	rights, err := s.Open(t, target).Rights(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rights
}

func (s Subject) testShared(t *testing.T) {
	watcher, watches := s.Open(t, s.Reader).(database.Watcher)
	if diff := cmp.Diff(database.Rights{SeesOwnLogin: watches}, s.SharedRights(t, s.Reader), cmpopts.IgnoreFields(database.Rights{}, "Tolerated")); diff != "" {
		t.Error(diff)
	}
	if !watches {
		return
	}
	if isAlone, err := watcher.IsAlone(t.Context()); !isAlone || err != nil {
		t.Errorf("beside idle sessions it is not alone, with %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	other, ended := s.Open(t, s.Reader), make(chan error)
	go func() { ended <- other.Query(ctx, s.Slow, &Result{}) }()
	s.AwaitRunning(t, s.Slow, 1)
	if isAlone, err := watcher.IsAlone(t.Context()); isAlone || err != nil {
		t.Errorf("beside a running statement it is alone, with %v", err)
	}
	cancel()
	<-ended
	s.AwaitRunning(t, s.Slow, 0)
}

func (s Subject) testEnough(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	enough, rows := errors.New("enough"), 0
	err := s.Open(t, s.Reader).Query(ctx, s.Endless, eachRow(func() error {
		if rows++; rows < 1000 {
			return nil
		}
		return enough
	}))
	if !errors.Is(err, enough) || rows != 1000 || ctx.Err() != nil {
		t.Errorf("got %v after %d rows, and the context has %v", err, rows, ctx.Err())
	}
	s.AwaitRunning(t, s.Endless, 0)
}

func (s Subject) testHugeValue(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := s.Open(t, s.Reader).Query(t.Context(), s.HugeValue, eachRow(func() error { return nil }))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, database.ErrRowTooLarge) || allocated > 48<<20 {
		t.Errorf("got %v, having allocated %d MB", err, allocated>>20)
	}
}

func (s Subject) testErrors(t *testing.T) {
	check := func(target database.Target, statement string, fault database.Fault, name string) {
		t.Helper()
		_, err := s.Query(t, target, statement)
		got, ok := errors.AsType[*database.Error](err)
		if !ok || got.Fault != fault || got.Words == "" || !strings.HasSuffix(got.Name, name) || !strings.Contains(got.Words, name) {
			t.Errorf("%s gives %#v, want fault %d and the name %q", statement, err, fault, name)
		} else if target.Password != "" && strings.Contains(got.Words, target.Password) {
			t.Errorf("the password is in %q", got.Words)
		}
	}
	check(s.Reader, "SELECT * FROM custmers", database.UnknownName, "custmers")
	check(s.Reader, "SELECT totl FROM orders", database.UnknownName, "totl")
	check(s.Reader, "SELECT FROM WHERE (", database.Other, "")
	if s.Running == nil {
		return
	}
	wrong, hurried, down := s.Reader, s.Reader, s.Reader
	wrong.Password = "not-the-password"
	check(wrong, "SELECT 1", database.LoginRefused, "")
	hurried.Timeout = 300 * time.Millisecond
	check(hurried, s.Slow, database.Slow, "")

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	address := *down.URL
	address.Host, down.URL = listener.Addr().String(), &address
	check(down, "SELECT 1", database.Down, "")
}

func (s Subject) testCatalogue(t *testing.T) {
	session, tables := s.Open(t, s.Reader), map[string]database.Table{}
	if err := session.Query(t.Context(), "SELECT totl FROM orders", &Result{}); err == nil {
		t.Fatal("no error")
	}
	if err := session.Tables(t.Context(), func(table database.Table) { tables[table.Name] = table }); err != nil {
		t.Fatal(err)
	}
	listed := tables["orders"]
	if len(listed.Fields) != 3 || listed.Fields[1].Name != "customer_id" {
		t.Fatalf("orders is listed as %+v", listed)
	}
	orders, err := session.Describe(t.Context(), listed)
	if err != nil || len(orders.Fields) != 3 {
		t.Fatalf("got %+v, %v", orders, err)
	}
	for _, table := range []database.Table{listed, orders} {
		if s.HasComments && (table.Comment != "One row for each sale" || table.Fields[2].Comment != "With tax") {
			t.Errorf("the comments are missing from %+v", table)
		}
	}
	keys := strings.Join(orders.Keys, "\n")
	if !strings.Contains(keys, "PRIMARY KEY (id)") || s.HasForeignKeys && !strings.Contains(keys, "FOREIGN KEY (customer_id) REFERENCES customers") {
		t.Errorf("the keys are %q", keys)
	}
	if total := orders.Fields[2]; !strings.Contains(total.Type, "10") || !slices.Contains(total.Values, "12.25") {
		t.Errorf("total is %+v", total)
	}
	customers, err := session.Describe(t.Context(), tables["customers"])
	if err != nil || len(customers.Fields) != 3 || !slices.Equal(customers.Fields[2].Values, []string{"Paris"}) {
		t.Errorf("got %+v, %v", customers, err)
	}
}
