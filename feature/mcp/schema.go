package mcp

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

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
