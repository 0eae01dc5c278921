package standin

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// form is the arguments of an API call, sent URL-encoded or as multipart.
type form struct {
	url.Values
	files map[string]File
}

// readForm abandons a request that does not arrive whole, as when the bot is killed.
func readForm(r *http.Request) form {
	const inMemory = 64 << 20
	if err := r.ParseForm(); err != nil {
		panic(http.ErrAbortHandler)
	}
	if err := r.ParseMultipartForm(inMemory); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		panic(http.ErrAbortHandler)
	}
	f := form{Values: r.Form, files: map[string]File{}}
	if r.MultipartForm != nil {
		for field, headers := range r.MultipartForm.File {
			f.files[field] = File{Name: headers[0].Filename, Data: readPart(headers[0])}
		}
	}
	return f
}

// addJSON takes the arguments from a body of JSON, if the request has one. Those that are not strings stay encoded, as in a form.
func (f form) addJSON(r *http.Request) {
	var fields map[string]json.RawMessage
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") || json.NewDecoder(r.Body).Decode(&fields) != nil {
		return
	}
	for name, raw := range fields {
		text := string(raw)
		_ = json.Unmarshal(raw, &text)
		f.Set(name, text)
	}
}

func readPart(header *multipart.FileHeader) []byte {
	part, err := header.Open()
	if err != nil {
		panic(err)
	}
	defer func() { _ = part.Close() }()
	data, err := io.ReadAll(part)
	if err != nil {
		panic(err)
	}
	return data
}

func (f File) mediaType() string {
	full := cmp.Or(mime.TypeByExtension(path.Ext(f.Name)), http.DetectContentType(f.Data))
	mediaType, _, _ := strings.Cut(full, ";")
	return mediaType
}

func (f File) serve(w http.ResponseWriter) {
	w.Header().Set("Content-Type", f.mediaType())
	_, _ = w.Write(f.Data)
}

var webLink = regexp.MustCompile(`https?://\S`)
