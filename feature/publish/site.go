package publish

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"
)

const index = "index.html"

// contentTypes has what a site needs and the host's own table may lack.
var contentTypes = map[string]string{
	".woff": "font/woff", ".woff2": "font/woff2", ".ttf": "font/ttf", ".otf": "font/otf", ".ico": "image/x-icon",
	".mp4": "video/mp4", ".webm": "video/webm", ".mp3": "audio/mpeg", ".vtt": "text/vtt; charset=utf-8",
	".csv": "text/csv; charset=utf-8", ".md": "text/plain; charset=utf-8", ".txt": "text/plain; charset=utf-8",
	".map": "application/json", ".geojson": "application/geo+json", ".webmanifest": "application/manifest+json",
}

// site serves the copy of a folder. That is a zip without compression, so
// any range can be read, and no name from a sandbox is ever a path on this host.
type site struct {
	archive *os.File
	files   map[string]*zip.File
}

func openSite(life context.Context, name string) (*site, error) {
	archive, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(life, func() { _ = archive.Close() })
	size, err := archive.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	contents, err := zip.NewReader(archive, size)
	if err != nil {
		return nil, err
	}
	s := &site{archive, map[string]*zip.File{}}
	for _, file := range contents.File {
		s.files["/"+file.Name] = file
	}
	return s, nil
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		explain(w, r, http.StatusMethodNotAllowed, previewReadOnly)
		return
	}
	name := path.Clean("/" + r.URL.Path)
	exact, inside := cmp.Or(s.files[name], s.files[name+".html"]), s.files[path.Join(name, index)]
	switch isFolder := strings.HasSuffix(r.URL.Path, "/") || name == "/"; {
	case inside != nil && isFolder:
		s.send(w, r, inside, http.StatusOK)
	case exact != nil:
		s.send(w, r, exact, http.StatusOK)
	case inside != nil:
		redirect(w, r, name+"/")
	case name == "/" && len(s.files) == 1: // by its name, so that a download has one
		for only := range s.files {
			redirect(w, r, only)
		}
	case s.files["/404.html"] != nil:
		s.send(w, r, s.files["/404.html"], http.StatusNotFound)
	case s.files["/"+index] != nil && path.Ext(name) == "" && strings.Contains(r.Header.Get("Accept"), "text/html"):
		s.send(w, r, s.files["/"+index], http.StatusOK) // a route of a single-page app
	default:
		explain(w, r, http.StatusNotFound, previewNoFile)
	}
}

func redirect(w http.ResponseWriter, r *http.Request, to string) {
	isolate(w.Header())
	http.Redirect(w, r, (&url.URL{Path: to, RawQuery: r.URL.RawQuery}).String(), http.StatusFound)
}

func (s *site) send(w http.ResponseWriter, r *http.Request, file *zip.File, status int) {
	offset, err := file.DataOffset()
	if err != nil {
		explain(w, r, http.StatusInternalServerError, previewBroken)
		return
	}
	content, h := io.NewSectionReader(s.archive, offset, int64(file.CompressedSize64)), w.Header()
	isolate(h)
	h.Set("X-Content-Type-Options", "nosniff")
	extension := strings.ToLower(path.Ext(file.Name))
	if kind := cmp.Or(contentTypes[extension], mime.TypeByExtension(extension)); kind != "" {
		h.Set("Content-Type", kind)
	}
	if status != http.StatusOK {
		w.WriteHeader(status)
		_, _ = io.Copy(w, content)
		return
	}
	h.Set("ETag", fmt.Sprintf(`"%x"`, offset)) // a copy never changes
	http.ServeContent(w, r, "", time.Time{}, content)
}
