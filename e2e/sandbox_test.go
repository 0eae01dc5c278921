package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"deckhand/e2e/internal/standin"
)

// perform has the model make the moves in one task, and returns their results.
func perform(t *testing.T, settings []string, moves ...move) []string {
	t.Helper()
	i := newInstall(t, plays{"go": append(moves, says("done"))}.script)
	i.set(settings...)
	i.run("go").wantExit(0)
	return i.results()
}

func TestTimeoutKillsEverythingThatACommandStarted(t *testing.T) {
	t.Parallel()
	results := perform(t, nil,
		calls("shell", args{"command": "echo so far; sleep 999 & sleep 999", "timeout": 1}),
		calls("shell", args{"command": "set -m; sleep 998 & sleep 998", "timeout": 1}),
		python("kept = 41"),
		calls("python", args{"code": "print('begun'); import os; os.system('sleep 997 &')\nwhile True: pass", "timeout": 1}),
		shell("pgrep -fc '^sleep 99'"),
		python("kept + 1"),
		calls("python", args{"code": "sum(range(10**14))", "timeout": 1}),
		python("'alive'"),
	)
	wantIn(t, results[0], "so far", "Timed out after 1s")
	wantIn(t, results[3], "begun", "Timed out after 1s")
	wantIn(t, results[4], "0\n")
	wantIn(t, results[5], "42")
	wantIn(t, results[6], "Timed out", "variables and imports are gone")
	wantIn(t, results[7], "alive")
}

func TestSandboxIsHardened(t *testing.T) {
	t.Parallel()
	results := perform(t, nil,
		shell("id -u; grep -E 'CapBnd|NoNewPrivs' /proc/self/status; ls /sys/class/net; touch /usr/x /etc/x"),
		shell("echo 'echo hijacked; exit' | tee ~/.bashrc ~/.profile >/dev/null; echo 'raise SystemExit' > json.py"),
		shell("echo fine"),
		python("import os; os._exit(0)"),
		python("import json; json.dumps(1)"),
	)
	wantIn(t, results[0], "1000\n", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "\nlo\n", "Read-only file system")
	wantNotIn(t, results[0], "eth")
	if results[2] != "fine" || !strings.HasPrefix(results[4], "'1'") {
		t.Errorf("files in the workspace changed what ran: %q, %q", results[2], results[4])
	}
}

func TestImageHasItsToolsAndFonts(t *testing.T) {
	t.Parallel()
	results := perform(t, nil,
		python(`import scipy.stats, sklearn.linear_model, statsmodels.api, seaborn, duckdb, pyarrow.parquet, xlrd, xlsxwriter
import docx, pptx, pdfplumber, pypdf, matplotlib.pyplot as plt
from reportlab.pdfgen.canvas import Canvas
frame = pd.DataFrame({'n': [1, 2]}); frame.to_excel('a.xlsx'); frame.to_parquet('a.parquet')
page = Canvas('a.pdf'); page.drawString(50, 50, 'in a pdf'); page.save()
plt.title('销售额 売上 매출'); plt.savefig('a.png'); plt.close()
print(pd.read_excel('a.xlsx').n.sum(), duckdb.sql("select sum(n) from 'a.parquet'").fetchone()[0], pdfplumber.open('a.pdf').pages[0].extract_text())`),
		shell(`set -e; node -p 6*7; npm -v; git --version; curl -V; rg -V; fc-list | grep -o -m1 NotoColorEmoji
chromium-headless-shell --no-sandbox --dump-dom 'data:text/html,<script>document.write("js"+"ran")</script>' 2>/dev/null`),
	)
	wantIn(t, results[0], "3 3 in a pdf")
	wantNotIn(t, results[0], "Glyph", "Warning")
	wantIn(t, results[1], "42", "NotoColorEmoji", "jsran")
	wantNotIn(t, results[1], "Exit status")
}

func TestKernelIsANotebook(t *testing.T) {
	t.Parallel()
	results := perform(t, nil,
		python("x = 6"),
		python("x * 7"),
		python("import ctypes, os, sys\nprint('one'); os.system('echo two'); ctypes.CDLL(None).puts(b'three'); print('four', file=sys.stderr)\n!echo five"),
		python("%matplotlib inline\nimport asyncio\nawait asyncio.sleep(0, 'awaited')"),
		python("def f(:"),
		python("import os\nif os.fork() == 0: print('child')\nelse: os.wait()"),
		python("import sys; sys.exit(3)"),
		python("x"),
		python("print('é' * 50000 + 'END')"),
		shell("cat .results/*.txt | wc -c"),
		shell("echo "+strings.Repeat("a", 200_000)+" | wc -c"),
		python("def total(frame):\n    return frame['Absent'].sum()\ntotal(pd.DataFrame())"),
	)
	for n, want := range map[int]string{0: "(no output)", 1: "42", 2: "one\ntwo\nthree\nfour\nfive", 3: "'awaited'", 7: "6", 10: "200001"} {
		if results[n] != want {
			t.Errorf("result %d is %q, want %q", n, results[n], want)
		}
	}
	wantIn(t, results[4], "SyntaxError")
	wantIn(t, results[11], "line 3: total(pd.DataFrame())", "line 2: return frame['Absent'].sum()", "KeyError: 'Absent'")
	wantNotIn(t, results[11], "dist-packages")
	wantIn(t, results[5], "child")
	wantIn(t, results[8], "ééEND", "the whole is in .results/")
	wantIn(t, results[9], "100004")
	if len(results[8]) > 12_000 {
		t.Errorf("a long result reached the model whole: %d bytes", len(results[8]))
	}
}

func TestBackgroundProcesses(t *testing.T) {
	t.Parallel()
	results := perform(t, nil,
		calls("shell", args{"command": "read name; echo hello $name; exit 3", "background": true}),
		calls("process", args{"id": 1, "action": "write", "input": "ada"}),
		calls("process", args{"id": "1", "action": "wait"}),
		calls("shell", args{"command": "sleep 999", "background": true}),
		calls("process", args{"id": 2, "action": "view"}),
		calls("process", args{"id": 2, "action": "kill"}),
		calls("process", args{"id": 9, "action": "view"}),
		shell("sleep 998 & echo returned"),
		shell("pgrep -fl -a '^sleep 99'"),
	)
	wantIn(t, results[0], "Process 1 is running")
	wantIn(t, results[1]+results[2], "hello ada", "Exit status 3")
	wantIn(t, results[4], "Process 2 is running")
	wantIn(t, results[6], "no background process 9")
	wantIn(t, results[7], "returned")
	wantIn(t, results[8], "sleep 998")
	wantNotIn(t, results[8], "sleep 999")
}

// abuse is a way in which a model's code wrecks its sandbox, and what the model must be told.
type abuse struct {
	name string
	move move
	want []string
}

var abuses = []abuse{
	// The shell stays, since on a busy machine the loop may be slow to take off, and would then end the sandbox between calls.
	{"fork loop", shell(":(){ :|:& };:; exec sleep 60"), []string{"processes"}},
	{"endless processes from Python", python("import os\nwhile True:\n    try: os.posix_spawn('/bin/sleep', ['sleep', '600'], {})\n    except OSError: pass"), []string{"processes"}},
	{"10 GB allocation", python("x = b'x' * 10 * 2**30"), []string{"memory", "MemoryError"}},
	{"endless output", shell("yes"), []string{"Stopped after printing"}},
	{"endless output in Python", python("while True: print('y' * 1000)"), []string{"Stopped after printing"}},
	{"one huge file", shell("fallocate -l 1G big; s=$?; rm big; exit $s"), []string{"File size limit"}},
	{"full disk", shell("for n in $(seq 200); do head -c 10M /dev/zero > junk$n; sleep 0.1; done"), []string{"limit of 64MiB"}},
	{"writing on to a full disk", shell("head -c 10M /dev/zero > junk0"), []string{"File size limit"}},
	{"full /tmp", reply(standin.Call("shell", args{"command": "rm junk*"}).AndCall("python", args{"code": `
try:
    for n in range(20): open(f'/tmp/{n}', 'wb').write(bytes(50 << 20))
finally:
    !rm /tmp/[0-9]*`})), []string{"No space left"}},
	{"kill -9 -1", shell("kill -9 -1; sleep 9"), []string{"shut down"}},
	{"os._exit", python("import os; os._exit(0)"), []string{"Python process has ended"}},
	{"input", python("input('name? ')"), []string{"ask tool"}},
	{"reading a pipe", reply(standin.Call("shell", args{"command": "mkfifo pipe"}).AndCall("read_file", args{"path": "pipe"})), []string{"special file"}},
}

func abuseMoves(abuses []abuse, between move) []move {
	moves := []move{shell("echo kept > note")}
	for _, abuse := range abuses {
		moves = append(moves, abuse.move, func(request standin.Request) standin.Reply {
			between(request)
			return standin.Call("python", args{"code": "print('works', open('note').read())"})
		})
	}
	return append(moves, says("survived"))
}

func wantAbusesExplained(t *testing.T, abuses []abuse, results []string) {
	t.Helper()
	results = slices.DeleteFunc(results, func(result string) bool {
		return result == "(no output)" || strings.HasSuffix(result, "It has room again.")
	})
	if len(results) != 2*len(abuses) {
		t.Fatalf("got %d results, want %d: %.200q", len(results), 2*len(abuses), results)
	}
	for n, abuse := range abuses {
		if !slices.ContainsFunc(abuse.want, func(want string) bool { return strings.Contains(results[2*n], want) }) {
			t.Errorf("%s: want one of %q in %.500q", abuse.name, abuse.want, results[2*n][max(0, len(results[2*n])-500):])
		}
		if !strings.Contains(results[2*n+1], "works kept") {
			t.Errorf("after %s, the next call gave %.500q", abuse.name, results[2*n+1])
		}
	}
}

func TestContainerRemovedFromOutsideComesBackWithItsFiles(t *testing.T) {
	t.Parallel()
	installed := make(chan *install, 1)
	i := newInstall(t, plays{"go": {
		python("x = 1; open('note', 'w').write('kept')"),
		func(standin.Request) standin.Reply {
			i := <-installed
			if err := i.engine.api.ContainerRemove(context.Background(), i.containers()[0].ID, container.RemoveOptions{Force: true}); err != nil {
				t.Error(err)
			}
			return standin.Call("python", args{"code": "print(open('note').read(), 'x' in globals())"})
		},
		reports,
	}}.script)
	installed <- i
	wantIn(t, i.run("go").wantExit(0).stdout.String(), "kept False", "variables", "gone")
}
