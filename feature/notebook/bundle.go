package notebook

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"deckhand/image"
	"deckhand/store"
)

const (
	requirementsName = "requirements.txt"
	// maxEmbedded bounds the inputs inside a notebook, which an editor has to hold as text.
	maxEmbedded = 2 << 20
)

// replayModules become deckhand.replay, which stands in for the sandbox when a notebook is rerun.
//
//go:embed replay/*.py
var replayModules embed.FS

// input is an upload, with its path on this host.
type input struct {
	store.File
	path string
}

// inputs says how each upload travels.
type inputs struct{ embedded, archived, leftOut []input }

// sortInputs takes the smallest first, so that as few as can be are left out.
func sortInputs(ctx context.Context, uploads []input, maxFile int64) (sorted inputs, err error) {
	uploads = slices.SortedStableFunc(slices.Values(uploads), func(a, b input) int { return cmp.Compare(a.Size, b.Size) })
	var large []input
	var embedded, worstCase int64
	for _, upload := range uploads {
		switch _, err := os.Stat(upload.path); {
		case err != nil:
			sorted.leftOut = append(sorted.leftOut, upload)
		case embedded+upload.Size <= maxEmbedded:
			sorted.embedded, embedded = append(sorted.embedded, upload), embedded+upload.Size
		default:
			large, worstCase = append(large, upload), worstCase+upload.Size+upload.Size/100+1024
		}
	}
	if worstCase <= maxFile {
		sorted.archived = large
		return sorted, nil
	}
	// Only compressing a file tells whether it fits.
	room := maxFile
	for _, upload := range large {
		left := allowance(room)
		switch err := writeArchive(ctx, &left, []input{upload}); {
		case errors.Is(err, store.ErrTooLarge):
			sorted.leftOut = append(sorted.leftOut, upload)
		case err != nil:
			return sorted, err
		default:
			sorted.archived, room = append(sorted.archived, upload), int64(left)
		}
	}
	return sorted, nil
}

// allowance is a writer that takes so many bytes and keeps none.
type allowance int64

func (a *allowance) Write(data []byte) (int, error) {
	if *a -= allowance(len(data)); *a < 0 {
		return 0, store.ErrTooLarge
	}
	return len(data), nil
}

// archiveName depends on the content, so that a notebook never takes another export's zip for its own.
func (s inputs) archiveName() string {
	if len(s.archived) == 0 {
		return ""
	}
	sum := sha256.New()
	for _, upload := range s.archived {
		_, _ = fmt.Fprintln(sum, upload.Name, upload.Blob)
	}
	return fmt.Sprintf("inputs-%x.zip", sum.Sum(nil)[:4])
}

func writeArchive(ctx context.Context, w io.Writer, uploads []input) error {
	archive := zip.NewWriter(w)
	for _, upload := range uploads {
		if err := addInput(ctx, archive, upload); err != nil {
			return err
		}
	}
	return archive.Close()
}

// writeBundle writes the zip that the set-up cell holds.
func writeBundle(ctx context.Context, w io.Writer, uploads []input) (err error) {
	archive := zip.NewWriter(w)
	add := func(name string, content []byte) {
		entry, failure := archive.Create(name)
		if failure == nil {
			_, failure = entry.Write(content)
		}
		err = cmp.Or(err, failure)
	}
	add(requirementsName, []byte(requirements()))
	image.Portable(add)
	modules, _ := fs.Glob(replayModules, "replay/*.py")
	for _, name := range modules {
		content, _ := replayModules.ReadFile(name) // embedded files can always be read
		add("python/deckhand/"+name, content)
	}
	for _, upload := range uploads {
		err = cmp.Or(err, addInput(ctx, archive, upload))
	}
	return cmp.Or(err, archive.Close())
}

func addInput(ctx context.Context, archive *zip.Writer, upload input) error {
	file, err := os.Open(upload.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	entry, err := archive.Create("inputs/" + upload.Name)
	if err == nil {
		_, err = io.Copy(entry, file)
	}
	return cmp.Or(ctx.Err(), err)
}

// requirements gives the sandbox's own versions. Some are not built for an older
// Python, which gets the latest release before them that is.
func requirements() string {
	var exact, older strings.Builder
	for _, pin := range image.Pins() {
		fmt.Fprintf(&exact, "%s; python_version >= %q\n", pin, image.Python)
		fmt.Fprintf(&older, "%s; python_version < %q\n", strings.Replace(pin, "==", "<=", 1), image.Python)
	}
	return "# To run the notebook\nipykernel\nnbconvert\n\n" +
		"# The versions that the conversation used\n" + exact.String() + "\n" +
		"# The nearest that an older Python has\n" + older.String()
}
