//go:build databases

package e2e

import (
	"net/url"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"deckhand/e2e/internal/standin"
	"deckhand/feature/sql/mysql/mysqltest"
)

func init() {
	shops["MariaDB"] = func(t *testing.T) shop { return mysqlShop(t, mysqltest.MariaDB(t)) }
	shops["MySQL"] = func(t *testing.T) shop { return mysqlShop(t, mysqltest.MySQL(t)) }
}

func mysqlShop(t *testing.T, server *mysqltest.Server) shop {
	server.Exec(t, shopTables)
	reader := server.AddUser(t, "reader", "SELECT ON shop.*")
	reader.URL.User = url.UserPassword(reader.User, reader.Password)
	return shop{reader.URL.String(), reader.Password, func(statements string) string {
		server.Exec(t, statements)
		return ""
	}}
}

func TestOddValuesOfMariaDBAndSQLiteReachADataFrame(t *testing.T) {
	t.Parallel()
	db := mysqlShop(t, mysqltest.MariaDB(t, "--default-time-zone=+08:00"))
	db.exec(`CREATE TABLE odd (zero date, moment timestamp NULL, span time, big bigint unsigned, flag bit(1));
		INSERT INTO odd VALUES ('0000-00-00', '2024-07-01 20:00:00', '-30:00:00', 18446744073709551615, 1)`)
	const show = "print('Got', *df.iloc[-1], sep=' / ')"
	s := newServer(t, standin.NewSlack(t), plays{
		"server": {queries("SELECT * FROM odd"), loads("df['big'] = pd.read_parquet('shop-1.parquet').big\n" + show), reports},
		"file":   {calls("sql", args{"connection": "file", "query": "SELECT * FROM mixed"}), loads(show), reports},
	})
	file := must(sqlite3.Open(filepath.Join(s.dir, "mixed.db")))
	must(0, file.Exec("CREATE TABLE mixed (code, amount, day date); INSERT INTO mixed VALUES (7, 1, NULL), ('007', 2.5, '2024-02-29')"))
	must(0, file.Close())
	s.setDatabases(args{"shop": args{"url": db.url}, "file": args{"url": "sqlite://mixed.db"}})
	ada := s.start().dm("ada")

	ada.send("server")
	ada.see("Got / 0000-00-00 / 2024-07-01 20:00:00+08:00 / -2 days +18:00:00 / 18446744073709551615 / 1")
	ada.send("file")
	ada.see("Got / 007 / 2.5 / 2024-02-29")
}
