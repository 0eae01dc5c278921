package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"path"
	"strings"

	"deckhand/store"
)

// A sandbox can have a second container, which is sealed: it has a volume of its own in place of the workspace,
// and the model's code must never be run in it. So it may reach hosts, and keep secrets, that the code may not.
//
// To a driver it is one more key. It takes no share of the capacity, since it is leased only through a
// lease of its sandbox and is evicted with that. So nobody holds one of the two while waiting for the other.

const sealedSuffix = "-sealed"

func (s *slot) isSealed() bool { return strings.HasSuffix(s.key, sealedSuffix) }

// Sealed leases the sandbox's sealed container, which has an idle deadline of its own. Release that lease before this one.
func (l *Lease) Sealed(ctx context.Context) (*Lease, error) {
	if err := l.moveSecrets(ctx); err != nil {
		return nil, err
	}
	return l.leaseSealed(ctx)
}

func (l *Lease) leaseSealed(ctx context.Context) (*Lease, error) {
	return l.manager.leaseKey(ctx, l.slot.key+sealedSuffix, l.person, l.slot)
}

// evictSealedLocked evicts a sandbox's sealed container, unless that is still starting or a backup is reading it. Then its deadline sees to it.
func (m *Manager) evictSealedLocked(of *slot) {
	if s := m.slots[of.key+sealedSuffix]; s != nil && s.leases == 0 && !s.evicting {
		if err := m.evictLocked(s); err != nil {
			slog.Warn("cannot remove a sealed container; will try again", "sandbox", s.key, "error", err)
		}
	}
}

// secretsMoved has the key of each workspace that [Config.Secrets] have left. What is at their paths
// after that is the work of the model's code, and must never reach the sealed container.
const secretsMoved store.Bucket[bool] = "secrets-moved"

const maxSecretFile = 8 << 20

// MarkSecretsMoved records that a workspace has none of [Config.Secrets] left to move, as is so of any that [Transfers.Export] wrote.
func (t *Transfers) MarkSecretsMoved(key string) error {
	return t.manager.config.Store.Update(func(tx *store.Tx) error { return secretsMoved.Put(tx, true, key) })
}

// moveSecrets comes before any use of either container. It copies, removes and then marks, so it can be cut anywhere and begun again.
func (l *Lease) moveSecrets(ctx context.Context) error {
	m, s := l.manager, l.slot
	if len(m.config.Secrets) == 0 || s.isThrowaway() || s.isSealed() {
		return nil
	}
	s.moving.Lock()
	defer s.moving.Unlock()
	if moved, err := store.Read(m.config.Store, func(tx *store.Tx) (bool, error) { return secretsMoved.Get(tx, s.key) }); moved || err != nil {
		return err
	}
	box, err := l.liveBox(ctx)
	if err != nil {
		return err
	}
	for _, name := range m.config.Secrets {
		if err := l.moveSecret(ctx, box, name); err != nil {
			return fmt.Errorf("moving %s out of the workspace: %w", name, err)
		}
	}
	return m.Transfers.MarkSecretsMoved(s.key)
}

func (l *Lease) moveSecret(ctx context.Context, box *Box, name string) error {
	folder := path.Dir(name)
	if box.Files.fs.lacks(folder) {
		return nil
	}
	switch file, _, err := box.Files.Open(ctx, name); {
	case err == nil:
		if err := errors.Join(l.writeSealed(ctx, name, io.LimitReader(file, maxSecretFile)), file.Close()); err != nil {
			return err
		}
	case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, ErrNotRegular) && !errors.Is(err, errRefused):
		return err
	}
	return box.launcher.mustRun(ctx, "remove its folder", fmt.Sprintf("[ -L %[1]s ] || chmod -R u+rwX %[1]s; rm -rf %[1]s && sync %[2]s", Quote(folder), Quote(path.Dir(folder))))
}

func (l *Lease) writeSealed(ctx context.Context, name string, content io.Reader) error {
	sealed, err := l.leaseSealed(ctx)
	if err != nil {
		return err
	}
	defer sealed.Release()
	box, err := sealed.liveBox(ctx)
	if err == nil {
		err = box.Files.Write(ctx, name, content)
	}
	if err != nil {
		return err
	}
	return box.launcher.mustRun(ctx, "sync it", fmt.Sprintf("sync %s %s %s", Quote(name), Quote(path.Dir(name)), Workspace))
}
