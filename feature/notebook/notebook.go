// Package notebook turns a conversation's log into a Jupyter notebook that
// reruns outside Deckhand. It needs neither a model nor a sandbox.
//
// [New] has builder.go make the cells, and bundle.go pack what they need: the inputs,
// the reader, and the Python in replay/, which stands in for the sandbox.
package notebook

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/agent/jobs"
	"deckhand/feature/notebook/replay"
	"deckhand/image"
	"deckhand/internal/markdown"
	"deckhand/internal/say"
	"deckhand/store"
)

// Log is what happened in a conversation.
type Log struct {
	Events []store.Event
	// Path says where one of its files is on this host.
	Path func(store.File) string
	// Jobs reads its sub-agents' logs.
	Jobs *jobs.Reader
	// Views has each tool say what its calls become.
	Views *agent.Views
	// Language is that of the prose which the notebook adds.
	Language say.Language
}

// Export is a notebook and what travels with it.
type Export struct {
	// Files holds the notebook, its requirements and, if some inputs are too large to go inside it, a zip of those.
	Files []File
	// Archive names that zip, if there is one.
	Archive string
	// LeftOut names the inputs that are in neither.
	LeftOut []string
}

// File is one file of an export, made as it is written.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// hasWork reports whether a log holds anything to rerun: an upload or a step.
func hasWork(events []store.Event) bool {
	return slices.ContainsFunc(events, func(event store.Event) bool {
		return event.Message != nil && len(event.Message.Uploads) > 0 || event.Reply != nil && len(event.Reply.Calls) > 0
	})
}

// New plans the export of a conversation to a chat that takes files of up to maxFile bytes.
func New(ctx context.Context, conversation *store.Conversation, log Log, maxFile int64) (*Export, error) {
	body := builder{Log: log, drawn: map[string]int{}, told: map[string]bool{}}
	if err := body.addLog(); err != nil {
		return nil, err
	}
	inputs, err := sortInputs(ctx, body.uploads, maxFile)
	if err != nil {
		return nil, err
	}

	export := &Export{Archive: inputs.archiveName()}
	for _, input := range inputs.leftOut {
		export.LeftOut = append(export.LeftOut, input.Name)
	}
	var bundle bytes.Buffer
	if err := writeBundle(ctx, &bundle, inputs.embedded); err != nil {
		return nil, err
	}
	cells := slices.Concat([]cell{
		introduction(conversation, export, log.Language),
		{isCode: true, isFolded: true, source: commentSetUp.In(log.Language) + "\n" + fmt.Sprintf(bundleCode, base64.StdEncoding.EncodeToString(bundle.Bytes()))},
		startCell(conversation, export, log.Language),
	}, body.cells)
	export.Files = []File{
		{conversation.Folder + ".ipynb", func(w io.Writer) error { return writeNotebook(w, cells) }},
		{requirementsName, func(w io.Writer) error {
			_, err := io.WriteString(w, requirements())
			return err
		}},
	}
	if export.Archive != "" {
		export.Files = append(export.Files, File{export.Archive, func(w io.Writer) error { return writeArchive(ctx, w, inputs.archived) }})
	}
	return export, nil
}

func introduction(conversation *store.Conversation, export *Export, language say.Language) cell {
	commands := fmt.Sprintf("pip install -r %s\njupyter nbconvert --to html --execute %s.ipynb", requirementsName, conversation.Folder)
	text := notebookIntroduction.In(language, conversation.Started.Format(time.DateOnly), image.Python, markdown.Fenced("sh", commands))
	if export.Archive != "" {
		text += "\n" + notebookInputsIn.In(language, plain(export.Archive))
	}
	if len(export.LeftOut) > 0 {
		text += "\n" + notebookNotIncluded.In(language, plainList(export.LeftOut))
	}
	return cell{source: text}
}

// bundleCode takes a zip in base64. The variable keeps a second run in one kernel from starting inside the first one's folder.
const bundleCode = `import base64, io, itertools, os, pathlib, sys, zipfile

home = pathlib.Path(os.environ.setdefault("DECKHAND_NOTEBOOK_FOLDER", os.getcwd()))
names = itertools.chain(["rerun"], (f"rerun-{n}" for n in itertools.count(2)))
root = next(home / name for name in names if not (home / name).exists())
bundle = zipfile.ZipFile(io.BytesIO(base64.b64decode("%s")))
bundle.extractall(root)
if not (home / "requirements.txt").exists():
    bundle.extract("requirements.txt", home)
sys.path.insert(0, str(root / "python"))`

func startCell(conversation *store.Conversation, export *Export, language say.Language) cell {
	arguments := []string{"home", "root", "folder=" + replay.Literal(conversation.Folder)}
	if export.Archive != "" {
		arguments = append(arguments, "archive="+replay.Literal(export.Archive))
	}
	return cell{isCode: true, source: "import deckhand.replay\n\n" + commentStart.In(language) + "\n" + replay.Call("start", arguments...)}
}
