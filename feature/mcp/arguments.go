package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
)

// jsonText is a string in the schema, since some providers refuse or empty an object
// whose properties are not declared. A model that sends the object itself is understood.
type jsonText string

func (t *jsonText) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		*t = jsonText(data)
	}
	return nil
}

// parseArguments returns the one value that is checked, shown and sent, so
// that a repeated key cannot be read two ways. Numbers keep all their digits.
func parseArguments(text jsonText) (arguments map[string]any, err error) {
	source := cmp.Or(strings.TrimSpace(string(text)), "{}")
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	if err := json.Unmarshal([]byte(source), new(json.RawMessage)); err != nil {
		return nil, errors.New("the arguments are not JSON: " + err.Error())
	}
	if decoder.Decode(&arguments) != nil || arguments == nil {
		return nil, errors.New("the arguments are not a JSON object")
	}
	return arguments, nil
}

// encode is for values that came from JSON.
func encode(value any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}
