// Package backup copies an installation into one archive, and back.
//
// An archive is a gzipped tar of, in order:
//
//	manifest.json       who wrote it, and in which formats
//	store/…             the store's files
//	workspaces/KEY/N    each workspace's own tar, in pieces, since its size is not known beforehand
//	contents.json       the workspaces, and what went wrong with any
//
// The last entry and gzip's checksum show that it is whole.
//
// [Source.Write] makes one, which [Save] keeps. [Restore] brings it back.
package backup

import (
	"time"

	"deckhand/store"
)

const (
	// format rises with any change to the layout that an older program would misread.
	format = 1

	manifestName, contentsName   = "manifest.json", "contents.json"
	storePrefix, workspacePrefix = "store/", "workspaces/"

	pieceSize = 4 << 20
	maxJSON   = 64 << 20
)

// Manifest says where an archive comes from.
type Manifest struct {
	Format      int       `json:"deckhand_backup"`
	StoreFormat int       `json:"store_format"`
	Version     string    `json:"version"`
	Install     string    `json:"install"`
	Taken       time.Time `json:"taken"`
}

// Workspace is one that the installation had.
type Workspace struct {
	Key    string       `json:"key"`
	Person store.Person `json:"person"`
	// Size is that of its tar, and zero if it could not be read. Any pieces of it are then of no use.
	Size int64 `json:"size"`
	// Problem is set if all or some of it is missing.
	Problem string `json:"problem,omitempty"`
	// SecretsMoved is unset in an older version's archive, whose workspaces still hold [sandbox.Config.Secrets]. The
	// archive's store cannot say, since it is copied before the workspaces are read.
	SecretsMoved bool `json:"secrets_moved,omitempty"`
}

// Contents describes a whole archive.
type Contents struct {
	Manifest   `json:"-"`
	Parts      int         `json:"store_files"`
	Workspaces []Workspace `json:"workspaces"`
}
