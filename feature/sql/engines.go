package sql

import (
	"deckhand/feature/connection"
	"deckhand/feature/sql/database"
	"deckhand/feature/sql/postgres"
)

// engines is the table of the databases that can be read.
var engines = map[connection.Kind]database.Engine{
	connection.PostgreSQL: postgres.Engine,
}
