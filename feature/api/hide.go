package api

import (
	"bytes"
	"encoding/base64"
	"html"
	"io"
	"net/http"
	"slices"
	"strings"

	"deckhand/internal/lazy"
	"deckhand/internal/redact"
)

// shortestSure is the length from which a match is no accident, even in gigabytes of compressed data.
const shortestSure = 8

// secrets are the spellings of all that a reply must not show. Each is overwritten by as many asterisks, so that lengths and offsets stay true.
type secrets [][]byte

func secretsOf(values []string) (s secrets) {
	var forms []string
	for _, form := range redact.Forms(values) {
		forms = append(forms, form, strings.ReplaceAll(form, "/", `\/`), html.EscapeString(form))
	}
	for _, value := range values {
		// Within longer Base64 it may begin at any of three bytes.
		for skip := 0; skip < 3 && len(value) >= 2*shortestSure; skip++ {
			rest := value[skip:]
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
	}
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		s = append(s, []byte(form))
	}
	return s
}

var sessionName = lazy.Regexp(`(?i)sess|sid|token|auth|jwt|login|^id$`)

// sessionsIn returns the values of a reply's cookies that may stand for a login. To hide the others, such as a time zone, would spoil the data.
func sessionsIn(response *http.Response) (values []string) {
	for _, cookie := range response.Cookies() {
		if len(cookie.Value) >= 2*shortestSure && (cookie.HttpOnly || sessionName().MatchString(cookie.Name)) {
			values = append(values, cookie.Value)
		}
	}
	return values
}

// forBinary leaves out those that could match by chance.
func (s secrets) forBinary() secrets {
	return slices.DeleteFunc(slices.Clone(s), func(form []byte) bool { return len(form) < shortestSure })
}

func (s secrets) longest() (length int) {
	for _, form := range s {
		length = max(length, len(form))
	}
	return length
}

// overwrite hides in shown what it finds in raw, which is as long. They are apart so that secrets may overlap.
func (s secrets) overwrite(shown, raw []byte) {
	for _, form := range s {
		for at := 0; ; at++ {
			i := bytes.Index(raw[at:], form)
			if i < 0 {
				break
			}
			at += i
			copy(shown[at:], bytes.Repeat([]byte("*"), len(form)))
		}
	}
}

func (s secrets) hideIn(text string) string {
	shown := []byte(text)
	s.overwrite(shown, []byte(text))
	return string(shown)
}

// hider takes secrets out of a stream. It keeps back the bytes that could begin one, whatever they are, so that its
// timing tells nothing of a secret. No header has a line break, so whole lines go at once, as a stream of events needs.
type hider struct {
	to         io.Writer
	secrets    secrets
	raw, shown []byte
}

func (h *hider) Write(p []byte) (int, error) {
	h.raw, h.shown = append(h.raw, p...), append(h.shown, p...)
	h.secrets.overwrite(h.shown, h.raw)
	ready := max(len(h.raw)-h.secrets.longest(), bytes.LastIndexByte(h.raw, '\n')+1)
	_, err := h.to.Write(h.shown[:ready])
	h.raw, h.shown = append(h.raw[:0], h.raw[ready:]...), append(h.shown[:0], h.shown[ready:]...)
	return len(p), err
}

// copyHiding writes nothing of the last bytes of a stream that breaks off, since they may be half of a secret.
func (s secrets) copyHiding(to io.Writer, from io.Reader) error {
	h := &hider{to: to, secrets: s}
	if _, err := io.Copy(h, from); err != nil {
		return err
	}
	_, err := to.Write(h.shown)
	return err
}
