package database

// MaxValues is how many values of a column a [Field] shows.
const MaxValues = 5

// Table is a table or a view, as the catalogue has it.
type Table struct {
	// Name is as a query must write it: quoted if need be, and with its schema unless that can be left out.
	Name string
	// ID is the engine's own, by which Describe finds the table again.
	ID      string
	Comment string
	Fields  []Field
	// HidesRows is set if row security applies to the role, whose queries then leave rows out with no error.
	HidesRows bool

	// The rest is filled in by Describe.

	IsView bool
	// Rows is the database's estimate, or 0 if it has none.
	Rows int64
	// Keys are as SQL declares them, such as "PRIMARY KEY (id)" and "FOREIGN KEY (customer_id) REFERENCES customers(id)".
	Keys []string
}

// Field is a table's column.
type Field struct {
	// Name is as a query must write it.
	Name    string
	Comment string

	// The rest is filled in by Describe.

	// Type is in the database's own words.
	Type    string
	NotNull bool
	// Values are up to [MaxValues] distinct ones that are not null, or all of an enum's labels. The tool shortens long ones.
	Values []string
}
