package agent

import (
	"encoding/base64"
	"maps"
	"strings"
	"testing"

	"deckhand/internal/credential"
	"deckhand/store"
)

func TestATokenIsHiddenHoweverItIsEchoedAndAfterItsTask(t *testing.T) {
	token, line := "ghp_"+strings.Repeat("aB3dE7", 6), strings.Repeat("Zy8x", 16)
	var all Secrets
	task := all.Of(&store.Conversation{ID: "c", Seat: store.Seat{Person: "t:ada"}})
	hold := func(source, variable, value string) string {
		placeholder := all.Put("t:ada", source, Secret{Value: value, Variable: variable})
		task.Take([]string{placeholder})
		return placeholder
	}
	first, longer, again := hold("1", "A", token), hold("2", "A", token+"9"), hold("3", "A", token)
	weak, key := hold("4", "B", "123"), hold("5", "C", "-----BEGIN KEY-----\n"+line+"\n-----END KEY-----")
	if got := task.Variables(); got["A"] != token || got["A_2"] != token+"9" || len(got) != 4 {
		t.Errorf("the variables are %v", maps.Keys(got))
	}
	for text, want := range map[string]string{token + "9": longer, "db://u:123@h has 123 rows": "db://u:" + weak + "@h has 123 rows", "2: " + line: "2: " + key} {
		if got := task.Redact(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	for _, user := range []string{"x:", "me:", "ada:"} {
		if got := task.Redact(base64.StdEncoding.EncodeToString([]byte(user + token))); !strings.Contains(got, again) && !strings.Contains(got, longer) {
			t.Errorf("a Basic header became %q", got)
		}
	}
	if _, isPassword := task.Get(first); isPassword {
		t.Error("a token can be typed into a page")
	}

	ended := 0
	for range 2 {
		task.OnEnd("kernel", func() { ended++ })
	}
	task.End()
	other := "ghp_" + strings.Repeat("Qr5tU8", 6)
	if got := task.Redact(token + " " + other); got != credential.Withheld+" "+other || ended != 1 || len(task.Variables()) > 0 {
		t.Errorf("after the task: %q, %d ended, %d variables", got, ended, len(task.Variables()))
	}
}
