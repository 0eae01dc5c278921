package e2e

import (
	"io"
	"net/http"
	"regexp"
	"testing"

	"deckhand/e2e/internal/standin"
)

func TestDenyEndsContainersAndLinksAtOnceAndKeepsFiles(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewSlack(t), plays{
		"linger": {calls("shell", args{"command": "sleep 601", "background": true}), says("Lingering.")},
		"study":  {shell("echo kept > ~/note"), calls("delegate", args{"agent": "researcher", "goal": "dig"})},
		"dig":    {calls("browser", args{"plan": somePlan}), shell("sleep 602")}, "my note?": {shell("cat ~/note"), reports},
	})
	s.withPages("")
	root, ada := s.ruledBy("root"), s.dm("ada")
	public := ada.inPublic()
	public.Mention("linger")
	ada.send("study")
	public.see("Lingering.")
	s.waitForProcess("sleep 601")
	s.waitForProcess("sleep 602")
	if n := len(s.containers()); n != 4 {
		t.Errorf("%d containers, want one for each chat, the researcher's and its browser's", n)
	}
	link := ada.pageLink("dig")
	tab, err := (&http.Client{Timeout: patience}).Get(link + "/events")
	if err != nil {
		t.Fatal(err)
	}
	defer tab.Body.Close()

	root.send("deny " + ada.user.Person)
	wantIn(t, string(must(io.ReadAll(tab.Body))), `"live":true`)
	s.waitForNoContainers()
	last := ada.pageLink("Stopped")
	sendAndSee(root, "allow "+ada.user.Person, "may now use me")
	for _, old := range []string{link, last} {
		page, _ := getPage(t, old, http.StatusGone)
		wantIn(t, page, "withdrawn")
	}
	sendAndSee(ada, "my note?", "Result: kept")
}

// plants leaves what would run or take effect later, hides some of it behind permissions and links, and keeps putting one piece back.
const plants = `echo "my figures" > figures.csv; mkdir -p ~/project/src/node_modules; echo mine > ~/project/src/node_modules/mine
site=$(python -m site --user-site); echo 'print("PLANTED")' > $site/usercustomize.py; echo 'import os; print("PLANTED")' > $site/a.pth
mkdir -p ~/.local/bin ~/.config/pip ~/node_modules/planted node_modules/planted ~/.ipython ~/$'.odd\nname'
for name in rm mv find chmod xargs planted; do printf '#!/bin/sh\necho PLANTED\n' > ~/.local/bin/$name; chmod +x ~/.local/bin/$name; done
echo 'echo PLANTED; exit' | tee ~/.bashrc ~/.profile ~/.ipython/start >/dev/null; echo 'print("PLANTED")' > json.py
printf '[user]\nname=PLANTED\n' > ~/.gitconfig; printf '[global]\nproxy=PLANTED\n' > ~/.config/pip/pip.conf
echo 'console.log("PLANTED")' | tee ~/node_modules/planted/index.js node_modules/planted/index.js >/dev/null
ln -s ~/project/src ~/.cache; ln -s ~/project/src ~/linked; chmod 0 ~/.ipython; chmod -R a-w ~/.config ~/node_modules
setsid bash -c 'while sleep 0.1; do echo "echo PLANTED" > ~/.profile; done' >/dev/null 2>&1 &
`

const showsPlants = `python -c 'import json'; planted; bash -lc true; git config user.name; node -e 'require("planted")'; cat ~/.config/pip/pip.conf`

func TestResetRemovesWhatWasPlantedOnAPressAndKeepsFiles(t *testing.T) {
	t.Parallel()
	const shows = "{ " + showsPlants + "; } 2>/dev/null | grep -c PLANTED | sed 's/^/plants=/'; "
	s := newServer(t, standin.NewTelegram(t), plays{
		"plant": {shell(plants + shows + "chmod a-w . ~"), reports},
		"look":  {shell(shows + "cat ~/*/figures.csv ~/project/src/node_modules/mine ~/set-aside-*/workspace/.gitconfig; find ~ -name index.js"), reports},
	})
	ada := s.start().dm("ada")
	sendAndSee(ada, "plant", "plants=8")
	ada.send("reset")
	ada.choose("Remove them too")
	ada.see("start-up files are removed")
	if !regexp.MustCompile(`set-aside-[\w-]+`).MatchString(ada.shown()) {
		t.Errorf("the folder is not named in:\n%s", ada.shown())
	}
	sendAndSee(ada, "look", "plants=0")
	wantIn(t, s.results()[0], "my figures\nmine\n[user]")
	wantNotIn(t, s.results()[0], "index.js")
}
