package configfile

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"deckhand/internal/lazy"
)

// A file does not say which of its values are secret. To hide them all would
// ruin results that name a host, a folder or an account, so these tell them apart.
var (
	secretName   = lazy.Regexp(`(?i)key|token|secret|pass|pwd|auth|credential|cookie|webhook|dsn|(^|[_-])pat$`)
	publicName   = lazy.Regexp(`(?i)(^|[_-])(ur[il]|endpoint|host|domain|user|username|email|owner|org|project|repo|database|region|env|level|mode|dir|path|home|lang|tz|version|accept|type|agent)$`)
	plainSetting = lazy.Regexp(`(?i)^(true|false|none|\d{1,5})$`)
	word         = lazy.Regexp(`[\w+-]{20,}`)
	anyURL       = lazy.Regexp(`\w+://[^\s"']+`)
	namedValue   = lazy.Regexp(`^([\w-]+)(?:=|: *)(.+)$`)
)

// SecretsIn returns what must not be shown of a variable or a header.
func SecretsIn(name, value string) []string {
	secrets := SecretsWithin(value)
	public := len(value) < 8 || publicName().MatchString(name) || filepath.IsAbs(value) || anyURL().FindString(value) == value
	if public && (!secretName().MatchString(name) || plainSetting().MatchString(value)) {
		return secrets
	}
	if scheme, token, ok := strings.Cut(value, " "); ok && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
		secrets = append(secrets, token)
	}
	return append(secrets, value)
}

// SecretsInLiteral is [SecretsIn] for a value that is written out in the file, and so is more likely a plain setting: its length alone does not count.
func SecretsInLiteral(name, value string) []string {
	if secretName().MatchString(name) {
		return SecretsIn(name, value)
	}
	return SecretsWithin(value)
}

// TokensInPath finds the key in an address such as a webhook's. It mixes capitals, small letters and digits, as no slug or UUID does.
func TokensInPath(path string) []string {
	return slices.DeleteFunc(word().FindAllString(path, -1), func(w string) bool {
		return !strings.ContainsAny(w, "0123456789") || w == strings.ToLower(w) || w == strings.ToUpper(w)
	})
}

// SecretsWithin finds the words that look like tokens, and the credentials of URLs.
func SecretsWithin(text string) (secrets []string) {
	if !filepath.IsAbs(text) {
		secrets = slices.DeleteFunc(word().FindAllString(text, -1), func(w string) bool { return !strings.ContainsAny(w, "0123456789") })
	}
	for _, address := range anyURL().FindAllString(text, -1) {
		u, err := url.Parse(address)
		if err != nil {
			secrets = append(secrets, address)
			continue
		}
		password, _ := u.User.Password()
		secrets = append(secrets, password)
		for name, values := range u.Query() {
			secrets = append(secrets, SecretsIn(name, values[0])...)
		}
	}
	return secrets
}

// SecretsInArgs knows `--token VALUE`, `--token=VALUE`, `TOKEN=VALUE` and `Authorization: VALUE`.
func SecretsInArgs(args []string) (secrets []string) {
	for i, arg := range args {
		secrets = append(secrets, SecretsWithin(arg)...)
		if parts := namedValue().FindStringSubmatch(arg); parts != nil && secretName().MatchString(parts[1]) {
			secrets = append(secrets, SecretsIn(parts[1], parts[2])...)
		} else if strings.HasPrefix(arg, "-") && secretName().MatchString(arg) && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
			secrets = append(secrets, SecretsIn(arg, args[i+1])...)
		}
	}
	return secrets
}
