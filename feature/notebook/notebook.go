// Package notebook turns a conversation's log into a Jupyter notebook that
// reruns outside Deckhand. It needs neither a model nor a sandbox.
//
// [New] has builder.go make the cells, and bundle.go pack what they need: the inputs,
// the reader, and the Python in replay/, which stands in for the sandbox.
package notebook

import (
	"context"
	"io"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/agent/jobs"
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

// HasWork reports whether a log holds anything to rerun: an upload or a step.
func HasWork(events []store.Event) bool {
	return slices.ContainsFunc(events, func(event store.Event) bool {
		return event.Message != nil && len(event.Message.Uploads) > 0 || event.Reply != nil && len(event.Reply.Calls) > 0
	})
}

// New plans the export of a conversation to a chat that takes files of up to maxFile bytes.
func New(ctx context.Context, conversation *store.Conversation, log Log, maxFile int64) (*Export, error) {
	body := builder{language: log.Language, views: log.Views, drawn: map[string]int{}, told: map[string]bool{}}
	if err := body.addLog(log); err != nil {
		return nil, err
	}
	body.finish()
	inputs, err := sortInputs(ctx, body.uploads, maxFile)
	if err != nil {
		return nil, err
	}

	export := &Export{Archive: inputs.archiveName()}
	for _, input := range inputs.leftOut {
		export.LeftOut = append(export.LeftOut, input.Name)
	}
	cells := slices.Concat([]cell{
		introduction(conversation, export, log.Language),
		bundleCell(ctx, inputs.embedded, log.Language),
		startCell(conversation, export, log.Language),
	}, body.cells)
	export.Files = []File{
		{conversation.Folder + ".ipynb", func(w io.Writer) error { return writeNotebook(w, cells) }},
		{requirementsName, func(w io.Writer) error {
			_, err := io.Copy(w, strings.NewReader(requirements()))
			return err
		}},
	}
	if export.Archive != "" {
		export.Files = append(export.Files, File{export.Archive, func(w io.Writer) error { return writeArchive(ctx, w, inputs.archived) }})
	}
	return export, nil
}
