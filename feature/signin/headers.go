package signin

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
)

// Placeholder stands, in the operator's files, for what each person gives.
const Placeholder = "${person}"

// Headers puts what a person gave into the operator's headers. It also returns the forms in which that must then be hidden.
func Headers(written map[string]string, given string) (headers http.Header, secrets []string) {
	headers = http.Header{}
	for name, value := range written {
		if strings.Contains(value, Placeholder) {
			secrets = append(secrets, given)
		}
		if value == "Basic "+Placeholder {
			login := asLogin(given)
			_, password, _ := strings.Cut(login, ":")
			encoded := base64.StdEncoding.EncodeToString([]byte(login))
			value, secrets = "Basic "+encoded, append(secrets, password, encoded)
		}
		headers.Set(name, strings.ReplaceAll(value, Placeholder, given))
	}
	return headers, secrets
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
