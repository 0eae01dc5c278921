package connection

import (
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/store"
)

// personal stands, in a login or a header, for what each person gives.
const personal = "${person}"

// ErrSignIn means that a connection takes each person's own sign-in, and this person has given none.
var ErrSignIn = errors.New("this connection needs the person's own sign-in")

// Credentials are what the gateway signs in with, for one person.
type Credentials struct {
	// User and Password are for a database, and Headers for an API.
	User, Password string
	Headers        http.Header
	// Secrets must be hidden in all that comes back.
	Secrets []string
}

// signIn is the file's own words, which may hold [personal].
type signIn struct {
	user, password string
	headers        map[string]string
}

// IsPersonal reports whether each person gives their own sign-in.
func (c *Connection) IsPersonal() bool {
	for _, value := range c.signIn.headers {
		if strings.Contains(value, personal) {
			return true
		}
	}
	return strings.Contains(c.signIn.user+c.signIn.password, personal)
}

// With returns the credentials, given what the person gave. That is empty unless the connection is personal.
func (c *Connection) With(given string) Credentials {
	user, password, secret := c.signIn.user, c.signIn.password, given
	if user == personal && password == "" {
		user, password, _ = strings.Cut(given, ":")
		secret = password
	} else {
		user, password = strings.ReplaceAll(user, personal, given), strings.ReplaceAll(password, personal, given)
	}
	own := Credentials{User: user, Password: password, Headers: http.Header{}, Secrets: append(slices.Clone(c.secrets), secret)}
	basic := func(login string) string {
		_, password, _ := strings.Cut(login, ":")
		encoded := base64.StdEncoding.EncodeToString([]byte(login))
		own.Secrets = append(own.Secrets, password, encoded)
		return "Basic " + encoded
	}
	if c.Kind == API && user+password != "" {
		own.Headers.Set("Authorization", basic(user+":"+password))
	}
	for name, value := range c.signIn.headers {
		if value == "Basic "+personal {
			value = basic(asLogin(given))
		}
		own.Headers.Set(name, strings.ReplaceAll(value, personal, given))
	}
	return own
}

// asLogin takes "user:token", the same already in base64, or a bare token, which git hosts accept under any user's name.
func asLogin(given string) string {
	decoded, err := base64.StdEncoding.DecodeString(given)
	isText := !slices.ContainsFunc(decoded, func(b byte) bool { return b < ' ' || b > '~' })
	switch {
	case strings.Contains(given, ":"):
		return given
	case err == nil && isText && slices.Contains(decoded, ':'):
		return string(decoded)
	}
	return "x-access-token:" + given
}

// Credentials returns those with which to use a connection for a person, or [ErrSignIn].
func (p *Plugin) Credentials(_ store.Person, c *Connection) (Credentials, error) {
	if c.IsPersonal() {
		return Credentials{}, ErrSignIn
	}
	return c.With(""), nil
}

// AskToSignIn is the result of a call that met [ErrSignIn], or whose personal sign-in the system has refused.
// Once the person has given one, the call is run again with env.Approved set.
func (p *Plugin) AskToSignIn(_ *agent.ToolEnv, _ *Connection, wasRefused bool) (store.Result, error) {
	return store.Result{}, ErrSignIn
}
