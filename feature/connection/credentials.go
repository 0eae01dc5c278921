package connection

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/feature/internal/configfile"
	"deckhand/feature/signin"
	"deckhand/store"
)

// personal stands, in a login or a header, for what each person gives.
const personal = signin.Placeholder

// ErrSignIn means that a connection takes each person's own sign-in, and this person has given none.
var ErrSignIn = signin.ErrMissing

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
	if c.takesLogin() {
		user, password, _ = strings.Cut(given, ":")
		secret = password
	} else {
		user, password = strings.ReplaceAll(user, personal, given), strings.ReplaceAll(password, personal, given)
	}
	headers, inHeaders := signin.Headers(c.signIn.headers, given)
	own := Credentials{User: user, Password: password, Headers: headers, Secrets: slices.Concat(c.secrets, []string{secret}, inHeaders)}
	if c.Kind == API && user+password != "" && headers.Get("Authorization") == "" {
		encoded := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
		own.Headers.Set("Authorization", "Basic "+encoded)
		// Some APIs take their key as the user, with a password that is empty or a dummy.
		own.Secrets = slices.Concat(own.Secrets, []string{cmp.Or(password, user), encoded}, configfile.SecretsWithin(user))
	}
	return own
}

func (c *Connection) takesLogin() bool { return c.signIn.user == personal && c.signIn.password == "" }

// system is the connection as package signin knows it.
func (c *Connection) system() *signin.System {
	s := &signin.System{Name: c.Name, Kind: string(c.Kind), Description: c.Description, Address: c.URL.String(), Audience: c.Audience}
	switch {
	case !c.IsPersonal():
	case c.takesLogin():
		s.Form = signin.Login
	case c.IsDatabase():
		s.Form = signin.Password
	default:
		s.Form = signin.Token
	}
	return s
}

func (p *Plugin) addSystems() {
	for _, c := range p.All() {
		if p.SignIns != nil {
			p.SignIns.Add(c.system())
		}
	}
}

// Credentials returns those with which to use a connection for a person, or [ErrSignIn].
func (p *Plugin) Credentials(person store.Person, c *Connection) (Credentials, error) {
	if !c.IsPersonal() {
		return c.With(""), nil
	}
	given, err := p.SignIns.Secret(person, c.system())
	if err != nil {
		return Credentials{}, err
	}
	return c.With(given), nil
}

// AskToSignIn is the result of a call that met [ErrSignIn], or whose personal sign-in the system has refused.
// Once the person has given one, the call is run again with env.Approved set. That yes approves nothing else: see [signin.IsRequest].
func (p *Plugin) AskToSignIn(env *agent.ToolEnv, c *Connection, wasRefused bool) (store.Result, error) {
	return p.SignIns.Ask(context.Background(), env, c.system(), wasRefused)
}
