package dialect

import (
	"fmt"
	"strings"
)

// AppendGrant adds a clause to a list of a role's rights, if there are any privileges. It names only the first few.
func AppendGrant(clauses, privileges []string, on string) []string {
	const most = 6
	if len(privileges) == 0 {
		return clauses
	}
	list := strings.Join(privileges[:min(most, len(privileges))], ", ")
	if len(privileges) > most {
		list += fmt.Sprintf(" and %d more", len(privileges)-most)
	}
	return append(clauses, fmt.Sprintf("has %s on %s", list, on))
}
