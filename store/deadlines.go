package store

import "time"

// Deadline is when a sandbox's container is to be removed, if it is idle then.
type Deadline struct {
	Sandbox string    `json:"sandbox"`
	At      time.Time `json:"at"`
}

// PutDeadline sets or renews a sandbox's deadline.
func (tx *Tx) PutDeadline(d Deadline) error {
	return put(tx.bolt.Bucket(deadlinesBucket), []byte(d.Sandbox), d)
}

// DeleteDeadline forgets a sandbox whose container is gone.
func (tx *Tx) DeleteDeadline(sandbox string) error {
	return tx.bolt.Bucket(deadlinesBucket).Delete([]byte(sandbox))
}

// Deadlines returns them all.
func (tx *Tx) Deadlines() ([]Deadline, error) {
	return scan[Deadline](tx.bolt.Bucket(deadlinesBucket), nil)
}
