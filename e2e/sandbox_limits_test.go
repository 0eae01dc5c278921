package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
	"deckhand/sandbox"
)

func TestAFullWorkspaceIsNamedAndNoCutFileIsSent(t *testing.T) {
	t.Parallel()
	send := func(name string) move { return calls("send_file", args{"path": name}) }
	results := perform(t, []string{"DECKHAND_DISK=16m"},
		shell("for n in 1 2 3; do head -c 7M /dev/zero > junk$n; done"),
		python("open('outputs/cut.txt', 'w').write('x' * 3_000_000)"),
		shell("echo whole > outputs/small.txt; rm junk*"),
		send("outputs/cut.txt"),
		send("outputs/small.txt"),
		python("open('outputs/cut.txt', 'w').write('x' * 3_000_000)"),
		send("outputs/cut.txt"),
		shell("exec 3> half.txt; echo begun >&3; for n in 1 2 3; do head -c 7M /dev/zero > junk$n; done; sleep 60"),
		send("half.txt"),
	)
	wantIn(t, results[0], "limit of 16MiB")
	wantIn(t, results[1], "limit of 16MiB", "outputs/cut.txt")
	wantNotIn(t, results[1], "Mend the code")
	wantIn(t, results[2], "room again")
	wantIn(t, results[3], "cut short")
	wantIn(t, results[4], "Sent small.txt")
	wantNotIn(t, results[5], "limit")
	wantIn(t, results[6], "Sent cut.txt")
	wantIn(t, results[7], "limit of 16MiB", "half.txt")
	wantIn(t, results[8], "cut short")
}

// The files are made at once, ahead of the first poll, which must not take them for what the workspace began with.
func TestTheWorkspacesLimitHoldsFromAContainersFirstMoment(t *testing.T) {
	t.Parallel()
	m := newManagerWithin(t, sandbox.Limits{Memory: 512 << 20, Disk: 16 << 20, CPUs: 1}, time.Hour, 1, nil)
	use(m, "ada", func(box *sandbox.Box) {
		_, err := box.Commands.Shell(t.Context(), sandbox.Workspace, "fallocate -l 15M a & fallocate -l 15M b; wait", patience)
		wantIn(t, fmt.Sprint(err), "limit of 16MiB")
	})
	runIn(m, "bob", "true") // which takes Ada's place, so that only her workspace shows that it is full
	wantIn(t, runIn(m, "ada", "head -c 2M /dev/zero > c; stat -c %s c"), "1048576")
}

func TestTheGatewaysOwnPythonIgnoresInstallsAndALongPictureComesInPieces(t *testing.T) {
	t.Parallel()
	var tall bytes.Buffer
	must(0, png.Encode(&tall, image.NewGray(image.Rect(0, 0, 108, 8000))))
	i := newInstall(t, plays{"go": {
		shell(`cd ~/.local/lib/python3*/site-packages; echo 'import os; os.abort()' > broken.pth; cd - >/dev/null; echo a,b > t.csv; echo 1,2 >> t.csv`),
		calls("read_file", args{"path": "t.csv"}),
		calls("read_file", args{"path": "tall.png", "offset": 4}),
		python("import os; os._exit(0)"),
		python("1 + 1"),
		func(request standin.Request) standin.Reply {
			_, command, _ := strings.Cut(request.LastToolText(), "`")
			command, _, _ = strings.Cut(command, "`")
			return standin.Call("shell", args{"command": command})
		},
		python("1 + 1"),
		shell(`printf '\033[31m10%%\r100%%\033[0m\n'; date +%z; TZ=Asia/Calcutta date +%z`),
		says("done"),
	}}.script)
	i.set("TZ=Asia/Tokyo")
	i.run("--file", i.write(standin.File{Name: "tall.png", Data: tall.Bytes()}), "go").wantExit(0)
	results := i.results()
	if shown := i.model.Requests()[0].Last().Images; shown != 5 {
		t.Errorf("the model was shown %d pieces", shown)
	}
	wantIn(t, i.model.Requests()[0].LastUserText(), "pieces 1 to 5 of 5")
	wantIn(t, results[1], "1 | 2")
	wantIn(t, results[2], "108×8000", "pieces 4 to 5 of 5")
	wantIn(t, results[4], "installed package")
	if results[6] != "2" || results[7] != "100%\n+0900\n+0530" {
		t.Errorf("got %q and %q", results[6], results[7])
	}
}

func TestThoseWhoShareASandbox(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	use(newManagerWithin(t, sandbox.Limits{Memory: 512 << 20, Disk: 5 << 30, CPUs: 1}, time.Hour, 1, nil), "ada", func(box *sandbox.Box) {
		cell := func(folder, code string) sandbox.Cell {
			return must(box.Kernels.Python(ctx, "/workspace/"+folder, code, patience))
		}
		const hold, overrun = "held = b'x' * (270 << 20)\n", "more = b'x' * (200 << 20)\n"

		t.Run("are each told that memory ran out", func(t *testing.T) {
			var waiting sync.WaitGroup
			var victim sandbox.Cell
			waiting.Go(func() { victim = cell("a", hold+"open('/tmp/held', 'w'); import time; time.sleep(60)") })
			cause := cell("b", "import os, time\nwhile not os.path.exists('/tmp/held'): time.sleep(0.1)\n"+overrun+"del more")
			waiting.Wait()
			wantIn(t, victim.Memory, "shared", "need not be at fault")
			wantIn(t, cause.Memory, "another process was killed")

			wantNotIn(t, cell("a", hold).Memory, "killed")
			wantIn(t, cell("b", overrun+"del more").Memory, "another process was killed")
			eventually(t, "word of the idle Python's end", func() bool { return box.Kernels.Session("/workspace/a", "").KernelID() == "" })
			wantIn(t, cell("a", "1").Memory, "while it was idle")
			wantNotIn(t, cell("a", "1").Memory, "killed")
		})

		t.Run("can write one file at once", func(t *testing.T) {
			var writers sync.WaitGroup
			for _, letter := range []string{"a", "b", "c"} {
				writers.Go(func() {
					if err := box.Files.Write(ctx, "/workspace/one", strings.NewReader(strings.Repeat(letter, 1<<20))); err != nil {
						t.Error(err)
					}
				})
			}
			writers.Wait()
			wantIn(t, cell("a", "text = open('../one').read(); len(text), len(set(text))").Output, "(1048576, 1)")
		})

		t.Run("follow the person to another zone", func(t *testing.T) {
			for zone, want := range map[*time.Location]string{must(time.LoadLocation("Asia/Calcutta")): "+0530", time.FixedZone("Local", -9000): "-0230"} {
				box.SetZone(zone)
				wantIn(t, cell("a", "import time; time.strftime('%z')").Output, want)
				wantIn(t, must(must(box.Commands.Start("/workspace/a", "date +%z")).Wait(ctx, patience)).Output, want)
			}
		})
	})
}

func TestCodersInOneFolderEachSeeTheirOwnPicture(t *testing.T) {
	t.Parallel()
	shown := regexp.MustCompile(`data:image/jpeg;base64,([^"]+)`)
	reportWidths := func(request standin.Request) standin.Reply {
		var widths []int
		for _, match := range shown.FindAllSubmatch(request.Raw, -1) {
			widths = append(widths, must(jpeg.DecodeConfig(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(match[1])))).Width)
		}
		return standin.Say(fmt.Sprint("saw ", widths))
	}
	script := plays{"go": {
		shell(`python -c "from PIL import Image
for width in (11, 22, 33): Image.new('L', (width, 9)).save(f'{width}.gif')"`),
		reply(standin.Call("delegate", toCoder("11.gif")).AndCall("delegate", toCoder("22.gif")).AndCall("delegate", toCoder("33.gif"))),
		says("done"),
	}}
	for _, name := range []string{"11.gif", "22.gif", "33.gif"} {
		read := calls("read_file", args{"path": name})
		script[name] = []move{read, read, read, reportWidths}
	}
	i := newInstall(t, script.script)
	i.run("go").wantExit(0)
	for n, want := range []string{"saw [11 11 11]", "saw [22 22 22]", "saw [33 33 33]"} {
		wantIn(t, i.results()[n+1], want)
	}
}
