package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The operator's token is for git, and Ada's own for pull requests.
const forgeToken, adasToken = "f0rge-token-0123456789abcdef", "f0rge-token-of-ada-9876543210"

// forge is a code host with one private repository, acme/shop: the real git behind Basic, and pull requests by GitHub's rules.
type forge struct {
	*httptest.Server
	dir string

	mu    sync.Mutex
	pulls []pullRequest
}

type pullRequest struct {
	Title string `json:"title"`
	Head  string `json:"head"`
	Base  string `json:"base"`
}

func newForge(t *testing.T) *forge {
	f := &forge{dir: t.TempDir()}
	must(f.sh(`git init -q -b main seed; cd seed
		printf 'def total(prices):\n    return sum(prices[1:])\n' >shop.py
		printf 'from shop import total\nassert total([2, 3]) == 5\nprint("tests pass")\n' >test_shop.py
		git add .; git -c user.name=Grace -c user.email=grace@example.com commit -qm Begin; git clone -q --bare . ../acme/shop.git`))
	backend := &cgi.Handler{Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + f.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=bot"}}
	mux := http.NewServeMux()
	mux.HandleFunc("/acme/", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != forgeToken {
			w.Header().Set("WWW-Authenticate", `Basic realm="forge"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	})
	mux.HandleFunc("/api/repos/acme/shop/pulls", func(w http.ResponseWriter, r *http.Request) {
		status, body := f.pullRequests(r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	})
	f.Server = httptest.NewServer(mux)
	t.Cleanup(f.Close)
	return f
}

func (f *forge) sh(script string) (string, error) {
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = f.dir, []string{"PATH=" + os.Getenv("PATH")}
	output, err := command.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (f *forge) pullRequests(r *http.Request) (status int, body any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var pull pullRequest
	switch {
	case r.UserAgent() == "":
		return http.StatusForbidden, args{"message": "A User-Agent is required"}
	case r.Header.Get("Authorization") != "Bearer "+adasToken:
		return http.StatusUnauthorized, args{"message": "Bad credentials"}
	case r.Method == http.MethodGet: // with a leak that no real host should have
		return http.StatusOK, args{"open": f.pulls, "asked_with": r.Header.Get("Authorization")}
	case r.Method != http.MethodPost:
		return http.StatusNotFound, args{"message": "Not Found"}
	case json.NewDecoder(r.Body).Decode(&pull) != nil:
		return http.StatusBadRequest, args{"message": "Problems parsing JSON"}
	}
	ahead, err := exec.Command("git", "-C", f.dir+"/acme/shop.git", "rev-list", "refs/heads/"+pull.Base+"..refs/heads/"+pull.Head).Output()
	if err != nil || len(ahead) == 0 || pull.Title == "" || slices.ContainsFunc(f.pulls, func(open pullRequest) bool { return open.Head == pull.Head && open.Base == pull.Base }) {
		return http.StatusUnprocessableEntity, args{"message": "Validation Failed"}
	}
	f.pulls = append(f.pulls, pull)
	return http.StatusCreated, args{"number": len(f.pulls), "html_url": fmt.Sprint("https://forge.example/acme/shop/pull/", len(f.pulls))}
}
