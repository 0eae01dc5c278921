package setting

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/docker/go-units"
)

// Secret is a token or a key. It has a variable but no flag, and neither an error nor the log shows it.
type Secret string

func (s *Secret) UnmarshalText(text []byte) error {
	*s = Secret(strings.TrimSpace(string(text)))
	if strings.ContainsFunc(string(*s), func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("takes a token, which has no spaces, line breaks or unusual characters")
	}
	return nil
}

// Secrets implements [SecretHolder].
func (s Secret) Secrets() []string { return []string{string(s)} }

// URL is an http or https URL. Neither an error nor the log shows its password.
type URL string

func (u *URL) UnmarshalText(text []byte) error {
	parsed, err := url.Parse(string(text))
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return Takes("a URL that begins with http:// or https://", URL(text).Redacted())
	}
	*u = URL(text)
	return nil
}

// Redacted leaves out all before an @, and so works on a URL that is too mistyped to parse.
func (u URL) Redacted() string {
	if at := strings.LastIndex(string(u), "@"); at >= 0 {
		return "…" + string(u[at:])
	}
	return string(u)
}

// Secrets implements [SecretHolder]. It also takes a URL without a scheme, as a proxy's may be.
func (u URL) Secrets() (passwords []string) {
	for _, form := range []URL{u, "http://" + u} {
		if parsed, err := url.Parse(string(form)); err == nil {
			password, _ := parsed.User.Password()
			passwords = append(passwords, password)
		}
	}
	return passwords
}

// Address is a host and port to listen on.
type Address string

func (a *Address) UnmarshalText(text []byte) error {
	_, port, _ := net.SplitHostPort(string(text))
	if _, err := net.LookupPort("tcp", port); port == "" || err != nil {
		return Takes("an address such as 127.0.0.1:8080 or :8080", string(text))
	}
	*a = Address(text)
	return nil
}

// Size is a number of bytes, written as 512m or 2g.
type Size int64

func (s *Size) UnmarshalText(text []byte) error {
	bytes, err := units.RAMInBytes(string(text))
	*s = Size(bytes)
	return err
}

// Switch is true or false. Its flag takes a value, which that of a bool would not.
type Switch struct{ On bool }

func (s *Switch) UnmarshalText(text []byte) (err error) {
	if s.On, err = strconv.ParseBool(string(text)); err != nil {
		return Takes("true or false", string(text))
	}
	return nil
}

// EitherCase reads a variable that other programs also accept in lower case, such as HTTPS_PROXY.
func EitherCase(name string) string { return cmp.Or(os.Getenv(name), os.Getenv(strings.ToLower(name))) }
