// Package configfile has what the operator's files of MCP servers and of connections share: variables, and telling which values are secret.
package configfile

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"deckhand/internal/lazy"
)

var variable = lazy.Regexp(`\$\{(?:env:)?([^}]*?)(:-[^}]*)?\}`)

// Expand fills in ${NAME} and ${NAME:-default} from the environment, except for the names to keep. It also returns the values that are secret.
func Expand(text string, keep ...string) (expanded string, secrets []string, err error) {
	var unset []string
	expanded = variable().ReplaceAllStringFunc(text, func(reference string) string {
		parts := variable().FindStringSubmatch(reference)
		name := parts[1]
		if slices.Contains(keep, name) {
			return reference
		} else if name == "userHome" { // Cursor's
			name = "HOME"
		}
		value, set := os.LookupEnv(name)
		if !set && parts[2] == "" {
			unset = append(unset, name)
		}
		value = cmp.Or(value, strings.TrimPrefix(parts[2], ":-"))
		secrets = append(secrets, SecretsIn(name, value)...)
		return value
	})
	if unset != nil {
		err = fmt.Errorf("the variable %s is not set", strings.Join(unset, ", and "))
	}
	return expanded, secrets, err
}
