package sandbox

// Load is how busy a [Manager] is.
type Load struct {
	// InUse and Idle share the capacity, and the throwaway sandboxes of Workers do not.
	InUse, Idle, Workers int
	// Queued counts those who wait for a lease.
	Queued int
}

// Load asks nothing of the engine.
func (m *Manager) Load() Load {
	m.mu.Lock()
	defer m.mu.Unlock()
	load := Load{Queued: len(m.queue)}
	for _, s := range m.slots {
		switch {
		case s.isThrowaway():
			load.Workers++
		case s.leases > 0:
			load.InUse++
		default:
			load.Idle++
		}
	}
	return load
}
