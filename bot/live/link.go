package live

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"deckhand/internal/say"
	"deckhand/store"
)

// pass is what a link grants: the sight of one task, until a time.
type pass struct {
	conversation string
	first        uint64
	expires      time.Time
	language     say.Language
	// made is a Unix time, and zero in a link that does not say.
	made int64
}

// Link returns the address of a task's page. Its lifetime counts from the given time.
func (p *Pages) Link(task store.Task, from time.Time) string {
	origin := url.URL{Scheme: p.base.Scheme, Host: p.base.Host}
	return origin.String() + p.pathOf(pass{task.Conversation, task.First, from.Add(p.lifetime), task.Language, from.Unix()})
}

func (p *Pages) pathOf(s pass) string {
	claim := fmt.Sprintf("%s-%d-%s-%s-%s", s.conversation, s.first, strconv.FormatInt(s.expires.Unix(), 36), s.language, strconv.FormatInt(s.made, 36))
	return p.base.EscapedPath() + "/t/" + claim + "-" + p.sign("task", claim)
}

// passIn reports whether the token is one of ours, expired or not.
func (p *Pages) passIn(token string) (s pass, ok bool) {
	parts := strings.Split(token, "-")
	last := len(parts) - 1
	if last < 4 || !p.signed(parts[last], "task", strings.Join(parts[:last], "-")) {
		return pass{}, false
	}
	first, _ := strconv.ParseUint(parts[1], 10, 64)
	expires, _ := strconv.ParseInt(parts[2], 36, 64)
	made, _ := strconv.ParseInt(strings.Join(parts[4:last], ""), 36, 64)
	return pass{parts[0], first, time.Unix(expires, 0), say.Language(parts[3]), made}, first > 0
}

// fileClaim is signed for each file on a page, so that serving it takes no reading of the log.
func (s pass) fileClaim(file store.File) string {
	return fmt.Sprint(s.conversation, "/", s.first, "/", file.Blob)
}

func (p *Pages) sign(kind, claim string) string {
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(kind + " " + claim))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (p *Pages) signed(signature, kind, claim string) bool {
	return hmac.Equal([]byte(signature), []byte(p.sign(kind, claim)))
}
