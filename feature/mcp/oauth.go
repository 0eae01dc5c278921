package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"deckhand/feature/signin"
	"deckhand/internal/trim"
	"deckhand/store"
)

// oauthTimeout bounds each request to a sign-in service.
const oauthTimeout = 15 * time.Second

// grant is what is kept of one person's sign-in. It names its own token endpoint, so a server that later names another gets nothing.
type grant struct {
	Token        *oauth2.Token    `json:"token"`
	TokenURL     string           `json:"token_url"`
	Resource     string           `json:"resource"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style,omitempty"`
}

func (g grant) secrets() []string {
	return []string{g.Token.AccessToken, g.Token.RefreshToken, g.ClientSecret}
}

// oauthClient signs people in to one server, and renews their tokens.
type oauthClient struct {
	gateway *gateway
	config  *Config
}

// authorize returns a person's grant, as JSON. Challenge, if not nil, is the server's WWW-Authenticate header.
func (o oauthClient) authorize(ctx context.Context, person store.Person, challenge *[]string, callback string, visit func(link string) (url.Values, error)) (string, error) {
	var granted grant
	route := o.route(person)
	config := o.config.handlerConfig(callback)
	config.Client = route.client()
	config.AuthorizationCodeFetcher = func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		if link, err := url.Parse(args.URL); err == nil {
			granted.Resource = link.Query().Get("resource")
		}
		query, err := visit(args.URL)
		if err == nil && query.Has("error") {
			err = fmt.Errorf("its sign-in service answered %.60q", query.Get("error"))
		}
		return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, err
	}
	config.NewTokenSource = func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		granted.Token, granted.TokenURL, granted.AuthStyle = token, c.Endpoint.TokenURL, c.Endpoint.AuthStyle
		granted.ClientID, granted.ClientSecret = c.ClientID, c.ClientSecret
		return oauth2.StaticTokenSource(token), nil
	}
	// A handler holds one person's token and scopes, so each sign-in has its own.
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return "", err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{}, Body: http.NoBody}
	if challenge != nil {
		refusal.Header["Www-Authenticate"] = *challenge
	}
	if err := handler.Authorize(ctx, &http.Request{URL: o.config.resource()}, refusal); err != nil {
		return "", o.explain(err, route)
	}
	return encode(granted, ""), nil
}

// resource is the server's address as OAuth knows it, without any secret of the operator's.
func (c *Config) resource() *url.URL {
	return &url.URL{Scheme: c.url.Scheme, Host: c.url.Host, Path: c.url.Path, RawPath: c.url.RawPath}
}

func (c *Config) handlerConfig(callback string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{RedirectURL: callback, RequestRefreshToken: true, AcceptUnadvertisedIss: true}
	if c.oauth.scopes != nil {
		config.ScopeFilter = func([]string) []string { return c.oauth.scopes }
	}
	if c.oauth.clientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Deckhand", RedirectURIs: []string{callback}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: c.oauth.clientID}
	if c.oauth.issuer != nil {
		config.PreregisteredClient.Issuer = c.oauth.issuer.String()
	}
	if c.oauth.clientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: c.oauth.clientSecret}
	}
	return config
}

// explain leaves out the body of a token endpoint's answer, which may echo what it was sent.
func (o oauthClient) explain(err error, route *signInRoute) error {
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("its sign-in service gave no token: %d %.60s", answer.Response.StatusCode, answer.ErrorCode)
	}
	if errors.Is(err, errOnlyChecking) {
		return err
	}
	text := trim.Clip(trim.OneLine(o.gateway.redactor.Replace(err.Error())), 300)
	switch {
	case route.refused != "": // which the SDK passes over, to fail later at a guessed address
		text = fmt.Sprintf(`it sends the gateway to %.100s, where that may not go; if that is its sign-in service, give its URL as "issuer" under "oauth", or list it in DECKHAND_EGRESS_ALLOW`, route.refused)
	case strings.Contains(text, "regist") && o.config.oauth.clientID == "":
		text += `; register Deckhand there by hand, and give its "clientId" under "oauth"`
	}
	return errors.New(text)
}

// errGrantEnded means that a grant will never give another token.
var errGrantEnded = errors.New("the sign-in has expired")

// renew uses a grant's refresh token, which may then be spent.
func (o oauthClient) renew(ctx context.Context, person store.Person, old grant) (grant, error) {
	if old.Token.RefreshToken == "" {
		return old, errGrantEnded
	}
	// The library's own refresh cannot name the resource.
	request := clientcredentials.Config{
		ClientID: old.ClientID, ClientSecret: old.ClientSecret, TokenURL: old.TokenURL, AuthStyle: old.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {old.Token.RefreshToken}, "resource": {old.Resource}},
	}
	if old.ClientID == o.config.oauth.clientID { // whose secret the operator may have changed
		request.ClientSecret = o.config.oauth.clientSecret
	}
	route := o.route(person)
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, route.client()))
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok && answer.Response.StatusCode <= http.StatusUnauthorized {
		return old, errGrantEnded
	} else if err != nil {
		return old, fmt.Errorf("the person's sign-in cannot be renewed just now: %w", o.explain(err, route))
	}
	old.Token = token
	return old, nil
}

func parseGrant(secret string) (g grant, err error) {
	if json.Unmarshal([]byte(secret), &g) != nil || g.Token == nil {
		return g, signin.ErrMissing
	}
	return g, nil
}

// signInRoute carries the requests of one sign-in or renewal, whose addresses the server chooses. Only the origins that the
// operator wrote are reached directly. Any other is under the egress policy, which keeps private addresses out of reach.
type signInRoute struct {
	named           []*url.URL
	direct, outside http.RoundTripper
	// refused is a host that the policy ruled out.
	refused string
}

func (o oauthClient) route(person store.Person) *signInRoute {
	return &signInRoute{named: []*url.URL{o.config.url, o.config.oauth.issuer}, direct: o.gateway.direct, outside: o.gateway.outside(person)}
}

// client follows a redirect only within an origin, so that no code or token is sent on to another.
func (r *signInRoute) client() *http.Client {
	return &http.Client{Transport: r, Timeout: oauthTimeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > 5 || next.Method != earlier[0].Method || !sameOrigin(next.URL, earlier[0].URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

func (r *signInRoute) RoundTrip(request *http.Request) (*http.Response, error) {
	for _, origin := range r.named {
		if origin != nil && sameOrigin(request.URL, origin) {
			return r.direct.RoundTrip(request)
		}
	}
	response, err := r.outside.RoundTrip(request)
	if _, ok := errors.AsType[ruledOut](err); ok {
		r.refused = request.URL.Host
	}
	return response, err
}

// ruledOut is the egress policy's error.
type ruledOut interface {
	error
	Refused()
}
