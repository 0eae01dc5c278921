package signin

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"deckhand/internal/bug"
	"deckhand/internal/say"
	"deckhand/store"
)

const callbackPath = "/sign-in/"

// Callback is where a browser comes back to. Each system has its own, so that what one's sign-in service grants is never sent to another's.
func Callback(site *url.URL, name string) string {
	return strings.TrimSuffix(site.String(), "/") + callbackPath + url.PathEscape(name)
}

const (
	// visitLife is how long a link works, and then how long its code does.
	visitLife = 10 * time.Minute
	// beginTimeout bounds what comes before there is a link.
	beginTimeout = 30 * time.Second
	codeLength   = 8
)

// ErrNotNeeded is from an [Authorizer] whose system lets anyone in.
var ErrNotNeeded = errors.New("it asks for no sign-in")

var errNoAddress = errors.New("the gateway has no public address for a browser to come back to, until its operator sets DECKHAND_LISTEN and DECKHAND_PUBLIC_URL")

// Authorizer runs one sign-in through the person's browser, and returns what to keep. It calls visit with the link to open, which has
// a state in its query, and gets the query with which the browser came back to the callback. Its error must hold no secret.
type Authorizer func(ctx context.Context, person store.Person, callback string, visit func(link string) (url.Values, error)) (secret string, err error)

// visit is one sign-in in a browser. Whoever opens a link may not be the person who was sent it, so what it grants is not yet
// that person's: the browser is shown a code, and they must bring that to the chat.
type visit struct {
	person   store.Person
	name     string
	language say.Language
	end      context.CancelFunc
	// cameBack takes the callback's query. done closes once the rest is set.
	cameBack     chan url.Values
	done         chan struct{}
	secret, code string
	err          error

	// ticket is in the link that the person is sent, which is short enough to copy and leads to page.
	ticket string
	// state is empty before there is a page and after the browser has come back. The lock of [visits] guards both.
	state string
	page  *url.URL
}

// visits are held in memory alone, so after a restart a link has expired.
type visits struct {
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
	// isLocal is set where the person is at the gateway's own machine, so that it can listen there if it has no address.
	isLocal bool

	mu   sync.Mutex
	site *url.URL
	open []*visit
}

func newVisits(site *url.URL, isLocal bool) *visits {
	v := &visits{site: site, isLocal: isLocal}
	v.life, v.end = context.WithCancel(context.Background())
	return v
}

func (vs *visits) close() {
	vs.end()
	vs.running.Wait()
}

func (vs *visits) callback(name string) (string, error) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.site == nil && !vs.isLocal {
		return "", errNoAddress
	} else if vs.site == nil {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		server := &http.Server{Handler: vs.routes(http.NotFoundHandler()), ReadHeaderTimeout: 20 * time.Second}
		context.AfterFunc(vs.life, func() { _ = server.Close() })
		vs.running.Go(func() { _ = server.Serve(listener) })
		vs.site = &url.URL{Scheme: "http", Host: listener.Addr().String()}
	}
	return Callback(vs.site, name), nil
}

// maxVisits is for each person and system. An earlier link goes on working, since two tasks may ask at once.
const maxVisits = 3

// begin returns the link that the person is to open, and the host to which that leads.
func (vs *visits) begin(ctx context.Context, person store.Person, s *System, language say.Language) (link, host string, err error) {
	callback, err := vs.callback(s.Name)
	if err != nil {
		return "", "", err
	}
	life, end := context.WithCancel(vs.life)
	v := &visit{person: person, name: s.Name, language: language, ticket: rand.Text(), end: end, cameBack: make(chan url.Values, 1), done: make(chan struct{})}
	links := make(chan *url.URL, 1)
	vs.add(v)
	vs.running.Go(func() { vs.run(life, v, s.Authorize, callback, links) })
	select {
	case page := <-links:
		return callback + "?ticket=" + v.ticket, page.Host, nil
	case <-v.done:
		return "", "", v.err
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(beginTimeout):
		err = errors.New("its sign-in service does not answer")
	}
	end()
	return "", "", err
}

func (vs *visits) add(v *visit) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.open = append(vs.open, v)
	if own := vs.of(v.person, v.name); len(own) > maxVisits {
		own[0].end()
		vs.open = slices.DeleteFunc(vs.open, func(other *visit) bool { return other == own[0] })
	}
}

// of needs the lock. With no name, it returns all of a person's.
func (vs *visits) of(person store.Person, name string) []*visit {
	return slices.DeleteFunc(slices.Clone(vs.open), func(v *visit) bool { return v.person != person || name != "" && !strings.EqualFold(v.name, name) })
}

// run owns a visit from its start until its code is used or has expired.
func (vs *visits) run(life context.Context, v *visit, authorize Authorizer, callback string, links chan<- *url.URL) {
	expiry := time.AfterFunc(visitLife, v.end)
	defer expiry.Stop()
	v.err = bug.Catch(func() (err error) {
		v.secret, err = authorize(life, v.person, callback, func(address string) (url.Values, error) {
			link, err := url.Parse(address)
			if err != nil || link.Scheme != "https" && link.Scheme != "http" {
				return nil, errors.New("its sign-in page has no web address")
			}
			vs.mu.Lock()
			v.state, v.page = link.Query().Get("state"), link
			vs.mu.Unlock()
			links <- link
			select {
			case query := <-v.cameBack:
				expiry.Reset(visitLife)
				return query, nil
			case <-life.Done():
				return nil, life.Err()
			}
		})
		return err
	})
	v.code = rand.Text()[:codeLength]
	if close(v.done); v.err == nil {
		<-life.Done()
	}
	v.end()
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.open = slices.DeleteFunc(vs.open, func(other *visit) bool { return other == v })
}

// pageFor returns the sign-in page that a ticket leads to, or nil. Opening it uses nothing up, since a chat app may do that for a preview.
func (vs *visits) pageFor(ticket string) *url.URL {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, v := range vs.open {
		if v.state != "" && subtle.ConstantTimeCompare([]byte(v.ticket), []byte(ticket)) == 1 {
			return v.page
		}
	}
	return nil
}

// claim returns the visit that a state belongs to, once, or nil.
func (vs *visits) claim(name, state string) *visit {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, v := range vs.open {
		if state != "" && v.name == name && subtle.ConstantTimeCompare([]byte(v.state), []byte(state)) == 1 {
			v.state = ""
			return v
		}
	}
	return nil
}

// granted returns the secret of the person's visit that showed a code, or nothing.
func (vs *visits) granted(person store.Person, name, code string) string {
	// The code has no 0 or 1, so those are letters that were misread.
	code = strings.NewReplacer("-", "", " ", "", "0", "O", "1", "I").Replace(strings.ToUpper(code))
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, v := range vs.of(person, name) {
		select {
		case <-v.done:
			if v.err == nil && subtle.ConstantTimeCompare([]byte(v.code), []byte(code)) == 1 {
				return v.secret
			}
		default:
		}
	}
	return ""
}

// drop ends a person's visits to one system, or with no name to all.
func (vs *visits) drop(person store.Person, name string) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	own := vs.of(person, name)
	for _, v := range own {
		v.end()
	}
	vs.open = slices.DeleteFunc(vs.open, func(v *visit) bool { return slices.Contains(own, v) })
}
