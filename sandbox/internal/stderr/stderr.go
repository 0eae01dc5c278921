// Package stderr keeps enough of a command's standard error to say why it ended.
package stderr

import (
	"errors"
	"strings"
	"sync"
)

const most = 1024

// Head holds the first bytes written to it. It is safe for concurrent use.
type Head struct {
	mu   sync.Mutex
	text []byte
}

func (h *Head) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.text = append(h.text, p[:min(len(p), most-len(h.text))]...)
	return len(p), nil
}

// Err is nil if nothing was written.
func (h *Head) Err() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.text) == 0 {
		return nil
	}
	return errors.New(strings.TrimSpace(string(h.text)))
}
