package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"deckhand/store"
)

// ErrSpent, within a tool's error, says that a quota has run out, so that trying again will not help.
var ErrSpent = errors.New("the quota is spent")

// Tool is something that the model can call.
type Tool struct {
	Name, Description string
	// Parameters is a JSON Schema.
	Parameters json.RawMessage
	// Briefing, if set, tells the model what the description cannot, since that is the same for everyone.
	Briefing *Briefing

	run       func(ctx context.Context, desk *Desk, arguments string) (store.Result, error)
	forPerson bool
}

// ForPerson marks a tool that shows or asks the person something, and finds nothing out. Words beside such a call may be the answer.
func (t Tool) ForPerson() Tool {
	t.forPerson = true
	return t
}

// NewTool makes a tool whose schema comes from the struct A. If run returns an
// error, the model reads it after the result's text, so it should suggest a next step.
func NewTool[A any](name, description string, run func(context.Context, *Desk, A) (store.Result, error)) Tool {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(err)
	}
	simplify(schema)
	parameters, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	return Tool{Name: name, Description: description, Parameters: parameters, run: func(ctx context.Context, desk *Desk, arguments string) (store.Result, error) {
		var decoded A
		if err := decode(schema, arguments, &decoded); err != nil {
			return store.Result{}, fmt.Errorf("not run, because %w", err)
		}
		return run(ctx, desk, decoded)
	}}
}

// simplify removes two forms that some providers refuse, and that help no model.
func simplify(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	schema.AdditionalProperties = nil
	if n := len(schema.Types); n > 0 {
		schema.Type, schema.Types = schema.Types[n-1], nil
	}
	simplify(schema.Items)
	for _, property := range schema.Properties {
		simplify(property)
	}
}

// decode forgives the slips of small models that leave no doubt about what was
// meant: a null for an argument left out, and a number, boolean or list in quotes.
func decode(schema *jsonschema.Schema, arguments string, into any) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(arguments), "{}")), &fields); err != nil {
		return fmt.Errorf("the arguments are not a JSON object (%w)", err)
	}
	for name, value := range fields {
		var quoted string
		switch property := schema.Properties[name]; {
		case property == nil || string(value) == "null":
			delete(fields, name)
		case property.Type != "string" && json.Unmarshal(value, &quoted) == nil && json.Valid([]byte(quoted)):
			fields[name] = json.RawMessage(quoted)
		}
	}
	for _, name := range schema.Required {
		if fields[name] == nil {
			return fmt.Errorf("the argument %q is missing", name)
		}
	}
	cleaned, _ := json.Marshal(fields)
	err := json.Unmarshal(cleaned, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		for name, property := range schema.Properties {
			if mismatch.Field == name && (property.Items == nil || !bytes.HasPrefix(fields[name], []byte("["))) {
				return fmt.Errorf("the argument %q must be of type %s, and has a %s", name, property.Type, mismatch.Value)
			}
		}
		return fmt.Errorf("within %q there is a %s where the schema has another type", mismatch.Field, mismatch.Value)
	}
	return err
}
