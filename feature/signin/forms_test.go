package signin

import (
	"strings"
	"testing"

	"deckhand/bot/command"
	"deckhand/internal/say"
)

func TestASecretIsReadWithoutWhatWasPutRoundIt(t *testing.T) {
	for _, c := range []struct {
		form       Form
		text, want string
		refusal    say.Phrase
	}{
		{form: Token, text: "\u00a0ab-12\r\n", want: "ab-12"},
		{form: Token, text: "```\nab-12\n```", want: "ab-12"},
		{form: Token, text: "“ab\u200b-12”", want: "ab-12"},
		{form: Token, text: "Authorization: Bearer ab-12==", want: "ab-12=="},
		{form: Token, text: "ada:ab_12*", want: "ada:ab_12*"},
		{form: Token, text: "ab-12\r\nX-Admin: 1", refusal: hasLineBreak},
		{form: Token, text: "ab\x00-12", refusal: notAToken},
		{form: Token, text: "ab—12", refusal: notAToken},
		{form: Token, text: "continue", refusal: notAToken},
		{form: Token, text: "``", refusal: isEmpty},
		{form: Token, text: strings.Repeat("a1", maxSecret), refusal: isTooLong},
		{form: Login, text: "`ada:pä ss:word`", want: "ada:pä ss:word"},
		{form: Login, text: "ada:", refusal: notALogin},
		{form: Login, text: "postgres://ada:pw@db/shop", refusal: notALogin},
		{form: Password, text: "\"quoted\" \n", want: `"quoted"`},
	} {
		if got, refusal := c.form.read(c.text); got != c.want || refusal != c.refusal {
			t.Errorf("%s %.40q: got %q, %q", c.form, c.text, got, refusal)
		}
	}
}

func TestOnlyASentenceWithNothingLikeASecretIsTalk(t *testing.T) {
	for text, want := range map[string]command.Likeness{
		"what were sales in Q3 2024?": command.LikeTalk, "上个月的销售额是多少": command.LikeTalk,
		"read https://a.test/x1y2z3 at 10:30": command.LikeTalk, "note: use the other one": command.LikeTalk,
		"ab12cd34": command.LikeSecret, "ada hunter": command.InDoubt, "thanks!": command.InDoubt,
		"my token is `ab12cd34`.": command.LikeSecret, "令牌是ab12cd34": command.LikeSecret, "it is ada:hunter": command.LikeSecret,
		"ada:correct horse battery": command.LikeSecret, "here it is " + strings.Repeat("x", 30): command.LikeSecret,
	} {
		if Login.judge(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
	if Password.judge("correct horse battery staple") == command.LikeTalk {
		t.Error("a passphrase would go to the model")
	}
}
