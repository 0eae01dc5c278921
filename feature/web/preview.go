package web

import (
	"fmt"
	"net/http"

	"deckhand/feature/publish"
	"deckhand/store"
)

// previewFence carries the requests of one fetch. Once that has reached something that the model
// published, it goes to no other host: a redirect from there is the model's own, and could hold data.
type previewFence struct {
	http.RoundTripper
	store *store.Store
	// within is the published host, once it has been reached.
	within string
}

func (f *previewFence) RoundTrip(request *http.Request) (*http.Response, error) {
	if f.within != "" && request.URL.Host != f.within {
		return nil, leavesPreviewError(request.URL.String())
	}
	if publish.IsPreview(f.store, request.URL.String()) {
		f.within = request.URL.Host
	}
	return f.RoundTripper.RoundTrip(request)
}

type leavesPreviewError string

func (e leavesPreviewError) Error() string {
	return fmt.Sprintf("that published page leads on to %.300q, which was not opened; fetch it if you need it", string(e))
}

// Refused marks it as words for the model.
func (leavesPreviewError) Refused() {}
