package slack

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func parseMessage(t *testing.T, fields string) message {
	t.Helper()
	m := message{Type: "message", User: "U1", Channel: "C1", ChannelType: "channel", TS: "2.0"}
	if err := json.Unmarshal([]byte("{"+fields+"}"), &m); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestWordsAreWhatThePersonTyped(t *testing.T) {
	for fields, want := range map[string]string{
		`"text": "<@UBOT>: a &lt; b &amp;&amp; c"`:                               "a < b && c",
		`"text": "ask <@UBOT|deckhand> and <@U2>, or <@U3|ada>"`:                 "ask and @U2, or @ada",
		`"text": "&lt;@UBOT&gt; &amp;lt;"`:                                       "<@UBOT> &lt;",
		`"text": "<#C1|general> <#C2|> <!here> <!subteam^S1|@ops>"`:              "#general #C2 @here @ops",
		`"text": "<https://x.test/?a=1&amp;b=2> <https://x.test|the site>"`:      "https://x.test/?a=1&b=2 the site (https://x.test)",
		`"text": "<http://main.py|main.py> <mailto:a@x.test|a@x.test>"`:          "main.py a@x.test",
		`"text": "see", "attachments": [{"is_share": true, "text": "one\ntwo"}]`: "see\n\n> one\n> two",
		`"text": "see", "attachments": [{"text": "a link preview"}]`:             "see",
		`"text": "sum", "attachments": [{"blocks": [{"type": "table", "rows": [
			[{"type": "raw_text", "text": "City"}, {"type": "rich_text", "elements": [{"elements": [{"type": "text", "text": "N"}]}]}],
			[null, {"type": "raw_number", "value": 1200000}]]}]}]`: "sum\n\nCity\tN\n\t1200000",
	} {
		if got := parseMessage(t, fields).words("UBOT"); got != want {
			t.Errorf("%s\ngot %q, want %q", fields, got, want)
		}
	}
}

func TestWhichMessagesAreForTheBot(t *testing.T) {
	const followed = `"thread_ts": "1.0", `
	for fields, want := range map[string]bool{
		`"channel_type": "im", "text": "ask <@U2>"`:          true,
		`"channel_type": "im", "subtype": "file_share"`:      true,
		`"channel_type": "im", "subtype": "message_changed"`: false,
		`"channel_type": "im", "bot_id": "B1"`:               false,
		`"channel_type": "im", "user": "USLACKBOT"`:          false,
		`"channel_type": "mpim", "text": "hello"`:            false,
		`"text": "hello"`:                                      false,
		`"text": "<@UBOT> hello"`:                              true,
		`"text": "<@UBOT2> hello"`:                             false,
		`"type": "reaction_added", "text": "<@UBOT>"`:          false,
		followed + `"text": "and by month?"`:                   true,
		followed + `"subtype": "thread_broadcast"`:             true,
		followed + `"text": "<@U2> look"`:                      false,
		followed + `"text": "<!here> look"`:                    false,
		followed + `"text": "<@U2> look, and <@UBOT> redo it"`: true,
	} {
		m := parseMessage(t, fields)
		if got := m.isFromPerson("UBOT") && m.addresses("UBOT", func() bool { return true }); got != want {
			t.Errorf("%s: got %v, want %v", fields, got, want)
		}
	}
}

func TestForwardedFilesCount(t *testing.T) {
	m := parseMessage(t, `"files": [{"id": "F1"}], "attachments": [{"is_share": true, "files": [{"id": "F2"}]}]`)
	if got, want := m.files(), []file{{ID: "F1"}, {ID: "F2"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzInboundText(f *testing.F) {
	for _, seed := range []string{
		"<@UBOT> a < b &amp; c", "<<@UBOT>|>", "<#|> <!> <@> <|x> <!subteam^> <https://x.test|<@UBOT>>", "&amp;lt; 東京 \xff",
		`{"text": "<@UBOT>", "attachments": [null, {"is_share": true, "text": "a", "blocks": [{"rows": [[null, {"value": 1e99}], null]}]}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		typed := message{Channel: "C1", content: content{Text: escape(input)}}
		if got := typed.words("UBOT"); got != strings.TrimSpace(input) || len(mentioned(typed.Text)) > 0 {
			t.Errorf("typed %q, and got %q, which mentions %q", input, got, mentioned(typed.Text))
		}
		typed.Text = "<@UBOT>  " + typed.Text
		if got := typed.words("UBOT"); got != strings.TrimSpace(input) || !typed.mentions("UBOT") {
			t.Errorf("typed %q after a mention, and got %q", input, got)
		}

		// As Slack's own markup, or as a whole event, it may mean anything.
		raw := message{content: content{Text: strings.ToValidUTF8(input, "")}}
		_ = json.Unmarshal([]byte(input), &raw)
		if got := raw.words("UBOT"); !utf8.ValidString(got) {
			t.Errorf("%q became %q", input, got)
		}
	})
}
