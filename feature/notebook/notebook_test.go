package notebook

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"deckhand/agent"
	"deckhand/feature"
	"deckhand/feature/code"
	"deckhand/internal/say"
	"deckhand/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a log under construction.
type fixture struct {
	*testing.T
	dir      string
	events   []store.Event
	language say.Language
}

func newFixture(t *testing.T) *fixture { return &fixture{T: t, dir: t.TempDir()} }

func (f *fixture) add(events ...store.Event) { f.events = append(f.events, events...) }

func (f *fixture) file(name string, content []byte) store.File {
	file := store.File{Name: name, Blob: rand.Text(), Size: int64(len(content))}
	if err := os.WriteFile(filepath.Join(f.dir, file.Blob), content, 0o600); err != nil {
		f.Fatal(err)
	}
	return file
}

func (f *fixture) says(text string, uploads ...store.File) {
	f.add(store.Event{Message: &store.Message{Text: text, Uploads: uploads}})
}

func ran(payload string) *store.Payload { return &store.Payload{Kind: "code", Data: []byte(payload)} }

type args map[string]any

// step gives every call one id, as some providers do.
func (f *fixture) step(tool string, arguments args, status store.Status, text string) *store.Result {
	result := &store.Result{CallID: "1", Status: status, Text: text, Box: "box", Kernel: "kernel"}
	call := store.Call{ID: "1", Name: tool, Arguments: string(must(json.Marshal(arguments)))}
	f.add(store.Event{Reply: &store.Reply{Calls: []store.Call{call}}}, store.Event{Result: result})
	return result
}

type parsedCell struct {
	ID      string
	Type    string `json:"cell_type"`
	Source  text
	Outputs []struct {
		Text text
		Data map[string]string
	}
}

// text is nbformat's string or list of lines.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = text(strings.Join(lines, ""))
	return nil
}

func written(file File) []byte {
	var content bytes.Buffer
	if err := file.Write(&content); err != nil {
		panic(err)
	}
	return content.Bytes()
}

func (f *fixture) export(maxFile int64) (*Export, []parsedCell) {
	log := Log{Events: f.events, Language: f.language, Path: func(file store.File) string { return filepath.Join(f.dir, file.Blob) }}
	var a agent.Agent
	feature.Assemble(&a, []feature.Feature{must(new(code.Plugin).Start(feature.Host{}))}, func(string) agent.Model { return nil }, "")
	log.Views = a.Views()
	export := must(New(f.Context(), &store.Conversation{Folder: "sales"}, log, maxFile))
	var parsed struct{ Cells []parsedCell }
	if err := json.Unmarshal(written(export.Files[0]), &parsed); err != nil {
		f.Fatal(err)
	}
	return export, parsed.Cells
}

// sources returns those of one type of cell, after the three that open every notebook.
func (f *fixture) sources(cellType string) (sources []string) {
	_, cells := f.export(1 << 30)
	comments := regexp.MustCompile(`(?m)^# .*\n|  # .*`)
	for _, c := range cells[3:] {
		if c.Type == cellType {
			sources = append(sources, strings.ReplaceAll(comments.ReplaceAllString(string(c.Source), ""), "deckhand.replay.", ""))
		}
	}
	return sources
}

func (f *fixture) wantCode(want ...string) {
	f.Helper()
	if diff := cmp.Diff(want, f.sources("code")); diff != "" {
		f.Error(diff)
	}
}

func (f *fixture) wantText(parts ...string) {
	f.Helper()
	all := strings.Join(f.sources("markdown"), "\n")
	for _, part := range parts {
		if !strings.Contains(all, part) {
			f.Errorf("%q is not in:\n%s", part, all)
		}
	}
}

func unzip(data []byte) map[string][]byte {
	files := map[string][]byte{}
	for _, entry := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		files[entry.Name] = must(io.ReadAll(must(entry.Open())))
	}
	return files
}

func bundleOf(cells []parsedCell) map[string][]byte {
	_, payload, _ := strings.Cut(string(cells[1].Source), `b64decode("`)
	payload, _, _ = strings.Cut(payload, `"`)
	return unzip(must(base64.StdEncoding.DecodeString(payload)))
}

func TestStepsRerunInTheOrderInWhichTheyTookEffect(t *testing.T) {
	f := newFixture(t)
	f.says("Total it", f.file("a.csv", nil))
	f.step("read_file", args{"path": "a.csv"}, store.StatusOK, "x")
	f.step("write_file", args{"path": "b.csv", "content": "1\n2\n"}, store.StatusOK, "")
	f.add(store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "q", Name: "ask"}, {ID: "p", Name: "python", Arguments: `{"code":"x = 1"}`}}}},
		store.Event{Result: &store.Result{CallID: "q", Status: store.StatusPending, Question: &store.Question{Text: "Which year?"}}},
		store.Event{Result: &store.Result{CallID: "p", Status: store.StatusOK}},
		store.Event{Message: &store.Message{Text: "This one", Answers: "q", Uploads: []store.File{f.file("b.csv", nil)}}})
	f.step("edit_file", args{"path": "b.csv", "old": "1", "new": "2"}, store.StatusOK, "")
	f.add(store.Event{End: &store.End{Outcome: store.Answered, Text: "It is **3**."}})
	f.add(store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "1", Name: "python", Arguments: `{"code":"running"}`}}}})

	f.wantCode(`upload("a.csv")`, `write_file("b.csv", r"""1`+"\n2\n"+`""")`, "x = 1", `upload("b.csv")`, `edit_file("b.csv", old="1", new="2")`)
	f.wantText("Total it", "Read a.csv", "Which year?", "This one", "It is **3**.", "still running")
}

func TestAnApprovedCallHasItsCellThoughItUsedNoSandbox(t *testing.T) {
	f := newFixture(t)
	for _, answer := range []struct {
		code string
		then []store.Status
	}{{"approved()", []store.Status{store.StatusRunning, store.StatusOK}}, {"declined()", []store.Status{store.StatusCancelled}}} {
		asked := f.step("python", args{"code": answer.code}, store.StatusPending, "")
		asked.Box, asked.Question = "", &store.Question{Text: "May I?", Approval: &store.Approval{}}
		f.add(store.Event{Message: &store.Message{Answers: asked.CallID}})
		for _, status := range answer.then {
			f.add(store.Event{Result: &store.Result{CallID: asked.CallID, Status: status}})
		}
	}
	f.wantCode("approved()")
}

func TestACallThatRanBeforeItAskedStandsOnceAsItEndedWhateverTheAnswer(t *testing.T) {
	const raised = "Traceback:\n  cell, line 2: post()\nHTTPError: 403\nThese writes were held back"
	for _, c := range []struct {
		ran, last    store.Status
		output, code string
	}{
		{store.StatusOK, store.StatusOK, "", "plot()\npost()"},
		{store.StatusOK, store.StatusCancelled, "", "plot()\npost()"},
		{store.StatusFailed, store.StatusFailed, raised, "plot()"},
	} {
		f := newFixture(t)
		asked := f.step("python", args{"code": "plot()\npost()"}, store.StatusPending, c.output)
		asked.Ran, asked.Question = c.ran, &store.Question{Text: "Send it?", Approval: &store.Approval{}}
		asked.Figures = []store.Figure{{ID: "1", Saved: []string{"/outputs/a.png"}}}
		chart := f.file("a.png", []byte("picture"))
		chart.Source = "/outputs/a.png"
		f.add(store.Event{Result: &store.Result{CallID: "1", Status: c.last, Text: c.output}},
			store.Event{End: &store.End{Outcome: store.Answered, Files: []store.File{chart}}})

		f.wantCode(c.code)
		f.wantText("Send it?")
		_, cells := f.export(1 << 30)
		if !slices.ContainsFunc(cells, func(cell parsedCell) bool {
			return strings.Contains(string(cell.Source), "plot()") && len(cell.Outputs) > 0 && cell.Outputs[len(cell.Outputs)-1].Data["image/png"] != ""
		}) {
			t.Errorf("%+v: the chart is not under its cell", c)
		}
	}
}

func TestACellThatUsesAConnectionSaysThatItWillNotRerun(t *testing.T) {
	f := newFixture(t)
	f.step("shell", args{"command": "curl http://billing.deckhand.internal/invoices"}, store.StatusOK, "[]")
	f.wantText("will not rerun as it is")
}

func TestUnfinishedStepsAreTextAndOnlyWhatTookEffectReruns(t *testing.T) {
	f := newFixture(t)
	f.step("python", args{"code": "x = 1\nx.y"}, store.StatusFailed, "Traceback:\n  cell, line 2: x.y\nAttributeError: y")
	f.step("python", args{"code": "unknown()"}, store.StatusInterrupted, "Interrupted, outcome unknown")
	f.step("shell", args{"command": "touch a; exit 3"}, store.StatusFailed, "Exit status 1.\nExit status 3.").Payload = ran(`{"exit":3}`)
	f.step("shell", args{"command": "sleep 999"}, store.StatusFailed, "Timed out after 5m0s")
	f.step("shell", args{"command": "rm a"}, store.StatusCancelled, "Cancelled").Box = ""
	f.step("edit_file", args{"path": "a", "old": "b", "new": "c"}, store.StatusFailed, "Error: old is not in the file")
	f.add(store.Event{End: &store.End{Outcome: store.Stopped}})

	f.wantCode("x = 1", `shell("touch a; exit 3", status=3)`, "stop_programs()")
	f.wantText("x.y", "AttributeError", "unknown()", "(interrupted)", "sleep 999", "rm a", "old is not in the file", "unfinished: it was stopped")
}

func TestBackgroundProgramsAreAwaitedOnlyIfTheyEnded(t *testing.T) {
	f := newFixture(t)
	f.step("shell", args{"command": "cat", "background": "true"}, store.StatusOK, "Process 4 is running.").Payload = ran(`{"process":4,"state":"running"}`)
	f.step("process", args{"id": 4, "action": "write", "input": "hi"}, store.StatusOK, "hi\nProcess 4 is running.").Payload = ran(`{"process":4,"state":"running"}`)
	f.step("process", args{"id": 4, "action": "kill"}, store.StatusOK, "Process 4 was killed.").Payload = ran(`{"process":4,"state":"killed"}`)
	f.step("shell", args{"command": "false", "background": true}, store.StatusFailed, "Exit status 1.\nProcess 5 has ended.").Payload = ran(`{"exit":1,"process":5,"state":"ended"}`)
	f.wantCode(`background(4, "cat")`+"\nwait(4, seconds=2)", `type_into(4, "hi")`+"\nwait(4, seconds=2)", "kill(4)",
		`background(5, "false")`+"\nwait(5)", "stop_programs()")
}

func TestRestartsLoseWhatTheyLostInTheConversation(t *testing.T) {
	f := newFixture(t)
	f.step("python", args{"code": "a"}, store.StatusOK, "")
	f.step("python", args{"code": "os._exit(1)"}, store.StatusFailed, "Exit status 1.").Kernel = ""
	f.step("python", args{"code": "b"}, store.StatusOK, "").Kernel = "second"
	result := f.step("python", args{"code": "c"}, store.StatusOK, "")
	result.Box, result.Kernel = "another", "third"
	f.wantCode("a", "restart_python()", "b", "stop_programs()\nrestart_python()", "c")
}

func TestADeliveredChartIsShownUnderTheCellThatDrewIt(t *testing.T) {
	f := newFixture(t)
	f.step("python", args{"code": "draw()"}, store.StatusOK, "12").Figures = []store.Figure{{Saved: []string{"/workspace/c.png"}}}
	f.step("python", args{"code": "other()"}, store.StatusOK, "")
	chart := f.file("c.png", []byte("picture"))
	chart.Source = "/workspace/c.png"
	screenshot := f.file("screenshot.jpg", []byte("no cell drew it, and it has no source"))
	f.add(store.Event{End: &store.End{Outcome: store.Answered, Files: []store.File{chart, screenshot}}})

	_, cells := f.export(1 << 30)
	if got := cells[3].Outputs; len(got) != 2 || got[0].Text != "12\n" || got[1].Data["image/png"] != "cGljdHVyZQ==" || len(cells[4].Outputs) > 0 {
		t.Errorf("the outputs are %v and %v", got, cells[4].Outputs)
	}
}

func TestALongAnswerIsGivenWhole(t *testing.T) {
	f := newFixture(t)
	f.add(store.Event{Reply: &store.Reply{Text: "All of the answer"}}, store.Event{Reply: &store.Reply{Text: "Summary"}},
		store.Event{End: &store.End{Outcome: store.Answered, Text: "Summary", Summarised: true}})
	f.wantText("All of the answer")
}

func TestInputsGoInsideOrBesideOrAreNamedAsLeftOut(t *testing.T) {
	noise := make([]byte, 5<<20)
	_, _ = rand.Read(noise)
	repetitive := bytes.Repeat([]byte("1,2\n"), 2<<20)
	f := newFixture(t)
	f.says("", f.file("noise.bin", noise), f.file("📈 a.csv", []byte("a")), f.file("long.csv", repetitive), store.File{Name: "gone.csv", Blob: "gone"})

	export, cells := f.export(4 << 20)
	bundle := bundleOf(cells)
	for _, name := range []string{"inputs/📈 a.csv", "requirements.txt", "python/deckhand/prelude.py", "python/deckhand/files/model.py", "python/deckhand/replay/__init__.py"} {
		if len(bundle[name]) == 0 {
			t.Errorf("the set-up cell lacks %s", name)
		}
	}
	archive := export.Files[len(export.Files)-1]
	if files := unzip(written(archive)); len(files) != 1 || !bytes.Equal(files["inputs/long.csv"], repetitive) || !strings.Contains(string(cells[2].Source), archive.Name) {
		t.Errorf("%s has %d files, want long.csv, which fits once compressed", archive.Name, len(files))
	}
	if !slices.Equal(export.LeftOut, []string{"gone.csv", "noise.bin"}) || !strings.Contains(string(cells[0].Source), "gone.csv, noise.bin") {
		t.Errorf("left out %q, and the notebook says:\n%s", export.LeftOut, cells[0].Source)
	}
	if roomier, _ := f.export(1 << 30); len(roomier.LeftOut) != 1 || roomier.Archive == export.Archive {
		t.Errorf("with room for all, %q are left out of %s", roomier.LeftOut, roomier.Archive)
	}
}

func TestAChineseNotebookHasNoSentenceOfOursInEnglish(t *testing.T) {
	f := newFixture(t)
	f.language = say.Chinese
	f.says("算一下")
	f.step("python", args{"code": "x = 1\nx.y"}, store.StatusFailed, "Traceback:\n  cell, line 2: x.y\nAttributeError: y")
	f.step("python", args{"code": "x"}, store.StatusOK, "").Kernel = "another"
	f.step("shell", args{"command": "true"}, store.StatusOK, "").Box = "another"
	f.step("process", args{"action": "view"}, store.StatusOK, "")
	f.add(store.Event{End: &store.End{Outcome: store.ModelBadKey}})

	_, cells := f.export(1 << 30)
	english := regexp.MustCompile(`(?m)(?:# |（)[A-Za-z]+ [a-z]+ [a-z]+.*|# Set-up.*`)
	for _, c := range cells {
		if found := english.FindString(string(c.Source)); found != "" {
			t.Errorf("left in English: %s", found)
		}
	}
	f.wantText("拒绝了 API 密钥")
}
