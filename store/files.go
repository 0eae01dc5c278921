package store

// File is bulk content that is kept under the data folder.
type File struct {
	// Name is what people and the model call it. It never chooses a path on the host.
	Name string `json:"name"`
	// Blob is the SHA-256 of the content, in hex.
	Blob string `json:"blob"`
	Size int64  `json:"size"`
	// Source and Version say where in a sandbox it was taken from, and in what state.
	Source  string `json:"source,omitempty"`
	Version string `json:"version,omitempty"`
}
