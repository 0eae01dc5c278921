//go:build databases

package clickhouse_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"deckhand/feature/sql/clickhouse"
	"deckhand/feature/sql/database"
	"deckhand/feature/sql/database/databasetest"
	"deckhand/feature/sql/internal/dialect"
	"deckhand/feature/sql/internal/localserver"
)

// serve has chDB, which is ClickHouse as a library, open the server's own ports for as long as a query lasts. It reads config.xml.
const serve = `from chdb import _chdb
_chdb.query("SYSTEM START LISTEN HTTP; SYSTEM START LISTEN TCP; SELECT sleepEachRow(1) FROM numbers(3600) SETTINGS max_block_size = 1 FORMAT Null")`

const password = "a:secret/@word"

const changing = "SELECT, INSERT, ALTER TABLE, CREATE TABLE, DROP TABLE, TRUNCATE, OPTIMIZE, BACKUP, SYSTEM MERGES ON shop.*"

// users have a profile, and then grants.
var users = map[string][]string{
	"reader": {"default", "SELECT ON shop.*"}, "writer": {"default", changing, "CREATE TEMPORARY TABLE ON *.*"},
	"strict": {"strict", "SELECT ON shop.*"}, "lenient": {"lenient", changing}, "pinned": {"pinned", "SELECT ON shop.*"},
	"unstoppable": {"bare", "SELECT ON shop.*"}, "killer": {"bare", "SELECT ON shop.*", "SELECT ON system.processes"},
	"cutting": {"cutting", "SELECT ON shop.*"}, "hurried": {"hurried", "SELECT ON shop.*"},
	"grouping": {"grouping", "SELECT ON shop.*"}, "silent": {"silent", "SELECT ON shop.*"},
	"everywhere": {"default", "SELECT ON *.*"}, "lister": {"default", "SELECT ON shop.*", "SHOW ON *.*"},
	"member": {"default", "analyst"}, "narrow": {"default", "SELECT(id, total) ON shop.orders"}, "wide": {"default", "SELECT ON wide.*"},
	"mighty_url": {"default", "URL ON *.*"}, "mighty_file": {"default", "FILE ON *.*"}, "mighty_remote": {"default", "REMOTE ON *.*"}, "mighty_s3": {"default", "S3 ON *.*"},
	"mighty_sources": {"default", "SOURCES ON *.*"}, "mighty_kill": {"default", "KILL QUERY ON *.*"}, "mighty_system": {"default", "SYSTEM ON *.*"},
	"mighty_users": {"default", "CREATE USER ON *.*"}, "mighty_role": {"default", "fetcher"},
}

var shop = []string{
	"CREATE DATABASE shop",
	"CREATE TABLE shop.customers (id Int32, name String, city Nullable(String)) ENGINE MergeTree ORDER BY id",
	"CREATE TABLE shop.orders (id Int32, customer_id Int32, total Decimal(10, 2) COMMENT 'With tax') ENGINE MergeTree ORDER BY id COMMENT 'One row for each sale'",
	`INSERT INTO shop.customers VALUES (1, 'Ada', 'Paris'), (2, '', NULL), (3, '李, "Li"', 'Paris')`,
	"INSERT INTO shop.orders VALUES (1, 1, 12.25), (2, 3, 0.75)",
}

type subject struct {
	databasetest.Subject
	address, nativeAddress, folder string
}

func start(t *testing.T) *subject {
	s := &subject{folder: t.TempDir()}
	fill := map[string]string{"HTTP_PORT": localserver.FreePort(t), "TCP_PORT": localserver.FreePort(t), "FOLDER": s.folder}
	for name, user := range users {
		fill["USERS"] += fmt.Sprintf("<%s><password>%s</password><profile>%s</profile><grants><query>GRANT %s</query></grants></%[1]s>",
			name, password, user[0], strings.Join(user[1:], "</query><query>GRANT "))
	}
	config, err := os.ReadFile("testdata/config.xml")
	if err = errors.Join(err, os.WriteFile(filepath.Join(s.folder, "config.xml"), []byte(os.Expand(string(config), func(name string) string { return fill[name] })), 0o600)); err != nil {
		t.Fatal(err)
	}
	s.address, s.nativeAddress = "127.0.0.1:"+fill["HTTP_PORT"], "127.0.0.1:"+fill["TCP_PORT"]
	server := exec.Command(localserver.Named(t, "DECKHAND_TEST_CHDB_PYTHON"), "-c", serve)
	server.Dir, server.Env = s.folder, append(os.Environ(), "TZ=Asia/Tokyo")
	localserver.Start(t, server, func() error {
		_, err := s.send("SELECT 1")
		return err
	})
	t.Log("ClickHouse", s.exec(t, "SELECT version()"))
	for _, statement := range shop {
		s.exec(t, statement)
	}
	return s
}

// send runs a statement as the superuser.
func (s *subject) send(statement string) (string, error) {
	address := url.URL{Scheme: "http", Host: s.address, RawQuery: "default_format=TSV"}
	response, err := http.Post(address.String(), "text/plain", strings.NewReader(statement))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = errors.New(string(reply))
	}
	return strings.TrimSpace(string(reply)), err
}

func (s *subject) exec(t *testing.T, statement string) string {
	t.Helper()
	reply, err := s.send(statement)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	return reply
}

func (s *subject) as(user string) database.Target {
	return database.Target{URL: &url.URL{Scheme: "clickhouse", Host: s.address, Path: "/shop"}, User: user, Password: password, Timeout: time.Minute}
}

func TestClickHouse(t *testing.T) {
	s := start(t)
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the database reached outside") }))
	defer outside.Close()
	s.Subject = databasetest.Subject{
		Engine: clickhouse.Engine, Reader: s.as("reader"), Writer: s.as("writer"), Mighty: map[string]database.Target{"everything": {URL: s.as("").URL, Timeout: time.Minute}}, HasComments: true,
		Slow: "SELECT sum(sipHash64(number)) FROM numbers(1000000000000)", Endless: "SELECT number FROM numbers(1000000000000)",
		HugeValue: "SELECT repeat(repeat('x', 1024), 65536)",
		Running: func(t *testing.T, statement string) int {
			n, _ := strconv.Atoi(s.exec(t, "SELECT count() FROM system.processes WHERE trimBoth(query, ' \n-') = '"+statement+"'"))
			return n
		},
		Values: values,
		Writes: []string{
			"TRUNCATE TABLE orders", "ALTER TABLE orders DELETE WHERE 1", "ALTER TABLE orders DROP PARTITION tuple()", "OPTIMIZE TABLE orders FINAL", "RENAME TABLE orders TO gone", "DETACH TABLE orders",
			"CREATE TEMPORARY TABLE made (n Int8)", "WITH 1 AS n INSERT INTO orders SELECT n, n, n", "SELECT 1 PARALLEL WITH DROP TABLE orders",
			"SET readonly = 0", "SELECT 1 SETTINGS readonly = 0", "SELECT 1 SETTINGS max_execution_time = 0",
			"INSERT INTO orders SETTINGS readonly = 0 VALUES (9, 1, 1)", "EXPLAIN PIPELINE INSERT INTO orders SELECT 9, 1, 1", "EXPLAIN ANALYZE INSERT INTO orders SELECT 9, 1, 1",
			"SYSTEM STOP MERGES orders", "GRANT SELECT ON shop.* TO wide", "ALTER USER writer IDENTIFIED BY 'other'", "BACKUP TABLE orders TO File('made')", "KILL QUERY WHERE user = 'writer'",
			"SELECT 1 INTO OUTFILE '" + s.folder + "/files/made'", "INSERT INTO FUNCTION file('made', CSV) SELECT 1", "SELECT * FROM file('" + s.folder + "/config.xml', LineAsString)",
			"SELECT * FROM '" + s.folder + "/config.xml'",
			"SELECT * FROM url('" + outside.URL + "', LineAsString)", "DESCRIBE url('" + outside.URL + "', CSV)", "SELECT * FROM s3('" + outside.URL + "/bucket/key', NOSIGN, CSV)",
			"SELECT * FROM remote('" + s.nativeAddress + "', shop.orders, 'reader', '" + password + "')", "SELECT * FROM executable('true', CSV, 'n Int8')",
		},
	}
	for name := range users {
		if strings.HasPrefix(name, "mighty") {
			s.Mighty[name] = s.as(name)
		}
	}
	databasetest.Run(t, s.Subject)

	t.Run("the writes left no file", func(t *testing.T) {
		if left, _ := os.ReadDir(s.folder + "/files"); len(left) > 0 {
			t.Errorf("got %v", left)
		}
	})
	t.Run("each way of reading works", s.testReading)
	t.Run("a result that is not whole is an error", s.testBrokenResults)
	t.Run("a large block is never held whole", s.testLargeBlock)
	t.Run("users with profiles of their own", s.testProfiles)
	t.Run("a subquery's settings loosen nothing", func(t *testing.T) {
		got := s.MustQuery(t, s.Writer, "SELECT * FROM (SELECT getSetting('readonly'), getSetting('max_execution_time') SETTINGS readonly = 0, max_execution_time = 0)")
		if diff := cmp.Diff([][]string{{"1", "60"}}, got.Rows); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("a shared login can read nobody's statements", s.testShared)
	t.Run("the native port says which to use", s.testNativePort)
	t.Run("the catalogue of odd tables", s.testOddTables)
	t.Run("the catalogue of thousands", s.testThousands)
}

var values = []databasetest.Value{
	{Expression: "toUInt256(-1)", Type: database.Integer, Text: "115792089237316195423570985008687907853269984665640564039457584007913129639935"},
	{Expression: "toLowCardinality(toNullable(-7))", Type: database.Integer, Text: "-7"},
	{Expression: "sumSimpleState(7)", Type: database.Integer, Text: "7"},
	{Expression: "toDecimal256('-1234567890123456789012345678901234567890.123456789012345678901234567891', 30)", Type: database.Decimal, Text: "-1234567890123456789012345678901234567890.123456789012345678901234567891"},
	{Expression: "0.1 + 0.2", Type: database.Float, Text: "0.30000000000000004"},
	{Expression: "-1 / 0", Type: database.Float, Text: "-inf"},
	{Expression: "true", Type: database.Boolean, Text: "true"},
	{Expression: "toDate32('1900-01-01')", Type: database.Date, Text: "1900-01-01"},
	{Expression: "toDateTime64('2024-02-29 13:05:00.123456789', 9, 'Asia/Kolkata')", Type: database.Instant, Text: "2024-02-29 07:35:00.123456789Z"},
	{Expression: "toDateTime64('2299-12-31 00:00:00', 3, 'UTC')", Type: database.Instant, Text: "2299-12-31 00:00:00.000Z"},
	{Expression: "CAST('-100:00:01.5' AS Time64(1))", Type: database.Duration, Text: "-360001.5"},
	{Expression: "CAST(NULL AS Nullable(Date))", Type: database.Date, Text: databasetest.Null},
	{Expression: `toLowCardinality('a\tb\r\n\\N\'\0?{x:y}')`, Type: database.Text, Text: "a\tb\r\n\\N'\x00?{x:y}"},
	{Expression: `'\\N'`, Type: database.Text, Text: `\N`},
	{Expression: "''", Type: database.Text, Text: ""},
	{Expression: "'Code: 1. DB::Exception: only text'", Type: database.Text, Text: "Code: 1. DB::Exception: only text"},
	{Expression: "toFixedString(unhex('00ff'), 2)", Type: database.Text, Text: "x'00ff'"},
	{Expression: "CAST('a' AS Enum('a' = 1))", Type: database.Text, Text: "a"},
	{Expression: "toIntervalDay(2)", Type: database.Text, Text: "2"},
	{Expression: `map(1, ('it\'s "a",\t]', [NULL, 1.5, nan], toDate('2024-02-29')))`, Type: database.Text, Text: `{"1":["it's \"a\",\t]",[null,1.5,"nan"],"2024-02-29"]}`},
	{Expression: `'{"a":"b\\"c"}'::JSON`, Type: database.Text, Text: `{"a":"b\"c"}`},
}

func (s *subject) testReading(t *testing.T) {
	for _, statement := range []string{
		"SELECT 1; -- one", "(SELECT 1) UNION ALL (SELECT 2)", "SELECT 1 INTERSECT SELECT 1", "WITH 1 AS n SELECT n", "FROM orders SELECT id",
		"SELECT format FROM (SELECT 1 AS format) ORDER BY format NULLS FIRST -- in format order", "SHOW TABLES", "SHOW CREATE TABLE orders", "SHOW COLUMNS FROM orders", "DESCRIBE orders", "EXPLAIN SELECT * FROM orders", "SELECT repeat('xxxx', 1000000) FROM orders",
	} {
		if result, err := s.Query(t, s.as("member"), statement); err != nil || len(result.Rows) == 0 {
			t.Errorf("%s: no rows, and %v", statement, err)
		}
	}
	if rights, err := s.Open(t, s.as("member")).Rights(t.Context()); err != nil || rights.Excessive != nil || rights.Writes != nil {
		t.Errorf("got %+v, %v", rights, err)
	}
}

func (s *subject) testBrokenResults(t *testing.T) {
	for statement, words := range map[string]string{
		"SELECT throwIf(number = 3000000, 'midway') FROM numbers(4000000)":       "midway",
		"SELECT throwIf(number = 70000, 'early') FROM numbers(4000000)":          "early",
		"SELECT number, throwIf(number = 3000000, 'wide') FROM numbers(4000000)": "wide",
		"SELECT 1 FORMAT TabSeparatedRawWithNamesAndTypes -- and a comment":      "FORMAT",
		"SELECT 1 FORMAT JSON": "FORMAT", "SELECT id, count() FROM orders GROUP BY id WITH TOTALS": "ROLLUP", "SELECT count() FROM orders GROUP BY id WITH TOTALS": "ROLLUP",
	} {
		err := s.Open(t, s.Reader).Query(t.Context(), statement, dialect.EachRow(func([]string) {}))
		if err == nil || !strings.Contains(err.Error(), words) || len(err.Error()) > 1000 || strings.Contains(err.Error(), "__exception__") {
			t.Errorf("%s: got %.1000v", statement, err)
		}
	}
}

// heapWatch is a [database.Receiver] that now and then weighs what is held.
type heapWatch struct{ rows, most uint64 }

func (*heapWatch) Columns([]database.Column) error { return nil }

func (w *heapWatch) Row([][]byte) error {
	if w.rows++; w.rows%10000 == 1 {
		var now runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&now)
		w.most = max(w.most, now.HeapAlloc)
	}
	return nil
}

// The server makes these 140 MB as one block, whatever max_block_size is.
func (s *subject) testLargeBlock(t *testing.T) {
	var watch heapWatch
	err := s.Open(t, s.Reader).Query(t.Context(), "SELECT arrayJoin(range(70000)) n, repeat('x', 2000) || toString(n)", &watch)
	if err != nil || watch.rows != 70000 || watch.most > 16<<20 {
		t.Errorf("got %d rows and %v, holding %d MB", watch.rows, err, watch.most>>20)
	}
}

func (s *subject) testProfiles(t *testing.T) {
	for user, want := range map[string]string{"reader": "2024-02-29 04:05:00Z", "lenient": "2024-02-29 04:05:00Z", "strict": "2024-02-29 13:05:00+09:00", "killer": "2024-02-29 13:05:00+09:00"} {
		got := s.MustQuery(t, s.as(user), "SELECT toDateTime('2024-02-29 13:05:00'), getSetting('readonly') > 0")
		if got.Header[0].Zone != "Asia/Tokyo" || got.Rows[0][0] != want || got.Rows[0][1] != "1" {
			t.Errorf("%s got %+v", user, got)
		}
		ctx, cancel := context.WithCancel(t.Context())
		session, ended := s.Open(t, s.as(user)), make(chan error)
		go func() { ended <- session.Query(ctx, s.Slow, &databasetest.Result{}) }()
		s.AwaitRunning(t, s.Slow, 1)
		cancel()
		<-ended
		s.AwaitRunning(t, s.Slow, 0)
	}
	for user, refused := range map[string][2]string{
		"lenient": {"DELETE FROM orders WHERE 1", "only a query"}, "pinned": {"SELECT 1", "readonly at 0"}, "unstoppable": {"SELECT 1", "could not be stopped"},
		"cutting": {"SELECT * FROM numbers(100000)", "Limit for result exceeded"}, "hurried": {s.Slow, "maximum: 1000"},
		"grouping": {"SELECT number, count() FROM numbers(200000) GROUP BY 1", "Limit for rows to GROUP BY"}, "silent": {"SELECT 1", "set result_overflow_mode to throw"},
	} {
		if _, err := s.Query(t, s.as(user), refused[0]); err == nil || !strings.Contains(err.Error(), refused[1]) {
			t.Errorf("%s got %v", user, err)
		}
	}
}

func (s *subject) testShared(t *testing.T) {
	for user, want := range map[string]string{"everywhere": "system.error", "killer": "system.processes", "strict": "system.user_query_log", "lister": "[]"} {
		if got := s.SharedRights(t, s.as(user)); !strings.Contains(fmt.Sprint(got.Revealing), want) || len(got.Remedies) != len(got.Revealing) {
			t.Errorf("%s has %+v, want %s", user, got, want)
		}
	}
	shared := s.Reader
	shared.IsShared = true
	s.MustQuery(t, s.Reader, "SELECT 'topic of its own'")
	s.MustQuery(t, shared, "SELECT 'topic of a colleague'")
	_, _ = s.Query(t, shared, "SELECT 'topic of a colleague' FROM nowhere")
	s.exec(t, "SYSTEM FLUSH LOGS")
	if got := fmt.Sprint(s.MustQuery(t, shared, "SELECT query FROM system.user_query_log WHERE query LIKE '%topic of%'").Rows); !strings.Contains(got, "its own") || strings.Contains(got, "colleague") {
		t.Errorf("the log has %s", got)
	}
}

func (s *subject) testNativePort(t *testing.T) {
	target := s.as("reader")
	target.URL.Host = s.nativeAddress
	if _, err := s.Query(t, target, "SELECT 1"); err == nil || !strings.Contains(err.Error(), "for HTTP") {
		t.Errorf("got %v", err)
	}
}

func (s *subject) catalogue(t *testing.T, user string) (database.Session, map[string]database.Table) {
	session, tables := s.Open(t, s.as(user)), map[string]database.Table{}
	if err := session.Tables(t.Context(), func(table database.Table) { tables[table.Name] = table }); err != nil {
		t.Fatal(err)
	}
	return session, tables
}

func (s *subject) testOddTables(t *testing.T) {
	const name = "`it's ``odd`` \\\\`"
	s.exec(t, "CREATE TABLE shop."+name+` (day Date, state Enum('new', 'it\'s paid'), tag LowCardinality(Nullable(String))) ENGINE ReplacingMergeTree PARTITION BY toYYYYMM(day) ORDER BY day`)
	s.exec(t, "INSERT INTO shop."+name+" VALUES ('2024-02-29', 'new', NULL)")
	s.exec(t, "CREATE VIEW shop.slow AS "+s.Slow)
	session, tables := s.catalogue(t, "strict")
	got, err := session.Describe(t.Context(), tables[name])
	want := database.Table{
		Name: name, ID: got.ID, Rows: 1, Keys: []string{"ENGINE = ReplacingMergeTree", "PRIMARY KEY (day)", "ORDER BY (day)", "PARTITION BY (toYYYYMM(day))"},
		Fields: []database.Field{
			{Name: "day", Type: "Date", NotNull: true, Values: []string{"2024-02-29"}},
			{Name: "state", Type: `Enum8('new' = 1, 'it\'s paid' = 2)`, NotNull: true, Values: []string{"new", "it's paid"}},
			{Name: "tag", Type: "LowCardinality(Nullable(String))"},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if slow, err := session.Describe(t.Context(), tables["slow"]); err != nil || !slow.IsView || slow.Fields[0].Values != nil {
		t.Errorf("got %+v, %v", slow, err)
	}
	if _, narrow := s.catalogue(t, "narrow"); len(narrow) != 1 || len(narrow["orders"].Fields) != 2 {
		t.Errorf("got %+v", narrow)
	}
}

func (s *subject) testThousands(t *testing.T) {
	s.exec(t, "CREATE DATABASE wide ENGINE Memory")
	for i := range 2000 {
		s.exec(t, fmt.Sprintf("CREATE TABLE wide.t%d (a Int8, b Int8, c Int8, d String, e String, f Date, g Date, h Int8) ENGINE Memory COMMENT 'table %[1]d'", i))
	}
	began := time.Now()
	_, tables := s.catalogue(t, "wide")
	t.Logf("listed in %v", time.Since(began))
	if last := tables["wide.t1999"]; len(tables) != 2000 || len(last.Fields) != 8 || last.Comment != "table 1999" || time.Since(began) > 20*time.Second {
		t.Errorf("got %d tables, with %+v", len(tables), last)
	}
}
