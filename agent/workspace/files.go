package workspace

import (
	"io"
	"os"
	"path"
	"strings"

	"deckhand/store"
)

// Files is an agent's part of the files that the gateway keeps for a conversation, outside any sandbox.
type Files struct {
	Store        *store.Store
	Conversation string
	// Log is empty for the lead.
	Log string
	// MaxSend is the size of the largest file that the agent can hand on.
	MaxSend int64
}

// Keep streams content into the store. Past the limit its error is [store.ErrTooLarge].
func (f Files) Keep(name string, content io.Reader, limit int64) (store.File, error) {
	return f.Store.Keep(f.Conversation, name, content, limit)
}

// KeepWhole saves a text that the model gets only part of. It reaches the folder when the sandbox is next used.
func (f Files) KeepWhole(name, text string) (store.File, error) {
	file, err := f.Keep(f.OwnName(".results/"+name), strings.NewReader(text), int64(len(text)))
	file.Replaces = true
	return file, err
}

// Path is where a kept file is on this host.
func (f Files) Path(file store.File) string { return f.Store.Path(f.Conversation, file) }

// Open opens a kept file.
func (f Files) Open(file store.File) (*os.File, error) { return os.Open(f.Path(file)) }

// Read returns up to limit bytes of a kept file.
func (f Files) Read(file store.File, limit int64) ([]byte, error) {
	content, err := f.Open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	return io.ReadAll(io.LimitReader(content, limit))
}

// OwnName turns the path of a file that the program makes into one that no other agent in the folder is given.
func (f Files) OwnName(name string) string {
	if f.Log == "" {
		return name
	}
	return path.Join(path.Dir(name), f.Log+"-"+path.Base(name))
}
