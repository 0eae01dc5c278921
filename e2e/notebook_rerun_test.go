//go:build notebook

package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"deckhand/e2e/internal/standin"
)

// awkwardText holds what a Python string, a shell or IPython might each change.
const awkwardText = ">>> 1\r\n%%bash\n\"\"\" ''' $HOME {x} \x00 é 📈 \u2028\nends in \\"

// TestRerunOutsideDeckhand has a conversation on a real sandbox, and checks that
// its notebook, run by nbconvert on this machine, makes the same files.
func TestRerunOutsideDeckhand(t *testing.T) {
	t.Parallel()
	var folder string
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/csv")
		_, _ = w.Write([]byte("name,rate\na,2\nb,3\n"))
	}))
	defer site.Close()
	i := newInstall(t, plays{
		sampleTask: {
			calls("read_file", args{"path": "sales.csv"}),
			calls("python", args{"title": "Loading the sales", "code": "df = load_table('sales.csv')\ndf['Revenue'].sum()\ndf = None"}),
			python("import os\nprint(os.getcwd())"),
			func(request standin.Request) standin.Reply {
				folder = strings.TrimSpace(request.LastToolText())
				return standin.Call("python", args{"title": "Charting revenue by region", "code": `import matplotlib.pyplot as plt
df.groupby('region')['revenue'].sum().plot.bar(title='Revenue by region')
plt.show()
plt.savefig('outputs/chart.png')
os.chdir('/tmp')
total = f"{df['revenue'].sum():.2f}"
open(f'` + folder + `/outputs/total.txt', 'w').write(total)
print(total)`})
			},
			says("Revenue is **$" + sampleTotal + "**, from $1 up. <script>alert(1)</script>\n\n| a | b |\n|---|---|\n| `x<y` | [chart](outputs/chart.png) |"),
		},
		"more": {
			calls("write_file", args{"path": "outputs/awkward.txt", "content": awkwardText}),
			calls("write_file", args{"path": "~/lib/sum.py", "content": "from deckhand.reader import load_table\r\nrows = 0\r\nprint(rows)\r\n"}),
			calls("edit_file", args{"path": "/workspace/lib/sum.py", "old": "rows = 0\n", "new": "rows = len(load_table('sales.csv'))\n"}),
			shell("cat; python ~/lib/sum.py > outputs/rows.txt; ls /opt/deckhand/skills > outputs/skills.txt; echo mine > late.csv; sleep 999 &"),
			shell("echo half > outputs/half.txt; exit 3"),
			python("seen = []\nfor n in (2, 1, 0, 5):\n    seen.append(10 // n)\nseen = None"),
			calls("python", args{"code": "seen.append('slow')\nwhile True: pass", "timeout": 1}),
			python("this is not Python ("),
			calls("shell", args{"command": "read line; echo $line > outputs/typed.txt", "background": true}),
			calls("process", args{"id": 1, "action": "write", "input": "hello"}),
			calls("process", args{"id": 1, "action": "wait"}),
			calls("shell", args{"command": "sleep 999", "background": true}),
			func(standin.Request) standin.Reply {
				return standin.Call("python", args{"code": "import asyncio\nos.chdir('" + folder + "')\nseen.append(asyncio.run(asyncio.sleep(0, 'async')))\n!echo \"{seen}\" > outputs/seen.txt"})
			},
			calls("send_file", args{"path": "outputs/seen.txt"}),
			says("Done."),
		},
		"later": {
			python("os.chdir('/tmp'); os._exit(1)"),
			python("open('outputs/after.txt', 'w').write(str(['df' in globals(), len(load_table('late.csv')), open('late.csv.~1~').read()]))"),
			python("mine = 1\nimport os; os.chdir('/tmp'); exit()\nmine = 3"),
			calls("fetch", args{"url": site.URL + "/rates.csv"}),
			calls("delegate", toCoder("Sum the rates")),
			python("open('outputs/mine.txt', 'w').write(str([mine, 'theirs' in globals()]))"),
			says("Done too."),
		},
		"Sum the rates": {
			python("import glob\ntheirs = ['mine' in globals(), int(load_table(glob.glob('**/*rates*.csv', recursive=True)[0])['rate'].sum())]\nmine = 2"),
			queries("SELECT 1.25 AS rate UNION ALL SELECT 2.5"),
			python("open('outputs/theirs.txt', 'w').write(str([*theirs, float(load_table('shop-1.parquet')['rate'].sum())]))"),
			says("Summed."),
		},
	}.script)
	i.set("DECKHAND_EGRESS_ALLOW=" + site.Listener.Addr().String())
	i.setDatabases(args{"shop": args{"url": postgresShop(t).url}})
	late := standin.File{Name: "late.csv", Data: append([]byte("a,b\n"), bytes.Repeat([]byte("10,20\n"), 400_000)...)}
	chat := i.command("chat", "--user", "ada", "--out", "out")
	chat.command.Stdin = strings.NewReader(strings.Join([]string{
		"/attach " + i.write(sampleCSV()), sampleTask, "more", "/attach " + i.write(late), "later", "notebook",
	}, "\n"))
	chat.start().wait().wantExit(0)
	site.Close() // the rerun must not need it
	sent := i.saved("out")
	if sent["chart.png"] == nil {
		t.Fatalf("the conversation itself drew no chart: %q", i.results())
	}

	// Only the export goes to the empty folder, whose name no step has quoted.
	home, name := filepath.Join(t.TempDir(), "Ada's files"), filepath.Base(folder)+".ipynb"
	if err := os.Mkdir(home, 0o700); err != nil {
		t.Fatal(err)
	}
	for file, content := range sent {
		if file == name || strings.HasPrefix(file, "inputs-") {
			if err := os.WriteFile(filepath.Join(home, file), content, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	interpreter := environmentFor(t, sent["requirements.txt"])
	runOnHost(t, home, interpreter, "-W", "error", "-c", "import json, nbformat, sys; nbformat.validate(json.load(open(sys.argv[1])))", name)
	runOnHost(t, home, interpreter, "-m", "nbconvert", "--to", "notebook", "--execute", "--output", "executed.ipynb", name)

	outputs := filepath.Join(home, "rerun/workspace", filepath.Base(folder), "outputs")
	wantChart(t, must(os.ReadFile(filepath.Join(outputs, "chart.png"))))
	for file, want := range map[string]string{
		"total.txt": sampleTotal, "awkward.txt": awkwardText, "rows.txt": "48\n", "half.txt": "half\n", "typed.txt": "hello\n",
		"seen.txt": "[5, 10, 'slow', 'async']\n", "after.txt": `[False, 400000, 'mine\n']`, "skills.txt": string(sent["skills.txt"]),
		"mine.txt": "[1, False]", "theirs.txt": "[False, 5, 3.75]",
	} {
		again, _ := os.ReadFile(filepath.Join(outputs, file))
		if diff := cmp.Diff([]string{want, want}, []string{string(sent[file]), string(again)}); diff != "" || want == "" {
			t.Errorf("%s, in the conversation and in the rerun:\n%s", file, diff)
		}
	}
	if !bytes.Equal(must(os.ReadFile(filepath.Join(home, "requirements.txt"))), sent["requirements.txt"]) {
		t.Error("the notebook wrote other requirements than came with it")
	}
	var executed struct {
		Cells []struct{ Outputs json.RawMessage }
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(home, "executed.ipynb"))), &executed); err != nil {
		t.Fatal(err)
	}
	shown := string(must(json.Marshal(executed)))
	wantIn(t, shown, sampleTotal)
	wantIn(t, string(sent[name]), "SELECT 1.25 AS rate")
	wantOnce(t, shown, `"image/png"`)
	wantNotIn(t, shown, `"stderr"`)

	runOnHost(t, home, interpreter, "-m", "nbconvert", "--to", "html", "--output", "page.html", name)
	page := string(must(os.ReadFile(filepath.Join(home, "page.html"))))
	wantIn(t, page, "&lt;script&gt;alert(1)", "<table>")
	wantNotIn(t, page, "<script>alert(1)")
}

// environmentFor returns the Python of a virtual environment that holds only the
// requirements. It is kept for as long as they, and the machine's Python, stay the same.
func environmentFor(t *testing.T, requirements []byte) string {
	dir := filepath.Join(must(os.UserCacheDir()), "deckhand", "notebook")
	interpreter, stamp := filepath.Join(dir, "bin/python"), filepath.Join(dir, "installed")
	want := append(must(exec.Command("python3", "-VV").Output()), requirements...)
	if installed, _ := os.ReadFile(stamp); bytes.Equal(installed, want) {
		return interpreter
	}
	list := filepath.Join(t.TempDir(), "requirements.txt")
	if err := os.WriteFile(list, requirements, 0o600); err != nil {
		t.Fatal(err)
	}
	runOnHost(t, ".", "python3", "-m", "venv", "--clear", dir)
	runOnHost(t, ".", interpreter, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary", ":all:", "-r", list)
	if err := os.WriteFile(stamp, want, 0o600); err != nil {
		t.Fatal(err)
	}
	return interpreter
}

func runOnHost(t *testing.T, dir, program string, arguments ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", program, arguments, err, output[max(0, len(output)-6000):])
	}
}
