package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"deckhand/e2e/internal/standin"
)

func TestFileTools(t *testing.T) {
	t.Parallel()
	results := perform(t, nil,
		calls("write_file", args{"path": "a b/é'.txt", "content": "one\r\ntwo\r\ntwo\r\n"}),
		calls("edit_file", args{"path": "a b/é'.txt", "old": "two", "new": "2"}),
		calls("edit_file", args{"path": "a b/é'.txt", "old": "three", "new": "3"}),
		calls("edit_file", args{"path": "a b/é'.txt", "old": "one\ntwo", "new": "1\n2"}),
		calls("read_file", args{"path": "a b/é'.txt"}),
		shell("seq 100000 > many; head -c 99 /dev/zero > zeros"),
		calls("read_file", args{"path": "many"}),
		calls("read_file", args{"path": "many", "offset": 100000}),
		calls("read_file", args{"path": "zeros"}),
		calls("read_file", args{"path": "absent"}),
		calls("write_file", args{"path": "/etc/passwd", "content": ""}),
		calls("send_file", args{"path": "a b"}),
		calls("no_such_tool", args{}),
		calls("write_file", `{"path":"a","content":"abc`),
		python("open('long.csv', 'w').write('n,m\\n' + '100000,2\\n' * 2000)\nb'\\xff'.decode()"),
		calls("read_file", args{"path": "long.csv"}),
	)
	for n, want := range map[int]string{
		1: "occurs 2 times", 2: "not in the file", 4: "1\r\n2\r\ntwo", 6: "read on with offset", 7: "100000", 8: "Error",
		9: "does not exist", 10: "/workspace and /tmp", 11: "folder", 12: "the tools are python", 13: "not run",
		14: "find a file's encoding", 15: "takes code and load_table",
	} {
		wantIn(t, results[n], want)
	}
}

func TestImagesReachAModelThatSeesAndOneThatDoesNotCarriesOn(t *testing.T) {
	t.Parallel()
	p := plays{"go": {
		python("from PIL import Image\nImage.new('RGB', (40, 40)).save('small.png'); Image.new('RGBA', (5000, 50)).save('wide.png')"),
		reply(standin.Call("read_file", args{"path": "small.png"}).AndCall("read_file", args{"path": "wide.png"})),
		reports,
	}}
	sighted := newInstall(t, p.script)
	sighted.run("go").wantExit(0)
	if last := sighted.model.Requests()[2].Last(); last.Images != 4 || !strings.Contains(string(last.Raw), "image/jpeg") {
		t.Errorf("the model got %d images, want the small one and three pieces of the wide one", last.Images)
	}
	wantIn(t, newInstall(t, p.script, standin.TextOnly()).run("go").wantExit(0).stdout.String(), "cannot see images")
}

func TestEachFileArrivesOnce(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{
		"make": {
			python("import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.show(); plt.savefig('outputs/after-show.png')"),
			python("fig, ax = plt.subplots(); ax.bar([1, 2], [3, 4])"),
			python("fig.savefig('outputs/later.png', dpi=50)"),
			python("plt.bar([1], [9])"),
			python("plt.plot([5, 1]); 1/0"),
			shell("echo 1 > outputs/sent.txt; echo 2 > outputs/kept.txt; mkdir outputs/sub; echo 3 > outputs/sub/deep.txt; touch outputs/empty.txt; echo 4 > scratch.txt"),
			reply(standin.Call("send_file", args{"path": "outputs/sent.txt"}).AndCall("send_file", args{"path": "outputs/sent.txt"})),
			says("See [this](outputs/later.png)."),
		},
		"change": {shell("echo changed > outputs/kept.txt; touch outputs/sent.txt"), says("changed")},
	}.script)
	i.set("DECKHAND_MAX_STEPS=9")
	p := i.command("chat", "--user", "ada", "--out", "out")
	p.command.Stdin = strings.NewReader("make\nchange\n")
	wantOnce(t, p.start().wait().wantExit(0).stdout.String(), "nothing in it: empty.txt")

	files := i.saved("out")
	want := []string{"after-show.png", "deep.txt", "figure.png", "kept-2.txt", "kept.txt", "later.png", "sent.txt"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(files))); diff != "" {
		t.Fatal(diff)
	}
	wantChart(t, files["after-show.png"])
	wantChart(t, files["figure.png"])
}

func TestUploadsOverwriteNothing(t *testing.T) {
	onOnePlatform(t, plays{
		"first":  {shell("echo mine > notes.txt"), says("got it")},
		"second": {says("and that")},
		"list":   {shell("echo $(cat a.csv a-2.csv notes.txt notes.txt.~1~ '📈 b c.csv')"), reports},
	}, func(t *testing.T, s *server) {
		ada := s.start().dm("ada")
		ada.send("first", standin.File{Name: "a.csv", Data: []byte("1\n")})
		ada.see("got it")
		for name, content := range map[string]string{"../../a.csv": "2\n", "notes.txt": "3\n", "📈 b c.csv": "4\n"} {
			ada.send("second", standin.File{Name: name, Data: []byte(content)})
		}
		ada.send("list")
		ada.see("Result: 1 2 3 mine 4")
	})
}

func TestAFileIsSentAgainWhenTheModelMeansIt(t *testing.T) {
	t.Parallel()
	draw := func(colour string) move {
		return python("import matplotlib.pyplot as plt\nplt.bar([1], [1], color='" + colour + "'); plt.savefig('chart.png'); plt.show()")
	}
	i := newInstall(t, plays{
		"draw":  {draw("blue"), says("[chart](chart.png)")},
		"again": {says("[chart](chart.png#top)")},
		"red":   {draw("red"), says("now red")},
	}.script)
	wantIn(t, i.pipe("draw", "again", "red").stderr.String(), "Saved chart.png", "Saved chart-2.png", "Saved figure.png")
}

func TestAnUploadWithNoRoomArrivesOnceThereIsSome(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{
		"fill": {shell("head -c 30M /dev/zero > old"), says("filled")},
		"use":  {shell("rm old"), shell("wc -c big.bin"), says("used")},
	}.script)
	i.set("DECKHAND_DISK=64m")
	i.pipe("fill", "/attach "+i.write(standin.File{Name: "big.bin", Data: make([]byte, 40<<20)}), "use")
	results := i.results()
	wantIn(t, results[1], "big.bin is not in the folder yet", "delete files")
	wantIn(t, results[2], "41943040 big.bin")
}

func TestFilesArriveThoughTheSandboxDiesWhileTheyAreCollected(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{"go": {
		shell("echo kept > outputs/result.txt; mkdir -p outputs/{1..150}/{1..150}"), // so that the listing takes a while
		calls("shell", args{"command": "until pgrep -x find; do :; done; kill -9 -1", "background": true}),
		says("See [the result](outputs/result.txt)."),
	}}.script)
	wantNotIn(t, i.run("--out", "out", "go").wantExit(0).output(), "couldn't get")
	if got := string(i.saved("out")["result.txt"]); got != "kept\n" {
		t.Errorf("the file holds %q", got)
	}
}

func TestLinkedFilesGoFirstAndWhatIsLeftOutIsNamed(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{
		"make": {
			shell("echo s > outputs/summary.xlsx; echo n > outputs/zz-notes.txt; echo d > draft.txt; mkdir outputs/pages site.v2; echo i > site.v2/index.html\n" +
				"for n in {1..1500}; do echo $n > outputs/pages/$n.txt; done"),
			python("import matplotlib.pyplot as plt\nplt.plot([1, 2])"),
			calls("ask", args{"question": "Is [this](nowhere.txt) right?"}),
			calls("ask", args{"question": "Is [this](draft.txt) right?"}),
			says("See [the summary](outputs/summary.xlsx) and [the site](site.v2)."),
		},
		"more": {shell("echo z > outputs/pages/zz.txt"), says("One more.")},
	}.script)
	p := i.command("chat", "--user", "ada", "--out", "out")
	p.command.Stdin = strings.NewReader("make\nyes\nmore\n")
	p.start().wait().wantExit(0)
	wantOnce(t, p.stdout.String(), "Too many to attach")
	wantIn(t, p.stdout.String(), "outputs/pages/ (1484 files)")
	wantIn(t, i.results()[2], "nowhere.txt", "do not exist")
	for _, name := range []string{"figure.png", "draft.txt", "summary.xlsx", "index.html", "zz-notes.txt", "zz.txt"} {
		if i.saved("out")[name] == nil {
			t.Errorf("%s was not sent", name)
		}
	}
}

func TestAnUploadIsProfiledThoughItsSandboxDiesMeanwhile(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{
		"arm":  {calls("shell", args{"command": "until [ -e sales.csv ]; do :; done; kill -9 -1", "background": true}), says("armed")},
		"look": {func(r standin.Request) standin.Reply { return standin.Say(r.LastUserText()) }},
	}.script)
	wantIn(t, i.pipe("arm", "/attach "+i.write(sampleCSV()), "look").stdout.String(), "48 rows")
}
