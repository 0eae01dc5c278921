package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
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

// conform leaves it to the server to judge by a schema that cannot be used here. It fetches no reference.
func conform(arguments map[string]any, inputSchema any) error {
	var schema jsonschema.Schema
	if json.Unmarshal([]byte(encode(inputSchema, "")), &schema) != nil || circles(inputSchema) {
		return nil
	}
	if strings.Contains(schema.Schema, "draft-0") {
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		schema.Schema = ""
	}
	resolved, err := schema.Resolve(nil)
	var plain any // the validator takes a json.Number for a string
	if err != nil || json.Unmarshal([]byte(encode(arguments, "")), &plain) != nil {
		return nil
	}
	return resolved.Validate(plain)
}

// circles reports whether a schema's references may lead back to themselves without going deeper
// into the value. The validator would follow them until the stack, and so the gateway, gave out.
func circles(root any) bool {
	budget := 100_000
	var follow func(node any, depth int) bool
	follow = func(node any, depth int) bool {
		if budget--; depth > 100 || budget < 0 {
			return true
		}
		deeper := func(next any) bool { return follow(next, depth+1) }
		if list, ok := node.([]any); ok {
			return slices.ContainsFunc(list, deeper)
		}
		fields, _ := node.(map[string]any)
		for key, value := range fields {
			switch reference, isText := value.(string); {
			case isText && key == "$dynamicRef":
				return true
			case isText && key == "$ref":
				if target := pointee(root, reference); target == nil || deeper(target) {
					return true
				}
			case key == "dependentSchemas" || key == "dependencies":
				if deeper(children(value)) {
					return true
				}
			case slices.Contains([]string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else"}, key) && deeper(value):
				return true
			}
		}
		return false
	}
	var anywhere func(node any) bool
	anywhere = func(node any) bool { return follow(node, 0) || slices.ContainsFunc(children(node), anywhere) }
	return anywhere(root)
}

func children(node any) []any {
	list, _ := node.([]any)
	fields, _ := node.(map[string]any)
	for _, value := range fields {
		list = append(list, value)
	}
	return list
}

// pointee returns nil for all but a plain path of keys from the root.
func pointee(root any, reference string) any {
	steps := strings.Split(reference, "/")
	if steps[0] != "#" {
		return nil
	}
	for _, step := range steps[1:] {
		fields, _ := root.(map[string]any)
		root = fields[step]
	}
	return root
}
