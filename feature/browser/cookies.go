package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/storage"

	"deckhand/agent"
)

const (
	cookieFile    = home + "/cookies.json"
	maxCookieFile = 8 << 20
)

// jar is the cookies as they were last saved. Chromium's own file would lose the
// cookies of a session, and all of the last half minute if its container is removed.
type jar struct {
	mu    sync.Mutex
	saved []byte
	// secret holds the values that had a password in them, since that is forgotten when its task ends.
	secret map[string]bool
}

// cookies are kept in the protocol's own form, which both of its calls take.
type cookies struct {
	List []map[string]any `json:"cookies"`
}

// restoreCookies passes over a file that is missing or damaged, and over each cookie that Chromium will not take.
func (c *chromium) restoreCookies(ctx context.Context) {
	file, _, err := c.box.Open(ctx, cookieFile)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	var stored cookies
	if json.NewDecoder(io.LimitReader(file, maxCookieFile)).Decode(&stored) != nil {
		return
	}
	if refused(c.send(ctx, storage.SetCookies.Method, stored, new(any))) {
		for one := range slices.Chunk(stored.List, 1) {
			_ = c.send(ctx, storage.SetCookies.Method, cookies{one}, new(any))
		}
	}
}

// saveCookies writes them to the workspace if they have changed, but for any that holds a password.
func (c *chromium) saveCookies(ctx context.Context, env *agent.ToolEnv) {
	c.jar.mu.Lock()
	defer c.jar.mu.Unlock()
	var current cookies
	if c.send(ctx, storage.GetCookies.Method, storage.GetCookiesParams{}, &current) != nil {
		return
	}
	current.List = slices.DeleteFunc(current.List, func(cookie map[string]any) bool {
		if cookie["session"] == true {
			delete(cookie, "expires")
		}
		value, _ := cookie["value"].(string)
		if env.Secrets.Redact(value) != value {
			c.jar.secret[value] = true
		}
		return c.jar.secret[value]
	})
	if encoded := encode(current); !bytes.Equal(encoded, c.jar.saved) {
		if err := c.box.Write(ctx, cookieFile, bytes.NewReader(encoded)); err != nil {
			slog.WarnContext(ctx, "cannot save a browser's cookies", "error", err)
			return
		}
		c.jar.saved = encoded
	}
}
