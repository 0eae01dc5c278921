package standin

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// TokenMark is in every token and code that [OAuth] gives out.
const TokenMark = "k7qz"

// OAuth is an MCP server at /mcp that wants each user's own token, and the sign-in service that gives those out.
// It is strict about PKCE, state and resource. A refresh token works once, and using it again ends that user's access.
// The user of a browser is whoever its X-User header names.
type OAuth struct {
	// Site is the MCP server's origin, and Issuer the service's. Both are set before it serves.
	Site, Issuer string
	// ClaimedResource, if set, is what the server says that it is, in place of its own address.
	ClaimedResource string

	server  *mcp.Server
	handler http.Handler
	mu      sync.Mutex
	clients map[string]oauthClient
	// tickets holds codes, access tokens and refresh tokens.
	tickets map[string]*ticket
	events  []string
	isDown  bool
}

type oauthClient struct {
	secret    string
	redirects []string
}

type ticket struct {
	kind, user, client, redirect, challenge string
	expires                                 time.Time
	isSpent                                 bool
}

// NewOAuth has the tools whoami, which also echoes the token, and close_ticket, which is not read-only.
func NewOAuth() *OAuth {
	o := &OAuth{clients: map[string]oauthClient{}, tickets: map[string]*ticket{}}
	server := mcp.NewServer(&mcp.Implementation{Name: "tracker"}, nil)
	for name, readOnly := range map[string]bool{"whoami": true, "close_ticket": false} {
		tool := &mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}}
		server.AddTool(tool, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			o.note(name + " as " + r.Extra.TokenInfo.UserID)
			text := fmt.Sprintf("You are %s, by %s.", r.Extra.TokenInfo.UserID, r.Extra.Header.Get("Authorization"))
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
		})
	}
	// The SDK's server refuses a session to any user but the one who opened it.
	sessions := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{JSONResponse: true})
	mux := http.NewServeMux()
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		} else if r.Method == http.MethodDelete {
			o.note("session closed")
		}
		auth.RequireBearerToken(o.verify, &auth.RequireBearerTokenOptions{ResourceMetadataURL: o.Site + "/about"})(sessions).ServeHTTP(w, r)
	})
	mux.HandleFunc("GET /about", o.describeResource)
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", o.describeService)
	mux.HandleFunc("POST /clients", o.register)
	mux.HandleFunc("GET /consent", o.consent)
	mux.HandleFunc("POST /tokens", o.exchange)
	o.server, o.handler = server, mux
	return o
}

func (o *OAuth) ServeHTTP(w http.ResponseWriter, r *http.Request) { o.handler.ServeHTTP(w, r) }

// Close ends the sessions that clients have left open.
func (o *OAuth) Close() {
	for session := range o.server.Sessions() {
		_ = session.Close()
	}
}

func (o *OAuth) note(event string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.events = append(o.events, event)
}

// Events returns what has happened since it was last called.
func (o *OAuth) Events() (events []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	events, o.events = o.events, nil
	return events
}

// AddClient registers one by hand.
func (o *OAuth) AddClient(id, secret, redirect string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.clients[id] = oauthClient{secret, []string{redirect}}
}

// PersonalToken returns one that lasts a day, as a user would make it on the site.
func (o *OAuth) PersonalToken(user string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.issue(ticket{user: user}, "access", 24*time.Hour)
}

// Revoke ends all tokens of some kinds, which are "access" and "refresh".
func (o *OAuth) Revoke(kinds ...string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for token, t := range o.tickets {
		if slices.Contains(kinds, t.kind) {
			delete(o.tickets, token)
		}
	}
}

// SetDown has the token endpoint fail, or work again.
func (o *OAuth) SetDown(isDown bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.isDown = isDown
}

func (o *OAuth) issue(t ticket, kind string, life time.Duration) string {
	token := kind + "-" + TokenMark + "-" + rand.Text()
	t.kind, t.expires, t.isSpent = kind, time.Now().Add(life), false
	o.tickets[token] = &t
	return token
}

func (o *OAuth) verify(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if t := o.tickets[token]; t != nil && t.kind == "access" {
		return &auth.TokenInfo{UserID: t.user, Expiration: t.expires}, nil
	}
	return nil, auth.ErrInvalidToken
}

func answerOAuth(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (o *OAuth) describeResource(w http.ResponseWriter, _ *http.Request) {
	resource := o.Site + "/mcp"
	if o.ClaimedResource != "" {
		resource = o.ClaimedResource
	}
	answerOAuth(w, http.StatusOK, map[string]any{"resource": resource, "authorization_servers": []string{o.Issuer}, "scopes_supported": []string{"tickets"}})
}

func (o *OAuth) describeService(w http.ResponseWriter, r *http.Request) {
	if !strings.HasSuffix(o.Issuer, "//"+r.Host) {
		http.NotFound(w, r)
		return
	}
	answerOAuth(w, http.StatusOK, map[string]any{
		"issuer": o.Issuer, "authorization_endpoint": o.Issuer + "/consent", "token_endpoint": o.Issuer + "/tokens", "registration_endpoint": o.Issuer + "/clients",
		"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		"token_endpoint_auth_methods_supported": []string{"none", "client_secret_post"}, "authorization_response_iss_parameter_supported": true,
	})
}

func (o *OAuth) register(w http.ResponseWriter, r *http.Request) {
	var client struct {
		Redirects []string `json:"redirect_uris"`
	}
	if json.NewDecoder(r.Body).Decode(&client) != nil || len(client.Redirects) != 1 {
		answerOAuth(w, http.StatusBadRequest, map[string]any{"error": "invalid_client_metadata"})
		return
	}
	id := rand.Text()
	o.AddClient(id, "", client.Redirects[0])
	o.note("registered")
	answerOAuth(w, http.StatusCreated, map[string]any{"client_id": id, "redirect_uris": client.Redirects, "token_endpoint_auth_method": "none"})
}

func (o *OAuth) consent(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	q := r.URL.Query()
	if !slices.Contains(o.clients[q.Get("client_id")].redirects, q.Get("redirect_uri")) || q.Get("response_type") != "code" || q.Get("scope") != "tickets" ||
		q.Get("code_challenge_method") != "S256" || len(q.Get("code_challenge")) != 43 || len(q.Get("state")) < 16 || q.Get("resource") != o.Site+"/mcp" {
		http.Error(w, "a bad request for consent: "+r.URL.RawQuery, http.StatusBadRequest)
		return
	}
	back := url.Values{"state": {q.Get("state")}, "iss": {o.Issuer}}
	if user := r.Header.Get("X-User"); user == "" {
		back.Set("error", "access_denied")
	} else {
		back.Set("code", o.issue(ticket{user: user, client: q.Get("client_id"), redirect: q.Get("redirect_uri"), challenge: q.Get("code_challenge")}, "code", time.Minute))
	}
	http.Redirect(w, r, q.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (o *OAuth) exchange(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.isDown {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	form := r.PostFormValue
	t, proof := o.tickets[form("code")+form("refresh_token")], sha256.Sum256([]byte(form("code_verifier")))
	switch {
	case t == nil || time.Now().After(t.expires) || t.client != form("client_id") || o.clients[t.client].secret != form("client_secret") || form("resource") != o.Site+"/mcp":
	case t.isSpent:
		o.events = append(o.events, t.kind+" used twice")
		for token, other := range o.tickets {
			if other.user == t.user {
				delete(o.tickets, token)
			}
		}
	case t.kind == "refresh" && form("grant_type") == "refresh_token",
		t.kind == "code" && form("grant_type") == "authorization_code" && form("redirect_uri") == t.redirect && base64.RawURLEncoding.EncodeToString(proof[:]) == t.challenge:
		t.isSpent, o.events = true, append(o.events, t.kind+" used")
		answerOAuth(w, http.StatusOK, map[string]any{
			"token_type": "Bearer", "expires_in": 3600, "access_token": o.issue(*t, "access", time.Hour), "refresh_token": o.issue(*t, "refresh", 30*24*time.Hour),
		})
		return
	}
	answerOAuth(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": "cannot use " + r.PostForm.Encode()})
}
