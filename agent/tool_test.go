package agent

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"deckhand/agent/history"
	"deckhand/store"
)

func TestArgumentsAreForgivenOnlyWhereTheMeaningIsPlain(t *testing.T) {
	type arguments struct {
		Code    string   `json:"code"`
		Timeout int      `json:"timeout,omitempty"`
		Options []string `json:"options,omitempty"`
	}
	tool := NewTool(Spec[arguments]{Run: func(_ context.Context, _ *ToolEnv, a arguments) (store.Result, error) {
		return store.Result{Text: fmt.Sprint(a)}, nil
	}})
	for input, want := range map[string]string{
		`{"code":"1","timeout":"5","options":"[\"a\"]","extra":1}`: "{1 5 [a]}",
		`{"code":"","timeout":null}`:                               "{ 0 []}",
		`{"code":"x","timeout":"soon"}`:                            `"timeout" must be of type integer`,
		`{"timeout":5}`:                                            `"code" is missing`,
		``:                                                         `"code" is missing`,
		`{"code":"abc`:                                             "not a JSON object",
	} {
		result, err := tool.spec.Run(t.Context(), nil, input)
		if got := fmt.Sprint(result.Text, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", input, got, want)
		}
	}
}

func numbered(events ...store.Event) []store.Event {
	for i := range events {
		events[i].Seq = uint64(i + 1)
	}
	return events
}

func outline(turns []history.Turn) (lines []string) {
	for _, turn := range turns {
		if turn.Reply != nil {
			turn.Text = "reply"
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", turn.CallID, turn.Text, strings.Join(turn.Images, ""))))
	}
	return lines
}
