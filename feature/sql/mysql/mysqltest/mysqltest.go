// Package mysqltest starts real MariaDB and MySQL servers for tests. `make test-databases` installs them.
package mysqltest

import (
	"database/sql"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"deckhand/feature/sql/database"
	"deckhand/feature/sql/internal/localserver"
)

// Password is that of the users that [Server.AddUser] makes.
const Password = "a:secret/@word"

// Server is one on loopback, which ends with the test. It has an empty database named shop.
type Server struct {
	// Address is its host and port.
	Address string
	// Root is its superuser, who can send several statements at once.
	Root *sql.DB
}

// MariaDB starts one, with any further flags.
func MariaDB(t testing.TB, flags ...string) *Server {
	return start(t, "mariadbd", []string{"mariadb-install-db", "--no-defaults", "--auth-root-authentication-method=normal", "--skip-test-db"}, flags)
}

// MySQL starts the one that DECKHAND_TEST_MYSQLD names, with any further flags.
func MySQL(t testing.TB, flags ...string) *Server {
	program := localserver.Named(t, "DECKHAND_TEST_MYSQLD")
	return start(t, program, []string{program, "--no-defaults", "--initialize-insecure"}, append(flags, "--mysqlx=off", "--skip-log-bin"))
}

func start(t testing.TB, program string, initialise, flags []string) *Server {
	t.Helper()
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "mysql") // a test's own has too long a path for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(folder) })
	common := []string{"--user=" + me.Username, "--datadir=" + filepath.Join(folder, "data"), "--tmpdir=" + folder, "--innodb-flush-log-at-trx-commit=0"}
	if output, err := exec.Command(initialise[0], append(initialise[1:], common...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	port := localserver.FreePort(t)
	config := mysql.NewConfig()
	config.User, config.Net, config.Addr, config.MultiStatements, config.Logger = "root", "unix", filepath.Join(folder, "socket"), true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Address: "127.0.0.1:" + port, Root: sql.OpenDB(connector)}
	s.Root.SetMaxOpenConns(1) // so that USE holds
	t.Cleanup(func() { s.Root.Close() })
	own := []string{"--bind-address=127.0.0.1", "--port=" + port, "--socket=" + config.Addr, "--max-allowed-packet=256M", "--character-set-server=utf8mb4"}
	localserver.Start(t, exec.Command(program, slices.Concat([]string{"--no-defaults"}, common, own, flags)...), s.Root.Ping)
	s.Exec(t, "CREATE DATABASE shop; USE shop")
	return s
}

// Exec runs statements in shop, as the superuser.
func (s *Server) Exec(t testing.TB, statements string) {
	t.Helper()
	if _, err := s.Root.Exec(statements); err != nil {
		t.Fatalf("%.300s: %v", statements, err)
	}
}

// AddUser makes a user with grants such as "SELECT ON shop.*".
func (s *Server) AddUser(t testing.TB, name string, grants ...string) database.Target {
	t.Helper()
	s.Exec(t, "CREATE USER "+name+" IDENTIFIED BY '"+Password+"'")
	for _, grant := range grants {
		s.Exec(t, "GRANT "+grant+" TO "+name)
	}
	return database.Target{URL: &url.URL{Scheme: "mysql", Host: s.Address, Path: "/shop"}, User: name, Password: Password, Timeout: time.Minute}
}
