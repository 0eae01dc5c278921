package slack

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"deckhand/bot/chat"
)

var toBot = view{addressee: "UBOT"}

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
		`"text": "see", "attachments": [{"is_share": true, "text": "one\ntwo"}]`: "see",
		`"text": "see", "attachments": [{"text": "a link preview"}]`:             "see",
		`"text": "sum", "attachments": [{"blocks": [{"type": "table", "rows": [
			[{"type": "raw_text", "text": "City"}, {"type": "rich_text", "elements": [{"elements": [{"type": "text", "text": "N"}]}]}],
			[null, {"type": "raw_number", "value": 1200000}]]}]}]`: "sum\n\nCity\tN\n\t1200000",
	} {
		if got := toBot.words(parseMessage(t, fields)); got != want {
			t.Errorf("%s\ngot %q, want %q", fields, got, want)
		}
	}
}

func TestWhomAMessageIsFor(t *testing.T) {
	const nobody chat.Audience = -1
	for fields, want := range map[string]chat.Audience{
		`"channel_type": "im", "text": "ask <@U2>"`:          chat.ToBot,
		`"channel_type": "im", "subtype": "file_share"`:      chat.ToBot,
		`"channel_type": "im", "subtype": "message_changed"`: nobody,
		`"channel_type": "im", "subtype": "bot_message"`:     nobody,
		`"channel_type": "im", "user": "USLACKBOT"`:          nobody,
		`"type": "reaction_added", "text": "<@UBOT>"`:        nobody,
		`"channel_type": "mpim", "text": "hello"`:            chat.ToThread,
		`"subtype": "thread_broadcast"`:                      chat.ToThread,
		`"text": "<@UBOT> hello"`:                            chat.ToBot,
		`"text": "<@UBOT2> hello"`:                           chat.ToOthers,
		`"text": "<!here> look"`:                             chat.ToOthers,
		`"text": "<@U2> look, and <@UBOT> redo it"`:          chat.ToBot,
	} {
		m, got := parseMessage(t, fields), nobody
		if m.isFromPerson("UBOT") {
			got = m.audience("UBOT")
		}
		if got != want {
			t.Errorf("%s: got %v, want %v", fields, got, want)
		}
	}
}

func TestAVoiceClipHasANameThatAnAudioEndpointTakes(t *testing.T) {
	for clip, want := range map[file]string{
		{Name: "audio_message.m4a"}: "audio_message.m4a", {Name: "audio_message", Mimetype: "video/mp4"}: "audio_message.m4a",
		{Name: "Clip 10.30", Mimetype: "audio/webm"}: "Clip 10.30.webm",
	} {
		clip.Subtype = "slack_audio"
		if got := clip.attachment(); got.Name != want || !got.Voice {
			t.Errorf("got %+v, want %s", got, want)
		}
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
		if got := toBot.words(typed); got != strings.TrimSpace(input) || len(mentioned(typed.Text)) > 0 {
			t.Errorf("typed %q, and got %q, which mentions %q", input, got, mentioned(typed.Text))
		}
		typed.Text = "<@UBOT>  " + typed.Text
		if got := toBot.words(typed); got != strings.TrimSpace(input) || typed.audience("UBOT") != chat.ToBot {
			t.Errorf("typed %q after a mention, and got %q", input, got)
		}

		// As Slack's own markup, or as a whole event, it may mean anything.
		raw := message{content: content{Text: strings.ToValidUTF8(input, "")}}
		_ = json.Unmarshal([]byte(input), &raw)
		if got := toBot.words(raw) + toBot.additions(raw) + toBot.appWords(raw); !utf8.ValidString(got) {
			t.Errorf("%q became %q", input, got)
		}
	})
}
