package standin

import (
	"cmp"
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
