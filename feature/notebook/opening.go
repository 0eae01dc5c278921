package notebook

import (
	"context"
	"fmt"
	"io"
	"time"

	"deckhand/feature/notebook/replay"
	"deckhand/image"
	"deckhand/internal/say"
	"deckhand/store"
)

func introduction(conversation *store.Conversation, export *Export, language say.Language) cell {
	commands := fmt.Sprintf("pip install -r %s\njupyter nbconvert --to html --execute %s.ipynb", requirementsName, conversation.Folder)
	text := notebookIntroduction.In(language, conversation.Started.Format(time.DateOnly), image.Python, fenced("sh", commands))
	if export.Archive != "" {
		text += "\n" + notebookInputsIn.In(language, plain(export.Archive))
	}
	if len(export.LeftOut) > 0 {
		text += "\n" + notebookNotIncluded.In(language, plainList(export.LeftOut))
	}
	return cell{source: text}
}

// The variable keeps a second run in one kernel from starting inside the first one's folder.
const bundleCode = `import base64, io, itertools, os, pathlib, sys, zipfile

home = pathlib.Path(os.environ.setdefault("DECKHAND_NOTEBOOK_FOLDER", os.getcwd()))
names = itertools.chain(["rerun"], (f"rerun-{n}" for n in itertools.count(2)))
root = next(home / name for name in names if not (home / name).exists())
bundle = zipfile.ZipFile(io.BytesIO(base64.b64decode("` + payloadMark + `")))
bundle.extractall(root)
if not (home / "requirements.txt").exists():
    bundle.extract("requirements.txt", home)
sys.path.insert(0, str(root / "python"))`

func bundleCell(ctx context.Context, embedded []input, language say.Language) cell {
	source := commentSetUp.In(language) + "\n" + bundleCode
	return cell{isCode: true, source: source, payload: func(w io.Writer) error { return writeBundle(ctx, w, embedded) }}
}

func startCell(conversation *store.Conversation, export *Export, language say.Language) cell {
	arguments := []string{"home", "root", "folder=" + replay.Literal(conversation.Folder)}
	if export.Archive != "" {
		arguments = append(arguments, "archive="+replay.Literal(export.Archive))
	}
	return cell{isCode: true, source: "import deckhand.replay\n\n" + commentStart.In(language) + "\n" + replay.Call("start", arguments...)}
}
