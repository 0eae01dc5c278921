package versions

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"time"

	"deckhand/store"
)

// Both are keyed by person and conversation. The marks have a bucket of their own, since every task that runs code reads one, and a ledger can be large.
const (
	ledgers store.Bucket[Ledger] = "versions"
	marks   store.Bucket[Mark]   = "version_marks"
)

// maxFiles bounds the files of a folder whose versions are kept, and maxChanges the changes that a ledger remembers.
const maxFiles, maxChanges = 5000, 10_000

// Mark says how far a conversation's versions are kept.
type Mark struct {
	Conversation string `json:"conversation"`
	// Task is the Seq of the first event of the latest task whose end is in the ledger.
	Task uint64 `json:"task,omitempty"`
}

// Ledger is a conversation's folder as it was last seen, and the steps that led there.
type Ledger struct {
	Conversation string `json:"conversation"`
	// Files also has those that were removed, so that a colleague's copy goes too.
	Files map[string]file `json:"files"`
	Steps []step          `json:"steps,omitempty"`
	// Blind is set if the folder could not be listed last time. What is next found there is then no task's doing.
	Blind bool `json:"blind,omitempty"`
	// LeftOut names the parts of the folder that have no versions, since it has too many files.
	LeftOut []string `json:"left_out,omitempty"`
}

// file is the state of one path. The zero value is for one at which there has never been anything.
type file struct {
	Exists bool `json:"exists,omitempty"`
	// Blob is the SHA-256 of its content, or empty if that is not kept.
	Blob       string `json:"blob,omitempty"`
	Size       int64  `json:"size,omitempty"`
	Executable bool   `json:"executable,omitempty"`
	// Stamp is a time by the sandbox's clock, by which a survey tells that it is unchanged.
	Stamp string `json:"stamp,omitempty"`
	// Made is when it came to be so, in nanoseconds. It goes with a colleague's copy, and the latest wins.
	Made int64 `json:"made,omitempty"`
}

// isUnkept reports whether the file exists and its content is not kept, so that replacing it would lose it.
func (f file) isUnkept() bool { return f.Exists && f.Blob == "" }

func (f file) isSame(other file) bool {
	return f.Exists == other.Exists && f.Blob == other.Blob && (!f.isUnkept() || f.Size == other.Size && f.Stamp == other.Stamp)
}

// after dates a file as the successor of another.
func (f file) after(old file) file {
	f.Made = max(time.Now().UnixNano(), old.Made+1)
	return f
}

// step is one set of changes to the folder.
type step struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// Task is the Seq of its task's first event, and Asked the start of the request. Both are empty for what happened between tasks.
	Task    uint64   `json:"task,omitempty"`
	Asked   string   `json:"asked,omitempty"`
	Changes []change `json:"changes,omitempty"`
	// Unknown is set if the folder could not be listed, before the task or after it.
	Unknown bool `json:"unknown,omitempty"`
	// Unseen names the parts that were left out, in which the task may have changed more.
	Unseen []string `json:"unseen,omitempty"`
	// Undoes has the ids of the steps that it takes back, and Left the files that it could not put back.
	Undoes []string `json:"undoes,omitempty"`
	Left   []string `json:"left,omitempty"`
	// Command is the Seq, in the inbox, of the command that made it. One that a crash has run twice finds its step by that.
	Command uint64 `json:"command,omitempty"`
}

func (s step) mayHaveChanged() bool { return len(s.Changes) > 0 || len(s.Unseen) > 0 || s.Unknown }

type change struct {
	Name string `json:"name"`
	From file   `json:"from,omitzero"`
	To   file   `json:"to,omitzero"`
}

func keyOf(c *store.Conversation) []string { return []string{string(c.Person), c.ID} }

// ledgerOf starts afresh in place of a damaged one, as it does for a folder that is older than the keeping of versions.
func ledgerOf(tx *store.Tx, c *store.Conversation) *Ledger {
	l, err := ledgers.Find(tx, keyOf(c)...)
	if l == nil {
		return &Ledger{Conversation: c.ID, Files: map[string]file{}, Blind: err != nil || beganUnseen(c)}
	}
	return l
}

// beganUnseen reports whether a conversation's folder may have held files before any version of it was kept.
func beganUnseen(c *store.Conversation) bool { return c.Work == "" || c.Inherits }

// add drops a step that has nothing to say.
func (l *Ledger) add(s step) step {
	s.ID, s.At = strings.ToLower(rand.Text()[:6]), time.Now()
	slices.SortFunc(s.Changes, func(a, b change) int { return strings.Compare(a.Name, b.Name) })
	if s.mayHaveChanged() || len(s.Undoes) > 0 {
		l.Steps = append(l.Steps, s)
	}
	return s
}

// sizes holds the size of each blob, by its name.
type sizes map[string]int64

// add returns the bytes that were not there yet.
func (s sizes) add(files ...file) (added int64) {
	for _, f := range files {
		if _, has := s[f.Blob]; !has && f.Blob != "" {
			s[f.Blob], added = f.Size, added+f.Size
		}
	}
	return added
}

func (s step) files() (files []file) {
	for _, c := range s.Changes {
		files = append(files, c.From, c.To)
	}
	return files
}

// allBlobs returns those to which the ledger refers.
func (l *Ledger) allBlobs() sizes {
	all := sizes{}
	all.add(slices.Collect(maps.Values(l.Files))...)
	for _, s := range l.Steps {
		all.add(s.files()...)
	}
	return all
}

// trim drops the oldest steps until the rest fit the room, and those from before a time. The latest always fits.
func (l *Ledger) trim(room int64, since time.Time) {
	counted, changes := sizes{}, 0
	room -= counted.add(slices.Collect(maps.Values(l.Files))...)
	for i, s := range slices.Backward(l.Steps) {
		room, changes = room-counted.add(s.files()...), changes+len(s.Changes)+1
		if s.At.Before(since) || (room < 0 || changes > maxChanges) && i < len(l.Steps)-1 {
			// Part of a task must not pass for the whole.
			l.Steps = slices.DeleteFunc(l.Steps[i+1:], func(later step) bool { return s.Task != 0 && later.Task == s.Task })
			break
		}
	}
	maps.DeleteFunc(l.Files, func(_ string, f file) bool { return !f.Exists && time.Unix(0, f.Made).Before(since) })
}
