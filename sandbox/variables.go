package sandbox

import "maps"

// markVariable is in the environment of every process that was given [Variables], and of all that it starts.
const markVariable = "DECKHAND_GIVEN_TO"

// Variables are for the environment of some commands and cells alone. They are on no command line, so they may be secret.
type Variables struct {
	// Owner is a name by which the processes that have them can be found.
	Owner  string
	Values map[string]string
}

func (v Variables) all() map[string]string {
	if len(v.Values) == 0 {
		return nil
	}
	all := maps.Clone(v.Values)
	all[markVariable] = v.Owner
	return all
}

// Around returns a script that runs another with the variables.
func (v Variables) Around(script string) string {
	if len(v.Values) == 0 {
		return script
	}
	var exports string
	for name, value := range v.all() {
		exports += "export " + Quote(name+"="+value) + "; "
	}
	return exports + "eval " + Quote(script) // which keeps its line numbers, and the values out of its errors
}
