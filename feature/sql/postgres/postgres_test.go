package postgres

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"deckhand/feature/sql/database"
	"deckhand/feature/sql/database/databasetest"
	"deckhand/internal/postgrestest"
)

const shop = `
CREATE TABLE customers (id integer PRIMARY KEY, name text, city text);
CREATE TABLE orders (id integer PRIMARY KEY, customer_id integer REFERENCES customers, total decimal(10,2));
INSERT INTO customers VALUES (1, 'Ada', 'Paris'), (2, '', NULL), (3, '李, "Li"', 'Paris');
INSERT INTO orders VALUES (1, 1, 12.25), (2, 3, 0.75);
COMMENT ON TABLE orders IS 'One row for each sale'; COMMENT ON COLUMN orders.total IS 'With tax';
CREATE TYPE mood AS ENUM ('sad', 'so so', 'glad');
CREATE DOMAIN price AS numeric(6,2);
`

type rig struct {
	*postgrestest.Database
	databasetest.Subject
	roles int
}

func newRig(t *testing.T, statements string) *rig {
	r := &rig{Database: postgrestest.New(t, shop+statements)}
	r.Subject = databasetest.Subject{Engine: Engine, Reader: r.as(r.Database.Reader), Running: func(_ *testing.T, statement string) int {
		count, _ := strconv.Atoi(r.Exec("SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND datname = current_database() AND query = $$" + statement + "$$"))
		return count
	}}
	return r
}

func (r *rig) as(role string) database.Target {
	address, _ := url.Parse(r.URL(role))
	address.User = nil
	return database.Target{URL: address, User: role, Password: postgrestest.Password, Timeout: time.Minute}
}

// role makes one, and runs statements in which ROLE_ stands for its name.
func (r *rig) role(statements string) database.Target {
	r.roles++
	name := fmt.Sprint(r.Name, "_role", r.roles)
	r.Exec(strings.ReplaceAll("CREATE ROLE ROLE_ LOGIN PASSWORD '"+postgrestest.Password+"';"+statements, "ROLE_", name))
	return r.as(name)
}

func (r *rig) rights(t *testing.T, target database.Target) database.Rights {
	t.Helper()
	rights, err := r.Open(t, target).Rights(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rights
}

func TestContract(t *testing.T) {
	r := newRig(t, `
CREATE SEQUENCE tickets;
CREATE FUNCTION wipe() RETURNS integer LANGUAGE sql AS 'DELETE FROM orders RETURNING id';
CREATE PROCEDURE wipe_and_commit(INOUT n integer) LANGUAGE plpgsql AS 'BEGIN COMMIT; SET TRANSACTION READ WRITE; DELETE FROM orders; COMMIT; END'`)
	s := r.Subject
	s.Writer = r.role("GRANT ALL ON ALL TABLES IN SCHEMA public TO ROLE_; GRANT CREATE ON SCHEMA public TO ROLE_; ALTER TABLE orders OWNER TO ROLE_")
	s.Mighty = map[string]database.Target{"everything": r.as(postgrestest.Superuser)}
	s.Slow, s.Endless, s.HugeValue = "SELECT pg_sleep(100)", "SELECT generate_series(1, 1e12)", "SELECT repeat('x', 64 << 20)"
	s.HasComments, s.HasForeignKeys = true, true
	s.Writes = []string{
		"WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone",
		"DELETE FROM orders RETURNING *", "SELECT * INTO made FROM orders", "SELECT * FROM orders FOR UPDATE",
		"EXPLAIN ANALYZE DELETE FROM orders", "EXPLAIN ANALYZE CREATE TABLE made AS SELECT 1",
		"COMMIT", "COMMIT AND CHAIN", "PREPARE TRANSACTION 'kept'", "SET TRANSACTION READ WRITE", "RESET transaction_read_only",
		"DO $$ BEGIN DELETE FROM orders; END $$", "CALL wipe_and_commit(1)", "SELECT wipe()",
		"SELECT set_config('transaction_read_only', 'off', true), wipe()",
		"SELECT set_config('transaction_read_only', NULL, true), wipe()",
		"SELECT set_config('transaction_read_only', NULL, true), nextval('tickets')",
		"SELECT lo_from_bytea(0, 'x')", "COPY orders FROM STDIN", "COPY orders TO STDOUT",
		"TRUNCATE orders", "LOCK orders", "ANALYZE orders", "REINDEX TABLE orders", "NOTIFY everyone", "", "-- nothing",
	}
	for _, value := range [][3]string{
		{"true", "boolean", "t"},
		{"9223372036854775807", "integer", "9223372036854775807"},
		{"12345678901234567890.123456789012345678901", "decimal", "12345678901234567890.123456789012345678901"},
		{"'NaN'::numeric", "decimal", "NaN"},
		{"1.5::price", "decimal", "1.50"},
		{"'-1234.5'::money", "decimal", "-1234.50"},
		{"0.1::float8 + 0.2", "float", "0.30000000000000004"},
		{"'-infinity'::float4", "float", "-Infinity"},
		{"date '2024-02-29'", "date", "2024-02-29"},
		{"time '13:05:00.25'", "time", "13:05:00.25"},
		{"timestamp '2024-02-29 13:05'", "timestamp", "2024-02-29 13:05:00"},
		{"timestamptz '2024-02-29 13:05+05:30'", "instant", "2024-02-29 07:35:00+00"},
		{"interval '-90 minutes -0.25 seconds'", "duration", "-5400.25"},
		{"interval '-0.5 seconds'", "duration", "-0.5"},
		{"interval '1 year 2 months -3 days 100 hours'", "duration", "36842400"},
		{"interval '0'", "duration", "0"},
		{`'\x00ff'::bytea`, "binary", "\x00\xff"},
		{`''::bytea`, "binary", ""},
		{`'{"a": [1, null]}'::jsonb`, "text", `{"a": [1, null]}`},
		{"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid", "text", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"ARRAY[[1.5, NULL], ['NaN'::numeric, -2]]", "text", `[[1.5,null],["NaN",-2]]`},
		{`ARRAY['a<b', 'NULL', NULL, '', 'x,"y"\}', '7']`, "text", `["a<b","NULL",null,"","x,\"y\"\\}","7"]`},
		{`ARRAY['{"a": "b"}'::jsonb]`, "text", `[{"a": "b"}]`},
		{"ARRAY['so so'::mood]", "text", `["so so"]`},
		{"'[0:1]={t,f}'::boolean[]", "text", "[true,false]"},
		{"'{}'::integer[]", "text", "[]"},
		{"NULL::interval", "duration", databasetest.Null},
	} {
		s.Values = append(s.Values, databasetest.Value{Expression: value[0], Type: database.Type(value[1]), Text: value[2]})
	}
	databasetest.Run(t, s)
	if left := r.Exec("SELECT is_called, (SELECT count(*) FROM pg_largeobject_metadata) FROM tickets"); left != "f|0" {
		t.Errorf("the sequence and the large objects are %s", left)
	}
}

func TestRightsThatNoRollbackHoldsBackAreExcessive(t *testing.T) {
	r := newRig(t, `CREATE SCHEMA far; CREATE EXTENSION dblink SCHEMA far;
CREATE EXTENSION postgres_fdw SCHEMA far; CREATE SERVER other FOREIGN DATA WRAPPER postgres_fdw; CREATE SEQUENCE tickets`)
	for statements, want := range map[string]string{
		"ALTER ROLE ROLE_ NOINHERIT; GRANT boss TO ROLE_":                                                      "can become the superuser boss",
		"ALTER ROLE ROLE_ SUPERUSER; ALTER ROLE ROLE_ SET role = " + r.Database.Reader:                         "is a superuser",
		"ALTER ROLE ROLE_ REPLICATION":                                                                         "replication",
		"GRANT pg_read_server_files TO ROLE_":                                                                  "pg_read_server_files",
		"GRANT pg_write_server_files TO ROLE_":                                                                 "pg_write_server_files",
		"GRANT pg_execute_server_program TO ROLE_":                                                             "pg_execute_server_program",
		"CREATE ROLE ROLE_s NOINHERIT IN ROLE pg_signal_backend; GRANT ROLE_s TO ROLE_":                        "pg_signal_backend",
		"GRANT EXECUTE ON FUNCTION pg_stat_reset TO ROLE_":                                                     "pg_stat_reset",
		"GRANT USAGE ON SCHEMA far TO ROLE_":                                                                   "dblink",
		"GRANT USAGE ON FOREIGN SERVER other TO ROLE_":                                                         "foreign server other",
		"ALTER ROLE ROLE_ NOINHERIT; CREATE ROLE ROLE_s ROLE ROLE_; GRANT ALL ON FUNCTION lo_export TO ROLE_s": "lo_export",
	} {
		if got := r.rights(t, r.role(statements)).Excessive; !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("after %s the role %q, want %s", statements, got, want)
		}
	}
	if got := r.rights(t, r.role("GRANT pg_read_all_data, pg_monitor TO ROLE_; DROP EXTENSION dblink")); len(got.Excessive)+len(got.Writes) > 0 {
		t.Errorf("a role that only watches has %+v", got)
	}

	// Either the server holds the sequence back, or the role is refused.
	counter := r.role("GRANT USAGE ON SEQUENCE tickets TO ROLE_")
	_, _ = r.Query(t, counter, "SELECT set_config('transaction_read_only', NULL, true), nextval('tickets')")
	if got, moved := r.rights(t, counter), r.Exec("SELECT is_called FROM tickets") == "t"; moved != (len(got.Excessive) > 0) || len(got.Excessive)+len(got.Writes) != 1 {
		t.Errorf("the sequence moved: %t, and the role has %+v", moved, got)
	}
}

// wantMended checks that the reader is refused for one reason, and let in after its remedy.
func (r *rig) wantMended(t *testing.T, reason string) {
	t.Helper()
	got := r.SharedRights(t, r.Subject.Reader)
	if refused := slices.Concat(got.Excessive, got.Revealing); len(refused) != 1 || !strings.Contains(refused[0], reason) {
		t.Fatalf("the reader has %+v, want %s", got, reason)
	}
	r.Exec(strings.Join(got.Remedies, "\n"))
	if after := r.SharedRights(t, r.Subject.Reader); len(after.Excessive)+len(after.Revealing) > 0 {
		t.Fatalf("after %q the reader has %+v", got.Remedies, after)
	}
}

func TestAFunctionWithItsOwnersRightsCountsAsThatOwner(t *testing.T) {
	r := newRig(t, "")
	define := func(name, owner string) {
		r.Exec(fmt.Sprintf("CREATE FUNCTION %s() RETURNS integer LANGUAGE sql SECURITY DEFINER AS 'SELECT 1'; ALTER FUNCTION %[1]s OWNER TO %s", name, owner))
	}
	clerk := r.role("GRANT ALL ON orders TO ROLE_").User
	define("tally", clerk)
	if got := r.SharedRights(t, r.Subject.Reader); got.Excessive != nil || got.Revealing != nil || !slices.Equal(got.Writes, []string{"can run public.tally with its owner's rights"}) {
		t.Errorf("with an owner whom a rollback holds back, the reader has %+v", got)
	}
	define("upkeep", postgrestest.Superuser)
	r.Exec("ALTER FUNCTION upkeep STABLE; REVOKE ALL ON FUNCTION upkeep FROM PUBLIC; GRANT ALL ON FUNCTION upkeep TO " + clerk)
	r.wantMended(t, "public.tally as its owner "+clerk+", who can become the superuser boss")
	r.Exec("GRANT ALL ON FUNCTION upkeep TO PUBLIC")
	r.wantMended(t, "public.upkeep as its owner boss, who is a superuser")
	define("export", r.role("GRANT pg_write_server_files TO ROLE_").User)
	r.wantMended(t, "who is a member of pg_write_server_files")
}

func TestAMessageToTheLogIsRefusedWhereSomethingCouldReadIt(t *testing.T) {
	r := newRig(t, "")
	const emit = "SELECT pg_logical_emit_message(false, 'outbox', 'refund')"
	r.MustQuery(t, r.Subject.Reader, emit)
	r.Exec("SELECT pg_create_logical_replication_slot(current_database(), 'test_decoding')")
	r.wantMended(t, "pg_logical_emit_message")
	if _, err := r.Query(t, r.Subject.Reader, emit); err == nil {
		t.Error("the message was written")
	}
	if read := r.Exec("SELECT data FROM pg_logical_slot_get_changes(current_database(), NULL, NULL); SELECT pg_drop_replication_slot(current_database())"); strings.Contains(read, "refund") {
		t.Errorf("the slot has %s", read)
	}
}

func TestAMessageThatNothingReadsIsToleratedAndItsRemedyStopsIt(t *testing.T) {
	r := newRig(t, "")
	got := r.rights(t, r.Subject.Reader)
	if len(got.Tolerated) != 1 || got.Excessive != nil || got.Remedies != nil {
		t.Fatalf("the reader has %+v", got)
	}
	_, remedy, _ := strings.Cut(got.Tolerated[0], "\n")
	r.Exec(remedy)
	for _, content := range []string{"'x'::text", "'x'::bytea"} {
		if _, err := r.Query(t, r.Subject.Reader, "SELECT pg_logical_emit_message(false, 'outbox', "+content+")"); err == nil || !strings.Contains(err.Error(), "permission denied") {
			t.Errorf("after %s, a message gives %v", remedy, err)
		}
	}
	if after := r.rights(t, r.Subject.Reader); after.Tolerated != nil {
		t.Errorf("the reader still has %+v", after)
	}
}

func TestASharedLoginThatCanReadOthersStatementsIsRefused(t *testing.T) {
	r := newRig(t, "")
	for _, role := range []string{"pg_monitor", r.Database.Reader} {
		watcher := r.role("GRANT " + role + " TO ROLE_")
		if shared, own := r.SharedRights(t, watcher), r.rights(t, watcher); len(shared.Revealing) != 1 || own.Revealing != nil || own.Remedies != nil || own.SeesOwnLogin {
			t.Errorf("a member of %s has %+v if shared, and else %+v", role, shared, own)
		}
	}
	r.Exec("CREATE EXTENSION pg_stat_statements")
	r.wantMended(t, "public.pg_stat_statements, which keeps past statements")
}

func TestAQueryLeavesNothingInItsSessionAndNotifiesNobody(t *testing.T) {
	r := newRig(t, "")
	config, err := configure(r.Subject.Reader)
	if err != nil {
		t.Fatal(err)
	}
	var heard []string
	config.OnNotification = func(_ *pgconn.PgConn, n *pgconn.Notification) { heard = append(heard, n.Payload) }
	listener, err := pgconn.ConnectConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close(t.Context())

	open := r.Open(t, r.Subject.Reader)
	var after databasetest.Result
	if err := errors.Join(
		listener.Exec(t.Context(), "LISTEN everyone").Close(),
		open.Query(t.Context(), "SELECT pg_advisory_lock(7), set_config('search_path', 'elsewhere', false), pg_notify('everyone', 'query')", &databasetest.Result{}),
		open.Query(t.Context(), "SELECT (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'), count(*) FROM orders", &after),
		listener.Exec(t.Context(), "NOTIFY everyone, 'own'").Close(),
	); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(after.Rows[0], []string{"0", "2"}) || !slices.Equal(heard, []string{"own"}) {
		t.Errorf("the locks and orders are %q, and the listener heard %q", after.Rows, heard)
	}
}

func TestTheGatewaysOwnSettingsDoNotChangeWhoSignsIn(t *testing.T) {
	r, home := newRig(t, ""), t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".pgpass"), []byte("*:*:*:*:"+postgrestest.Password), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"HOME": home, "PGUSER": postgrestest.Superuser, "PGPASSWORD": postgrestest.Password, "PGPASSFILE": filepath.Join(home, ".pgpass"),
		"PGDATABASE": "postgres", "PGPORT": "1", "PGOPTIONS": "-c search_path=elsewhere", "PGTZ": "Asia/Tokyo",
		"PGSSLMODE": "verify-full", "PGSSLCERT": "/none.crt", "PGSSLKEY": "/none.key", "PGSSLROOTCERT": "/none.crt", "PGREQUIREAUTH": "md5",
	} {
		t.Setenv(name, value)
	}
	got := r.MustQuery(t, r.Subject.Reader, "SELECT session_user, current_setting('TimeZone'), count(*) FROM orders").Rows[0]
	if !slices.Equal(got, []string{r.Database.Reader, "UTC", "2"}) {
		t.Errorf("got %q", got)
	}
	noPassword, noUser := r.Subject.Reader, r.Subject.Reader
	noPassword.Password, noUser.User = "", ""
	for _, target := range []database.Target{noPassword, noUser} {
		_, err := r.Query(t, target, "SELECT 1")
		if refusal, ok := errors.AsType[*database.Error](err); !ok || refusal.Fault != database.LoginRefused {
			t.Errorf("%q with the password %q gets %v", target.User, target.Password, err)
		}
	}
}

func TestARolesOwnSettingsChangeNoFormAndItsLimitHolds(t *testing.T) {
	r := newRig(t, "")
	target := r.role(`ALTER ROLE ROLE_ SET TimeZone = 'Europe/Berlin'; ALTER ROLE ROLE_ SET DateStyle = German; ALTER ROLE ROLE_ SET IntervalStyle = iso_8601;
ALTER ROLE ROLE_ SET client_encoding = LATIN1; ALTER ROLE ROLE_ SET bytea_output = escape; ALTER ROLE ROLE_ SET statement_timeout = '20s'`)
	got := r.MustQuery(t, target, `SELECT timestamptz '2024-07-01Z', timestamptz '1800-01-01Z', interval '1 day', 'é', 'ab'::bytea, current_setting('statement_timeout')`)
	if want := []string{"2024-07-01 02:00:00+02", "1800-01-01 00:00:00Z", "86400", "é", "ab", "20s"}; !slices.Equal(got.Rows[0], want) || got.Header[0].Zone != "Europe/Berlin" {
		t.Errorf("got %+v", got)
	}
}

func TestTheCatalogueHasOnlyWhatTheRoleMayRead(t *testing.T) {
	r := newRig(t, `CREATE SCHEMA "H R"; CREATE SCHEMA closed; CREATE TABLE closed.granted (a integer);
CREATE TABLE "H R"."Staff" ("Full name" text, salary integer, mood mood); INSERT INTO "H R"."Staff" VALUES ('Ada', 1, 'sad'), ('Hidden', 2, 'sad');
ALTER TABLE "H R"."Staff" ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON "H R"."Staff" USING (salary = 1);
CREATE TABLE visits (day date) PARTITION BY RANGE (day); CREATE TABLE visits_rest PARTITION OF visits DEFAULT;
CREATE TABLE sales (status text); INSERT INTO sales SELECT CASE WHEN n <= 500 THEN 'paid' ELSE 'void' END FROM generate_series(1, 600) n;
INSERT INTO "H R"."Staff" VALUES ('Hidden', 2, 'sad'); INSERT INTO visits VALUES (NULL), (NULL); ANALYZE sales, "H R"."Staff", visits_rest;
CREATE VIEW slow AS SELECT pg_sleep(100)::text AS never`)
	open := r.Open(t, r.role(`GRANT USAGE ON SCHEMA "H R" TO ROLE_; GRANT SELECT ("Full name", mood) ON "H R"."Staff" TO ROLE_;
GRANT SELECT ON closed.granted, visits, visits_rest, sales, slow TO ROLE_`))
	var tables []database.Table
	if err := open.Tables(t.Context(), func(table database.Table) { tables = append(tables, table) }); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, table := range tables {
		table, err := open.Describe(t.Context(), table)
		if err != nil {
			t.Fatal(err)
		}
		if table.HidesRows != (table.Name == `"H R"."Staff"`) || table.Name == "visits" && table.Rows != 2 {
			t.Errorf("got %+v", table)
		}
		for _, field := range table.Fields {
			got = append(got, fmt.Sprint(table.Name, ".", field.Name, " ", field.Type, field.Values, table.IsView))
		}
	}
	want := []string{
		`"H R"."Staff"."Full name" text[Ada] false`, `"H R"."Staff".mood mood[sad so so glad] false`,
		"visits.day date[] false", "sales.status text[paid void] false", "slow.never text[] true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
