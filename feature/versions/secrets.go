package versions

import (
	"errors"
	"io"

	"deckhand/agent"
	"deckhand/internal/credential"
)

// longestSecret is about the size of a large private key.
const longestSecret = 8 << 10

// secretFilter is a reader that fails at a secret which the open task holds, or at a token that the person has ever pasted.
type secretFilter struct {
	content io.Reader
	held    agent.TaskSecrets
	pasted  credential.Fingerprints
	// tail is the end of what has been read, in which a secret may have begun.
	tail string
}

func (s *secretFilter) Read(into []byte) (int, error) {
	n, err := s.content.Read(into)
	text := s.tail + string(into[:n])
	if s.pasted.Withhold(s.held.Redact(text)) != text {
		return 0, errors.New("it holds a password or a token")
	}
	s.tail = text[max(0, len(text)-longestSecret):]
	return n, err
}
