package database

import "fmt"

// Fault sorts errors by what can be done about them.
type Fault int

// The faults.
const (
	// Other is the statement's own, such as bad syntax or a refused write.
	Other Fault = iota
	// Down means that the database cannot be reached, or has dropped the session.
	Down
	// Slow means that the server's own limit on time ended the statement.
	Slow
	// LoginRefused means that the user or the password is wrong.
	LoginRefused
	// UnknownName means that the statement names a table or a column that does not exist.
	UnknownName
)

// Error is a failure of the database's.
type Error struct {
	Fault Fault
	// Words are the database's or the driver's own, with any detail and hint.
	Words string
	// Name is the unknown name, without quotes, if the database gave it. It may be qualified, as in o.totl.
	Name string
}

func (e *Error) Error() string { return e.Words }

// ErrRowTooLarge is returned for a row of over [MaxRowBytes].
var ErrRowTooLarge = fmt.Errorf("a row of the result is over %d MB; leave out its longest column, or select a part of it", MaxRowBytes>>20)
