package credential

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Fingerprint may be stored: a credential can be recognised by it, and not recovered from it. That of
// a password, which could be guessed from its hash, is only its kind, and so matches every other password.
func (c Credential) Fingerprint() string {
	if c.Variable == "URL_PASSWORD" {
		return c.Variable
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.Value)))
}

// Fingerprints stand for some credentials.
type Fingerprints []string

// Withhold puts [Withheld] in place of each of them.
func (f Fingerprints) Withhold(text string) string {
	if len(f) == 0 {
		return text
	}
	return WithholdIf(text, func(c Credential) bool { return slices.Contains(f, c.Fingerprint()) })
}
