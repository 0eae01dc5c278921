package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deckhand/e2e/internal/standin"
)

func TestAPrivateRepositoryIsMendedPushedAndProposedWithNoTokenInTheSandbox(t *testing.T) {
	const (
		pulls   = "http://forge.deckhand.internal/shop/pulls"
		propose = `curl -s ` + pulls + ` --json '{"title": "Count the first price", "head": "fix", "base": "main"}'`
	)
	onOnePlatform(t, plays{"mend the total": {
		calls("shell", args{"hosts": []string{"code.deckhand.internal"}, "command": `git clone -q http://code.deckhand.internal/shop.git && cd shop && echo ran >>../runs &&
			git switch -qc fix && sed -i 's/\[1:\]//' shop.py && python -B test_shop.py && git commit -qam 'Count the first price' && git push`}),
		shell("git -C shop push; wc -l runs"),
		shell(propose),
		shell("curl -s " + pulls),
		shell(propose),
		shell(propose),
		shell(`node -e 'fetch("` + pulls + `").then(r => r.text()).then(console.log)'; python -c 'import requests; print(requests.get("` + pulls + `").json())' | tee seen
			echo "holding it: $(grep -rlas 'f0rge-toke[n]' /workspace /tmp /dev/shm /proc/[0-9]*/environ | wc -l)"`),
		shell("echo kept; curl -s -X DELETE " + pulls),
		says("It is proposed."),
	}}, func(t *testing.T, s *server) {
		host, file := newForge(t), filepath.Join(s.dir, "connections.yaml")
		must(0, os.WriteFile(file, fmt.Appendf(nil, `connections:
  code: {url: "http://bot:${FORGE_TOKEN}@%s/acme"}
  forge: {url: "%s/api/repos/acme", headers: {Authorization: "Bearer ${person}"}}`, host.Listener.Addr(), host.URL), 0o600))
		s.set("DECKHAND_CONNECTIONS="+file, "FORGE_TOKEN="+forgeToken)
		ada := s.start().dm("ada")
		asked := func(text string) standin.Post {
			return ada.find(text, func(post standin.Post) bool { return strings.Contains(post.Text, text) && len(post.Buttons) == 2 })
		}
		ada.send("mend the total")

		push := asked("code: git push /shop.git")
		if branches := must(host.sh("git -C acme/shop.git branch")); branches != "* main" {
			t.Errorf("before the press the host has %s", branches)
		}
		ada.Press(ada.user, push, "Approve")
		ada.see("I need your own sign-in")
		ada.send("mistyped-0123456789")
		ada.see("has refused your sign-in")
		ada.send(adasToken)
		proposal := asked("forge: POST /shop/pulls")
		wantIn(t, push.Text, "branch fix: new", must(host.sh("git -C acme/shop.git log -1 --abbrev=12 --format='%h %s' fix")))
		wantIn(t, proposal.Text, `"title": "Count the first price"`)
		ada.Press(ada.user, proposal, "Approve")
		ada.Press(ada.user, asked("forge: DELETE /shop/pulls"), "Decline")
		ada.see("It is proposed.")
		ada.see("Source: ")

		results := s.results()
		wantIn(t, results[0], "tests pass", "[remote rejected]", "has now approved", "ended in an error")
		wantIn(t, results[1], "[new branch]", "1 runs")
		wantIn(t, results[3], "Bad credentials", "has now signed in")
		wantNotIn(t, results[3], "ended in an error")
		wantIn(t, results[5], `"number":1`)
		wantIn(t, results[6], `"asked_with":"Bearer *****`, `'head': 'fix'`, "holding it: 0")
		wantIn(t, results[7], "kept", "did not approve")
		wantIn(t, s.command("audit").start().wait().wantExit(0).output(),
			`"approved","target":"code","detail":"api-write"`, `"approved","target":"forge","detail":"sign_in"`, `"declined","target":"forge"`)
		wantNotIn(t, ada.shown()+s.process.output(), forgeToken, adasToken)
		s.wantUnstored(t, forgeToken, adasToken)
	})
}
