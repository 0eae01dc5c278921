package signin

import (
	"slices"
	"strings"
	"unicode"

	"deckhand/bot/command"
	"deckhand/internal/lazy"
	"deckhand/internal/say"
)

// maxSecret is about what servers take in one header.
const maxSecret = 8 << 10

var (
	// plainWord is such as "thanks" or "why?", which no system gives out as a token.
	plainWord = lazy.Regexp(`^\pL{1,11}[.!?]*$`)
	scheme    = lazy.Regexp(`(?i)^(?:authorization: *)?(?:bearer|basic|token) +`)
	userFirst = lazy.Regexp(`^[\w.@-]+:[^/\s]`)
	// secretWord is long, or mixes letters with digits, or is a login. A link and a file's name are none.
	secretWord = lazy.Regexp(`^[\w+/=.~-]{24,}$|^[\w-]*(?:[a-zA-Z]\d|\d[a-zA-Z])[\w-]*$|^[\w.@-]*[a-zA-Z][\w.@-]*:[^/\s]`)
)

// read returns a secret without what a copy or a chat app has put round it, or else why it is not of the form.
func (f Form) read(text string) (secret string, refusal say.Phrase) {
	secret = strings.TrimFunc(text, isBlank)
	if f != Password { // which may itself begin and end with anything
		secret = unwrap(secret)
	}
	if f == Token {
		secret = scheme().ReplaceAllString(strings.Map(withoutInvisible, secret), "")
	}
	user, password, _ := strings.Cut(secret, ":")
	switch {
	case secret == "":
		return "", isEmpty
	case len(secret) > maxSecret:
		return "", isTooLong
	case strings.ContainsAny(secret, "\r\n"):
		return "", hasLineBreak
	case strings.ContainsFunc(secret, unicode.IsControl),
		f == Token && (plainWord().MatchString(secret) || strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' })):
		return "", f.refusal()
	case f == Login && (user == "" || password == "" || strings.HasPrefix(password, "//") || strings.HasSuffix(user, " ")):
		return "", f.refusal()
	}
	return secret, say.Phrase{}
}

func (f Form) refusal() say.Phrase {
	return map[Form]say.Phrase{Token: notAToken, Login: notALogin, Password: notAPassword, Browser: notTheCode}[f]
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func withoutInvisible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}

// unwrap takes off the marks for code, and quotation marks.
func unwrap(text string) string {
	for _, pair := range [][2]string{{"```", "```"}, {"`", "`"}, {`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"<", ">"}} {
		if inner, opens := strings.CutPrefix(text, pair[0]); opens && strings.HasSuffix(inner, pair[1]) {
			return strings.TrimFunc(strings.TrimSuffix(inner, pair[1]), isBlank)
		}
	}
	return text
}

// judge takes for talk only a sentence with nothing in it that could be the secret, since a sentence can be sent again and a secret cannot be unsent.
func (f Form) judge(text string) command.Likeness {
	words := strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' && !unicode.Is(unicode.Latin, r) })
	hasSecretWord := slices.ContainsFunc(words, func(word string) bool {
		word = strings.Trim(word, "`\"'<>().,!?")
		return len(word) >= 7 && secretWord().MatchString(word)
	})
	isUnspaced := strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) })
	switch count := len(strings.Fields(text)); {
	case hasSecretWord, f == Login && userFirst().MatchString(unwrap(text)), count == 1 && !isUnspaced && !plainWord().MatchString(text):
		return command.LikeSecret
	case f == Password, count < 3 && !isUnspaced: // a passphrase is a sentence
		return command.InDoubt
	}
	return command.LikeTalk
}

// Why a secret will not do, in plain text.
var (
	isEmpty      = say.New("That is blank.", "内容是空的。")
	isTooLong    = say.New("That is too long to be a token or a login.", "内容太长，不可能是令牌或登录信息。")
	hasLineBreak = say.New("That has a line break in it, and must be on one line.", "内容里有换行，必须写在同一行。")
	notAToken    = say.New("That is not a token, which is one string with no spaces or unusual characters.", "这不是令牌：令牌是一串没有空格和特殊字符的文字。")
	notALogin    = say.New("That is not of the form user:password.", "格式应为 用户名:密码（英文冒号）。")
	notAPassword = say.New("That has characters that no password has.", "其中有密码不会包含的字符。")
	notTheCode   = say.New("That is not the code from the page that you reach by signing in, or it has expired.", "这不是登录后页面上显示的验证码，或者它已过期。")
)
