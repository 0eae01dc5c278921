package credential

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"
)

// random makes up a token's body, so that no scanner finds one in this file.
func random(length int) string {
	const letters = "aB3dE7gH2jK9mN4pQ6sT8vW5yZ"
	return strings.Repeat(letters, length/len(letters)+1)[:length]
}

func encoded(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

func key(kind string) string {
	return "-----BEGIN " + kind + "-----\n" + strings.Repeat(random(64)+"\n", 3) + "AbC=\n-----END " + kind + "-----"
}

func named(text string) string {
	return Replace(text, func(c Credential) string { return "<" + c.Variable + ">" })
}

func TestEachFormIsFoundWholeWhereverItStands(t *testing.T) {
	for token, variable := range map[string]string{
		"ghp_" + random(36): "GITHUB_TOKEN", "github_pat_" + random(22) + "_" + random(59): "GITHUB_TOKEN",
		"glpat-" + random(20): "GITLAB_TOKEN", "glpat-" + random(27) + ".01.1a2b3c4d5": "GITLAB_TOKEN",
		"xoxb-" + "1234567890-1234567890-" + random(24): "SLACK_TOKEN", "xapp-" + "1-A0123-456-" + random(64): "SLACK_TOKEN",
		"https://hooks.slack.com/services/" + "T0123/B0456/" + random(24): "SLACK_WEBHOOK_URL",
		"AKIA" + "Q3EGRV7XW2LMN5PT":                                       "AWS_ACCESS_KEY_ID",
		"AIza" + random(35):                                               "GOOGLE_API_KEY", "ya29." + random(120): "GOOGLE_ACCESS_TOKEN", "GOCSPX-" + random(28): "GOOGLE_CLIENT_SECRET",
		"sk-proj-" + random(70) + "_-" + random(70): "OPENAI_API_KEY", "sk-" + random(20) + "T3BlbkFJ" + random(20): "OPENAI_API_KEY",
		"sk-ant-api03-" + random(93) + "AA": "ANTHROPIC_API_KEY", "sk-" + strings.Repeat("0a1b", 8): "API_KEY",
		"sk_live_" + random(99): "STRIPE_API_KEY", "whsec_" + random(32): "STRIPE_WEBHOOK_SECRET",
		"npm_" + random(36): "NPM_TOKEN", "pypi-AgE" + random(150): "PYPI_TOKEN", "hf_" + random(34): "HF_TOKEN",
		"1234567890:AA" + random(33): "TELEGRAM_BOT_TOKEN", "SG." + random(22) + "." + random(43): "SENDGRID_API_KEY",
		encoded(`{"alg":"HS256"}`) + "." + encoded(`{"sub":"1"}`) + "." + random(43): "JWT",
		key("PRIVATE KEY"): "PRIVATE_KEY", key("OPENSSH PRIVATE KEY"): "PRIVATE_KEY",
		strings.Replace(key("RSA PRIVATE KEY"), "\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n", 1): "PRIVATE_KEY",
	} {
		for _, around := range []string{"%", "use %.", "`%`", `{"key":"%"}`, "KEY=%\nmore", "用这个%就行", `a\n%`, "?key=%&b=1", "%, and again %"} {
			var values []string
			got := Replace(strings.ReplaceAll(around, "%", token), func(c Credential) string {
				values = append(values, c.Value)
				return "<" + c.Variable + ">"
			})
			if want := strings.ReplaceAll(around, "%", "<"+variable+">"); got != want || values[0] != token {
				t.Errorf("%s: got %q with %q, want %q", token, got, values, want)
			}
		}
	}
}

func TestWhatOnlyItsSurroundingsGiveAway(t *testing.T) {
	id, secret, whole := "AKIA"+"Q3EGRV7XW2LMN5PT", random(20)+"/+"+random(18), key("PRIVATE KEY")
	for text, want := range map[string]string{
		"postgres://ada:s3cret@db.test/x":                    "postgres://ada:<URL_PASSWORD>@db.test/x",
		"redis://:p@ss#w0rd@[::1]:6379, that is p@ss#w0rd":   "redis://:<URL_PASSWORD>@[::1]:6379, that is <URL_PASSWORD>",
		"ftp://ada:123@h.test has 123 files":                 "ftp://ada:<URL_PASSWORD>@h.test has 123 files",
		"https://x:ghp_" + random(36) + "@github.com/a":      "https://x:<GITHUB_TOKEN>@github.com/a",
		"https://t.test/bot123456789:AA" + random(33) + "/x": "https://t.test/bot<TELEGRAM_BOT_TOKEN>/x",
		"aws_secret_access_key = " + secret:                  "aws_secret_access_key = <AWS_SECRET_ACCESS_KEY>",
		id + "," + secret:                                    "<AWS_ACCESS_KEY_ID>,<AWS_SECRET_ACCESS_KEY>",
		"AWS_SESSION_TOKEN=" + random(300) + "==":            "AWS_SESSION_TOKEN=<AWS_SESSION_TOKEN>",
		"first half: " + whole[:130]:                         "first half: <>",
		whole[130:] + " is the rest":                         "<> is the rest",
	} {
		if got := named(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	if got := Replace(strings.ReplaceAll(whole, "\n", `\n`), func(c Credential) string { return c.Value }); got != whole {
		t.Errorf("a key from JSON is %q", got)
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	noise := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, text := range []string{
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8, sha256:" + strings.Repeat("e3b0c442", 8), "550e8400-e29b-41d4-a716-446655440000",
		"the secret key is in commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "AWS secret key: 9fceb02d0ae598e95dc970b74767f19372d61af8",
		"task-" + random(40), "pip install sk-learn; see sk-proj-planning-notes-for-the-next-quarter-and-the-one-after",
		"hf_hub_download, npm_config_registry, npm_package_devDependencies_typescript, ghp_ tokens", "ASIAPACIFICREGIONSUM",
		"ghp_" + strings.Repeat("x", 36), "AKIAIOSFODNN7" + "EXAMPLE", "xoxb-your-token-here", "pk_live_" + random(30),
		"https://b.test/f?X-Amz-Credential=AKIA" + "Q3EGRV7XW2LMN5PT%2F2026&X-Amz-Signature=" + strings.Repeat("0a", 32),
		"postgres://user:password@host", "postgres://postgres:postgres@localhost", "mysql://u:${DB_PASS}@h", "mysql://u:$PASS@h", "amqp://u:****@h", "a://u:<pw>@h",
		"http://localhost:8080?to=ada@example.com", "http://h.test:80/@ada", "见 http://h.test:8080，联系ada@example.com", "ssh://git@github.com:22/a", "https://a.test,mailto:b@c.test",
		key("PUBLIC KEY"), key("CERTIFICATE"), "it begins -----BEGIN PRIVATE KEY----- and ends -----END PRIVATE KEY-----",
		encoded(`{"page":1234567}`) + "." + encoded(`{"sub":"1"}`) + "." + random(43), "at 20261231:AA12, order 1234567890",
		base64.StdEncoding.EncodeToString(noise), base64.URLEncoding.EncodeToString(noise),
	} {
		Replace(text, func(c Credential) string {
			t.Errorf("%q was taken for %s in %.80q", c.Value, c.Variable, text)
			return ""
		})
	}
}
