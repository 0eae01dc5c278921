package sql

import (
	"deckhand/feature/connection"
	"deckhand/feature/sql/clickhouse"
	"deckhand/feature/sql/database"
	"deckhand/feature/sql/mysql"
	"deckhand/feature/sql/postgres"
	"deckhand/feature/sql/sqlite"
)

// engines is the table of the databases that can be read.
var engines = map[connection.Kind]database.Engine{
	connection.PostgreSQL: postgres.Engine,
	connection.MySQL:      mysql.Engine,
	connection.ClickHouse: clickhouse.Engine,
	connection.SQLite:     sqlite.Engine,
}
