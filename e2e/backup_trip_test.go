package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

const (
	// furnishesWorkspace makes more than one piece of an archive, and a sparse file larger than the archive.
	furnishesWorkspace = `mkdir -p kept/empty kept/locked; cd kept; head -c 5M /dev/urandom > noise; echo hi > '潮 汐.sh'; chmod 751 '潮 汐.sh'
ln -s ../sales.csv link; ln noise twin; mkfifo pipe; truncate -s 8M holes; echo in > locked/in; chmod 500 locked; echo rc > ~/.hidden
touch -hd '2001-02-03 04:05:06.789' * .; cd ..; `
	listsWorkspace = `{ find kept ~/.hidden -printf '%p %y %m %T@ %n %l\n' | sort; sha256sum sales.csv kept/noise kept/holes; }; echo listed`
)

// backUp runs the command, and checks that it leaves no half-written file.
func (i *install) backUp(file string, status int) string {
	i.tb.Helper()
	output := i.command("backup", file).start().wait().wantExit(status).output()
	if left := must(filepath.Glob(filepath.Join(i.dir, ".deckhand-*"))); len(left) > 0 {
		i.tb.Errorf("the backup left %q", left)
	}
	return output
}

// restore runs the command, and adopts the installation that it makes.
func (i *install) restore(file string, status int) string {
	i.tb.Helper()
	output := i.command("restore", file).start().wait().wantExit(status).output()
	if id := regexp.MustCompile(`This is the installation (\w+)`).FindStringSubmatch(output); id != nil {
		i.ids = append(i.ids, id[1])
	}
	return output
}

func (i *install) containerIDs() (ids []string) {
	for _, c := range i.containers() {
		ids = append(ids, c.ID)
	}
	return ids
}

func TestABackupTakenWhileServingCarriesOnAnOldConversation(t *testing.T) {
	t.Parallel()
	s, _ := previewServer(t, standin.NewSlack(t), plays{
		"keep this": {remembers("Reports in guilders"), shell(furnishesWorkspace + listsWorkspace), says("Kept.")},
		"plan it":   {schedules("send the report", "every 2 hours"), says("Planned.")},
		"site":      {buildsSite, publishes(args{"path": "site"}), reports},
		"note":      {shell("echo of bob > ~/note; echo no > ~/sealed; chmod 0 ~/sealed"), says("Noted.")},
		"go on":     {calls("ask", args{"question": "Which sheet?"}), shell(listsWorkspace), says("Carried on.")},
		"my note?":  {shell("cat ~/note"), reports},
	}, "DECKHAND_MAX_SANDBOXES=1")
	data := filepath.Join(s.dir, strings.Repeat("too long for a socket ", 5))
	s.set("DECKHAND_DATA_DIR=" + data)
	wantIn(t, s.backUp("none.tgz", 1), "no store to back up")
	s.ids = append(s.ids, newStoreIn(data))

	// Bob's sandbox makes way for Ada's, so that his is down, and hers takes the only place.
	bob := s.start().dm("bob")
	sendAndSee(bob, "note", "Noted.")
	ada := s.dm("ada")
	ada.send("keep this", sampleCSV())
	ada.choose("Remember it")
	ada.see("Kept.")
	listed := s.results()[1]
	wantIn(t, listed, "kept/empty d 755 981173106.789", "kept/潮 汐.sh f 751", "../sales.csv", "listed")
	ada.send("plan it")
	ada.choose("Approve")
	ada.see("Planned.")
	site := approveLink(t, ada, "site")
	sendAndSee(ada, "go on", "Which sheet?")

	live := s.containerIDs()
	wantIn(t, s.backUp("all.tgz", 2), "Workspaces: 2", bob.user.Person+" is incomplete", "sealed: Cannot open")
	if now := s.containerIDs(); len(live) != 1 || !slices.Equal(now, live) {
		t.Errorf("the containers were %q before the backup, and are %q", live, now)
	}
	for path, want := range map[string]os.FileMode{filepath.Join(s.dir, "all.tgz"): 0o600, filepath.Join(data, "control"): 0o700} {
		if mode := must(os.Stat(path)).Mode().Perm(); mode != want {
			t.Errorf("%s has the mode %o", path, mode)
		}
	}
	wantIn(t, s.backUp("all.tgz", 1), "exists already")
	wantIn(t, s.restore("all.tgz", 1), "is not empty")

	s.process.signal(syscall.SIGTERM)
	s.engine.erase(t, s.ids[len(s.ids)-1])
	must(0, os.RemoveAll(data))
	if n := s.volumes(); n != 0 {
		t.Fatalf("%d volumes are left", n)
	}
	wantIn(t, s.restore("all.tgz", 2), "Workspaces: 2", bob.user.Person+" is incomplete")

	s.start()
	wantPreview(t, site, 200, "nine berths")
	sendAndSee(ada, "The first", "Carried on.")
	if results := s.results(); !strings.HasSuffix(results[len(results)-1], listed) {
		t.Errorf("the files were\n%s\nand are\n%s", listed, results[len(results)-1])
	}
	requests := s.model.Requests()
	wantIn(t, allText(requests[len(requests)-1]), "keep this", "Planned.", "The first")
	sendAndSee(ada, "schedules", "send the report · every 2 hours")
	sendAndSee(ada, "memory", "What I remember")
	wantIn(t, ada.find("the memory", func(p standin.Post) bool { return strings.Contains(p.Text, "What I remember") }).Text, "guilders")
	sendAndSee(bob, "my note?", "of bob")
}

func TestARestoreCanBeTriedAgainAndLeavesTheOriginalAlone(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{
		"first": {shell("echo first > ~/state"), reports}, "state": {shell("cat ~/state"), reports},
		"later": {shell("echo later > ~/state; head -c 33M /dev/zero > ~/large"), reports},
	}.script)
	original, copied := filepath.Join(i.dir, "data"), filepath.Join(i.dir, "copy")
	storeOfRuns := func(data string) { i.set("DECKHAND_DATA_DIR=" + filepath.Join(data, "run", "ada")) }
	i.run("first").wantExit(0)

	storeOfRuns(original)
	wantIn(t, i.backUp("all.tgz", 0), "Workspaces: 1")
	i.set("DECKHAND_DATA_DIR=" + original)
	i.run("later").wantExit(0)
	storeOfRuns(original)
	i.set("DECKHAND_DISK=16m")
	wantIn(t, i.backUp("bounded.tgz", 2), "terminal:ada is missing", "over 32MiB")
	i.set("DECKHAND_DISK=")

	storeOfRuns(copied)
	whole := must(os.ReadFile(filepath.Join(i.dir, "all.tgz")))
	wantIn(t, i.restore(i.write(standin.File{Name: "cut.tgz", Data: whole[:len(whole)-5]}), 1), "cut short")
	wantIn(t, i.restore(i.write(sampleCSV()), 1), "not a Deckhand backup")
	if _, err := os.Stat(copied); err == nil {
		t.Error("an archive that was refused made the data folder")
	}
	i.set("DOCKER_HOST=unix://" + filepath.Join(scratch, "absent"))
	wantIn(t, i.restore("all.tgz", 1), "can be run again")
	i.set("DOCKER_HOST=" + i.engine.Host)

	killed := i.command("restore", "all.tgz").start()
	eventually(t, "the restore to plan its workspaces", func() bool {
		plan, _ := os.ReadFile(filepath.Join(copied, "run", "ada", "restoring", "plan.json"))
		id := regexp.MustCompile(`"install":"(\w+)"`).FindSubmatch(plan)
		if id != nil {
			i.ids = append(i.ids, string(id[1]))
		}
		return id != nil
	})
	eventually(t, "the restore to make a volume", func() bool { return i.volumes() == 2 })
	killed.signal(syscall.SIGKILL)
	wantIn(t, i.restore("all.tgz", 0), "This is the installation "+i.ids[3])

	for data, want := range map[string]string{original: "later", copied: "first"} {
		i.set("DECKHAND_DATA_DIR=" + data)
		wantIn(t, i.run("state").wantExit(0).stdout.String(), "Result: "+want)
	}
}

// newStoreIn returns the id of the installation that it makes.
func newStoreIn(dir string) string {
	st := must(store.Open(dir))
	defer func() { _ = st.Close() }()
	return st.Install()
}
