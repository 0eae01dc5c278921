package signin

import (
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"strings"

	"deckhand/internal/say"
)

// routes takes the callback under any path, since a proxy may or may not take the public address's own off.
func (vs *visits) routes(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, name, isSignIn := strings.Cut(r.URL.Path, callbackPath)
		if !isSignIn || r.Method != http.MethodGet {
			next.ServeHTTP(w, r)
		} else if page := vs.pageFor(r.URL.Query().Get("ticket")); page != nil {
			w.Header().Set("Cache-Control", "no-store")
			http.Redirect(w, r, page.String(), http.StatusFound)
		} else if vs.isOurs(r) {
			vs.serveCallback(w, r, name)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// isOurs leaves alone a published app's own page with such a path, which has another host. A proxy may hide the host, so a known state counts too.
func (vs *visits) isOurs(r *http.Request) bool {
	state := r.URL.Query().Get("state")
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, v := range vs.open {
		if state != "" && v.state == state {
			return true
		}
	}
	return vs.site != nil && strings.EqualFold(r.Host, vs.site.Host)
}

func (vs *visits) serveCallback(w http.ResponseWriter, r *http.Request, name string) {
	v := vs.claim(name, r.URL.Query().Get("state"))
	if v == nil {
		language := say.OfLocale(r.Header.Get("Accept-Language"))
		writePage(w, http.StatusGone, pageExpired.In(language), "", pageStartAgain.In(language))
		return
	}
	v.cameBack <- r.URL.Query()
	select {
	case <-v.done:
	case <-r.Context().Done():
		return
	}
	if v.err != nil {
		slog.Warn("a sign-in failed", "person", v.person, "system", v.name, "error", v.err)
		writePage(w, http.StatusBadRequest, pageFailed.In(v.language, v.name), "", v.err.Error(), pageStartAgain.In(v.language))
		return
	}
	code := v.code[:codeLength/2] + "-" + v.code[codeLength/2:]
	writePage(w, http.StatusOK, pageOneMoreStep.In(v.language, v.name), code, pageBringCode.In(v.language), pageWarning.In(v.language, v.person, v.name))
}

const pageHead = `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1"><title>Deckhand</title>
<style>:root{color-scheme:light dark}body{font:1.05rem/1.5 system-ui,sans-serif;max-width:32rem;margin:12vh auto;padding:0 1.2rem}` +
	`h1{font-size:1.4rem}code{font-size:2.2rem;letter-spacing:.08em;user-select:all}</style>
`

func writePage(w http.ResponseWriter, status int, heading, code string, paragraphs ...string) {
	page := pageHead + fmt.Sprintf("<h1>%s</h1>\n", html.EscapeString(heading))
	if code != "" {
		page += fmt.Sprintf("<p><code>%s</code></p>\n", code)
	}
	for _, text := range paragraphs {
		page += fmt.Sprintf("<p>%s</p>\n", html.EscapeString(text))
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(page))
}

// The page at which a sign-in ends, in plain text.
var (
	pageOneMoreStep = say.New("One more step to connect %s", "连接 %s 还差一步")
	pageBringCode   = say.New("Give Deckhand this code, in the private chat where it sent you the link.", "请回到 Deckhand 发给你链接的那个私聊，把这个验证码交给它。")
	pageWarning     = say.New(
		"If a person sent you the link, close this page and give the code to nobody: with it, %s could use %s as you. Without it, nothing is connected.",
		"如果链接是别人发给你的，请关闭本页，不要把验证码告诉任何人：有了它，%s 就能以你的身份使用 %s。没有它，什么都不会连接。")
	pageFailed     = say.New("You are not signed in to %s", "未能登录 %s")
	pageExpired    = say.New("This sign-in link has been used, or has expired", "这个登录链接已用过或已过期")
	pageStartAgain = say.New("For a fresh link, send Deckhand “connect” and the system's name.", "如需新链接，请向 Deckhand 发送“connect”加系统名称。")
)
