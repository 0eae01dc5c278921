package api

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// gitRig has the real git on both sides, and a private repository, shop.git.
type gitRig struct {
	*rig
	dir string
}

func newGitRig(t *testing.T, settings ...string) gitRig {
	dir := t.TempDir()
	backend := &cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Root: "/v1",
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=team"},
	}
	g := gitRig{newRig(t, func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body := must(io.ReadAll(request.Body)) // CGI takes no chunks
		request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		backend.ServeHTTP(w, request)
	}, settings...), dir}
	// With no compression, a pack holds this file's text as it is.
	g.sh(`git init -q --bare -b main shop.git; git -C shop.git config core.compression 0; git -C shop.git config receive.advertisePushOptions true
		git init -q -b main seed; cd seed; echo '` + token + `' >old; git add .; git commit -qm Begin; git push -q ../shop.git main; cd ..
		git clone -q http://books.deckhand.internal/shop.git work`)
	return g
}

func (g gitRig) try(script string) (string, error) {
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = g.dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + g.dir, "http_proxy=" + g.proxy.String(), "GIT_TERMINAL_PROMPT=0", "GIT_CONFIG_SYSTEM=" + must(filepath.Abs("../../image/files/etc/gitconfig")),
	}
	output, err := command.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (g gitRig) sh(script string) string {
	g.t.Helper()
	output, err := g.try(script)
	if err != nil {
		g.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

func (g gitRig) wantHeld(script string) {
	g.t.Helper()
	before := g.sh("git -C shop.git show-ref")
	output, err := g.try(script)
	if wantIn(g.t, output, "[remote rejected]", "held this write back"); err == nil || g.sh("git -C shop.git show-ref") != before {
		g.t.Errorf("%s went through", script)
	}
}

func (g gitRig) id(revision string) string { return g.sh("git -C work rev-parse " + revision)[:12] }

func TestGitFetchesByEitherProtocolFromAReadOnlyConnection(t *testing.T) {
	g := newGitRig(t, "writes: never")
	// So many branches make git compress its request.
	g.sh(`cd seed; for n in $(seq 22); do git commit -q --allow-empty -m $n; git branch b$n; done; git push -q --all ../shop.git; cd ..
		git -C work fetch -q; git -c protocol.version=0 clone -q http://books.deckhand.internal/shop.git old; git clone -q --depth 1 http://books.deckhand.internal/shop.git shallow
		git -C work fsck; git -C old fsck; git -C work rev-parse origin/b22; git -C old rev-parse origin/b22`)
	output, _ := g.try("git -C work push origin HEAD:new")
	wantIn(t, output, "remote: Deckhand refused", "read-only")
}

func TestAYesToAPushCoversExactlyItsBranchesAndCommits(t *testing.T) {
	g := newGitRig(t)
	large := make([]byte, 1500<<10) // past http.postBuffer, so that git probes first and then sends chunks
	must(rand.Read(large))
	must(0, os.WriteFile(filepath.Join(g.dir, "work", "large"), large, 0o600))
	// Such alike commits are packed as deltas.
	g.sh(`cd work; git switch -qc fix; git add .; for n in 1 2 3; do git commit -q --allow-empty -m "Mend $n" -m "$(seq 300)"; done`)
	g.wantHeld("git -C work push")
	wantIn(t, g.approve(), "books: git push /shop.git\n  branch fix: new, at "+g.id("fix"), g.id("fix")+" Mend 3", g.id("fix~1")+" Mend 2", g.id("fix~2")+" Mend 1")
	g.wantHeld("git -C work push origin fix:main")
	g.wantHeld("git -C work push origin fix~1:refs/heads/fix")
	g.wantHeld("git -C work push origin fix fix:other")
	g.wantHeld("git -C work push -o merge_request.create origin fix")
	shown := g.approveNone()
	wantIn(t, shown, "branch main: from "+g.id("main")+" to "+g.id("fix")+"\n", `--push-option "merge_request.create"`)
	g.sh("git -C work -c pack.window=0 push; git -C shop.git fsck")
	wantIn(t, g.sh("git -C shop.git rev-parse fix"), g.id("fix"))

	old := g.id("fix")
	g.sh("git -C work commit -q --amend --allow-empty -m Rewritten; git -C work tag -a v1 -m One")
	g.wantHeld("git -C work push -f origin fix v1 :main")
	wantIn(t, g.approveNone(), "branch fix: from "+old+" to "+g.id("fix")+", which MAY DISCARD", "Rewritten", "tag v1: new", "branch main: DELETED, was at "+g.id("main"))
	g.sh("git -C shop.git branch -qD fix")
	g.wantHeld("git -C work push origin " + old + ":refs/heads/fix")
	wantIn(t, g.approve(), "ALREADY SENT ONCE")
}

// approveNone is approve, answered with a no.
func (g gitRig) approveNone() string {
	before := g.permits
	shown := g.approve()
	g.permits = before
	g.open(ada)
	return shown
}

func TestAPushThatGitWouldNotSendIsRefused(t *testing.T) {
	g := newGitRig(t)
	g.want(200, "GET", "/shop.git/info/refs?service=git-receive-pack", "")
	command := strings.Repeat("0", 40) + " " + strings.Repeat("a", 40) + " refs/heads/x"
	const kind = "Content-Type: application/x-git-receive-pack-request"
	for _, body := range []string{
		"", "zzzz", packet(command), packet("push-cert\x00") + "0000", packet(command) + packet(command+"\x00push-options") + "0000", packet(command) + "0001" + packet(command) + "0000",
		packet(command) + "0000" + "0000" + packet(command), packet(command+"\nbranch y") + "0000",
	} {
		g.want(400, "POST", "/shop.git/git-receive-pack", body, kind)
	}
	g.want(403, "POST", "/shop.git/git-receive-pack", zipped(packet(command)+"0000PACK\x00\x00\x00\x02\xff\xff\xff\xff\x6f\xff\xff"), kind, "Content-Encoding: gzip")
	wantIn(t, g.approve(), "branch x: new, at aaaaaaaaaaaa")
}

func TestAGitHostsMessagesHideTheSecret(t *testing.T) {
	var out strings.Builder
	must(0, copyPack(&out, strings.NewReader(packet("\x02hello "+token)+"0001"+packet(dataBand+token)+"0000"), secretsOf([]string{token})))
	if want := packet("\x02hello "+strings.Repeat("*", len(token))) + "0001" + packet(dataBand+token) + "0000"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}
